//! Subagents mostly search and read, which a smaller model can do. The same tokens are assumed.

use super::cheaper;
use super::observed::Observed;
use super::recommendation::{FollowUp, How, Recommendation, Replay, Tally, Totals};
use crate::agents::{Level, Lever};
use crate::analysis::stats::{ratio, round};
use crate::analysis::trace::{MILLION, Trace};
use crate::analysis::{Saving, Snapshot, names};
use crate::usage::{Prices, Usd};

const ID: &str = "rec-cheaper-subagents";

pub const RECOMMENDATION: Recommendation = Recommendation {
    id: ID,
    title: "Use a cheaper model for subagents",
    trade: "In return, subagents may do hard tasks less well.",
    action: How::ByAgent(Lever::SubagentModel),
    ceiling: false,
    replay: Replay::Requests(replay),
    from_totals: Some(from_totals),
    follow_up: Some(FollowUp { obeyed, saved }),
};

fn replay(trace: &Trace<'_>, prices: &Prices, tally: &mut Tally) {
    for steps in &trace.subagents {
        for (step, saving) in cheaper::discounted(steps, prices) {
            tally.add(step, saving, saving);
        }
    }
}

/// Each model of the subagents, with what it saved over the model of the main thread at the time,
/// if both have a price.
pub fn models_used(trace: &Trace<'_>, prices: &Prices) -> Vec<(String, Option<Usd>)> {
    let savings = trace.subagents.iter().flatten().map(|step| {
        let request = step.request;
        let earlier = trace
            .main
            .partition_point(|it| it.request.time <= request.time);
        let saving = trace
            .main
            .get(earlier.saturating_sub(1))
            .and_then(|parent| match parent.request.model == request.model {
                true => Some(0.0),
                false => Some(-cheaper::saving_on(
                    prices.tariff(&parent.request.model)?,
                    step,
                )?),
            });
        let saving = saving.map(|dollars| Usd::from_dollars(round(dollars, MILLION)));
        (names::model(&request.model), saving)
    });
    let add = |sum: &mut Option<Usd>, saving: Option<Usd>| {
        *sum = sum.iter().copied().chain(saving).reduce(|a, b| a + b)
    };
    names::bounded(savings, |&sum| sum, add)
        .into_iter()
        .collect()
}

/// A subagent that has a small model of its own tells nothing.
fn obeyed(session: &Snapshot, observed: &Observed, level: &Level) -> Option<bool> {
    match savings_of(observed, level).next() {
        Some(_) => Some(true),
        None => (session.saving(ID).high > Usd::ZERO).then_some(false),
    }
}

fn saved(session: &Snapshot, level: &Level, _: &[&Snapshot]) -> Option<Saving> {
    let savings = savings_of(session.observed.as_ref()?, level);
    let usd = savings.flatten().reduce(|sum, usd| sum + usd)?;
    Some(Saving {
        low: usd,
        high: usd,
    })
}

/// One for each model that answers to the name in the setting, which may be an alias.
fn savings_of(observed: &Observed, level: &Level) -> impl Iterator<Item = Option<Usd>> {
    let is_named = move |model: &str| matches!(level, Level::Model(name) if model.to_ascii_lowercase().contains(name));
    let models = observed.subagent_models.iter();
    models
        .filter(move |(model, _)| is_named(model))
        .map(|&(_, usd)| usd)
}

fn from_totals(totals: &Totals<'_>) -> f64 {
    let share = ratio(totals.work.subagents.dollars(), totals.work.usd().dollars());
    cheaper::discounted_totals(totals.summary, &totals.work.tokens, totals.prices)
        * share.unwrap_or(0.0)
}
