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

pub fn named_as_premium(model: &str) -> bool {
    stand_ins(model).is_some()
}

fn stand_ins(model: &str) -> Option<[&'static str; 2]> {
    let model = model.to_ascii_lowercase();
    let has = |parts: &[&str]| parts.iter().any(|part| model.contains(part));
    let (_, stand_ins) = FAMILIES.iter().find(|(parts, _)| has(parts))?;
    (!has(&SMALL)).then_some(*stand_ins)
}

/// The model one step down: the first stand-in that costs less. `None` for a model that is
/// already small, or of no family that we know.
pub fn step_down(model: &str, prices: &Prices) -> Option<&'static str> {
    let own = prices.rates(model).map_or(f64::MAX, |rates| rates.input);
    let is_cheaper = |name: &&str| prices.rates(name).is_some_and(|rates| rates.input < own);
    stand_ins(model)?.into_iter().find(is_cheaper)
}

/// The smallest model of a family, for a team whose own is already small.
pub fn smallest(model: &str) -> Option<&'static str> {
    let is_its = |parts: &[&str]| parts.iter().any(|part| model.contains(part));
    let (_, [_, smallest]) = FAMILIES.iter().find(|(parts, _)| is_its(parts))?;
    Some(smallest)
}

/// The dollars that the same tokens would save at another tariff.
pub fn saving_on(tariff: Tariff, step: &Step<'_>) -> Option<f64> {
    let tokens = &step.request.tokens;
    let paid = step.request.rates?.cost(tokens).total().dollars();
    Some(paid - cost(tariff, tokens, tokens.context()))
}

/// Each priced step that can step down, with what that saves.
pub fn discounted<'a>(
    steps: &'a [Step<'a>],
    prices: &'a Prices,
) -> impl Iterator<Item = (&'a Step<'a>, f64)> {
    let runs = steps.chunk_by(|a, b| a.request.model == b.request.model);
    runs.flat_map(|run| {
        let tariff = step_down(&run[0].request.model, prices).and_then(|it| prices.tariff(it));
        run.iter()
            .filter_map(move |step| Some((step, saving_on(tariff?, step)?)))
    })
}

/// For all of a session's models, taking each to have had the session's mix of tokens.
pub fn discounted_totals(summary: &Summary, tokens: &Tokens, prices: &Prices) -> f64 {
    let savings = summary.models.iter().filter_map(|(model, usd)| {
        let own = cost(prices.tariff(model)?, tokens, 0);
        let smaller = cost(prices.tariff(step_down(model, prices)?)?, tokens, 0);
        Some((1.0 - ratio(smaller, own)?) * usd.dollars())
    });
    savings.sum()
}

fn cost(tariff: Tariff, tokens: &Tokens, context: u64) -> f64 {
    let rates = tariff.rates_for(context, Extras::default());
    rates.cost(tokens).total().dollars()
}
