//! The cheaper models that could stand in for a maker's premium one.

use crate::analysis::stats::ratio;
use crate::analysis::trace::Step;
use crate::usage::{Extras, Prices, Summary, Tariff, Tokens};

/// By parts of the model's name: one step down, and the smallest that does agent work.
const FAMILIES: [(&[&str], [&str; 2]); 4] = [
    (
        &["opus-4", "claude-3"],
        ["claude-sonnet-4-6", "claude-haiku-4-5"],
    ),
    (&["claude"], ["claude-sonnet-5-5", "claude-haiku-5-5"]),
    (&["gpt-"], ["gpt-6.1-terra", "gpt-6-luna"]),
    (&["gemini"], ["gemini-3.8-flash", "gemini-2.5-flash"]),
];
const SMALL: [&str; 6] = ["sonnet", "haiku", "-luna", "-mini", "-nano", "-flash"];

/// The dollars that the same tokens would save, on the dearer stand-in and on the cheaper.
#[derive(Clone, Copy, Default)]
pub struct Discount {
    pub least: f64,
    pub most: f64,
}

pub fn named_as_premium(model: &str) -> bool {
    stand_ins(model).is_some()
}

fn stand_ins(model: &str) -> Option<[&'static str; 2]> {
    let model = model.to_ascii_lowercase();
    let has = |parts: &[&str]| parts.iter().any(|part| model.contains(part));
    let (_, stand_ins) = FAMILIES.iter().find(|(parts, _)| has(parts))?;
    (!has(&SMALL)).then_some(*stand_ins)
}

/// `None` for a model that is already small, or of no family that we know.
fn tariffs(model: &str, prices: &Prices) -> Option<[Tariff; 2]> {
    let [one, other] = stand_ins(model)?.map(|model| prices.tariff(model));
    Some([one?, other?])
}

/// Each priced step that has a stand-in, with its discount.
pub fn discounted<'a>(
    steps: &'a [Step<'a>],
    prices: &'a Prices,
) -> impl Iterator<Item = (&'a Step<'a>, Discount)> {
    let runs = steps.chunk_by(|a, b| a.request.model == b.request.model);
    runs.flat_map(|run| {
        let tariffs = tariffs(&run[0].request.model, prices);
        run.iter().filter_map(move |step| {
            let (own, tokens) = (step.request.rates?, &step.request.tokens);
            let paid = own.cost(tokens).total().dollars();
            let saving = |tariff| paid - cost(tariff, tokens, tokens.context());
            Some((step, Discount::between(tariffs?.map(saving))))
        })
    })
}

/// For all of a session's models, taking each to have had the session's mix of tokens.
pub fn discounted_totals(summary: &Summary, tokens: &Tokens, prices: &Prices) -> Discount {
    let discounts = summary.models.iter().filter_map(|(model, usd)| {
        let own = cost(prices.tariff(model)?, tokens, 0);
        let share = |tariff| ratio(cost(tariff, tokens, 0), own).map_or(0.0, |left| 1.0 - left);
        let savings = tariffs(model, prices)?.map(|tariff| share(tariff) * usd.dollars());
        Some(Discount::between(savings))
    });
    discounts.fold(Discount::default(), |sum, discount| Discount {
        least: sum.least + discount.least,
        most: sum.most + discount.most,
    })
}

fn cost(tariff: Tariff, tokens: &Tokens, context: u64) -> f64 {
    let rates = tariff.rates_for(context, Extras::default());
    rates.cost(tokens).total().dollars()
}

impl Discount {
    fn between([one, other]: [f64; 2]) -> Self {
        Self {
            least: one.min(other),
            most: one.max(other),
        }
    }
}
