//! The cheaper models that could stand in for a maker's premium one.

use crate::analysis::trace::Step;
use crate::usage::{Prices, Summary};

/// By a part of the model's name: one step down, and the smallest that does agent work.
const FAMILIES: [(&str, [&str; 2]); 3] = [
    ("claude", ["claude-sonnet-4-6", "claude-haiku-4-5"]),
    ("gpt-", ["gpt-6.1-terra", "gpt-6-luna"]),
    ("gemini", ["gemini-3-flash-preview", "gemini-2.5-flash"]),
];
const SMALL: [&str; 6] = ["sonnet", "haiku", "-luna", "-mini", "-nano", "-flash"];

/// The share of a cost that the same tokens would save, one step down and on the smallest model.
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
    let (_, stand_ins) = FAMILIES.iter().find(|(part, _)| model.contains(part))?;
    (!SMALL.iter().any(|part| model.contains(part))).then_some(*stand_ins)
}

/// Nothing for a model that is unpriced, already small, or of no family that we know.
fn discount(model: &str, prices: &Prices) -> Discount {
    let price = |model: &str| Some(prices.rates(model)?.input).filter(|&price| price > 0.0);
    let discount = || {
        let own = price(model)?;
        let shares = stand_ins(model)?.map(|other| Some((1.0 - price(other)? / own).max(0.0)));
        Some(Discount {
            least: shares.into_iter().flatten().reduce(f64::min)?,
            most: shares.into_iter().flatten().reduce(f64::max)?,
        })
    };
    discount().unwrap_or_default()
}

/// Each step with its model's discount in dollars.
pub fn discounted<'a>(
    steps: &'a [Step<'a>],
    prices: &'a Prices,
) -> impl Iterator<Item = (&'a Step<'a>, Discount)> {
    let runs = steps.chunk_by(|a, b| a.request.model == b.request.model);
    runs.flat_map(|run| {
        let share = discount(&run[0].request.model, prices);
        run.iter()
            .map(move |step| (step, share.of(step.request.cost.total().dollars())))
    })
}

/// In dollars, for all of a session's models.
pub fn discounted_totals(summary: &Summary, prices: &Prices) -> Discount {
    let models = summary.models.iter();
    let discounts = models.map(|(model, usd)| discount(model, prices).of(usd.dollars()));
    discounts.fold(Discount::default(), |sum, discount| Discount {
        least: sum.least + discount.least,
        most: sum.most + discount.most,
    })
}

impl Discount {
    fn of(self, dollars: f64) -> Self {
        Self {
            least: self.least * dollars,
            most: self.most * dollars,
        }
    }
}
