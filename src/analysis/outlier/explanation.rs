//! The facts that a vendor is given about an outlier, and vendor `local`'s answer to them.

use serde_json::{Map, Value, json};

use crate::analysis::stats::{ratio, round};
use crate::analysis::{Cause, Snapshot, Work};
use crate::usage::Usd;

const EXCESS: &str = "share_of_excess_by_cause";
const COARSE: &str = "estimated_from_totals";
const NORMAL: &str = "normal";

/// The options of `points.json`, in its order.
const OPTIONS: [(&str, Option<Cause>, &str); 8] = [
    (
        "subagent_fanout",
        Some(Cause::Subagents),
        "Subagents ran up the bill",
    ),
    ("long_session", Some(Cause::Prompts), "A long session"),
    (
        "agent_loop",
        Some(Cause::Requests),
        "Many requests for each prompt",
    ),
    (
        "heavy_context",
        Some(Cause::Context),
        "A large context on each request",
    ),
    (
        "cache_churn",
        Some(Cause::CacheRewrites),
        "The cache was rewritten often",
    ),
    (
        "verbose_output",
        Some(Cause::Output),
        "A great deal of output",
    ),
    (
        "expensive_model",
        Some(Cause::ModelPrice),
        "A dearer model than usual",
    ),
    (NORMAL, None, "Nothing unusual for the amount of work"),
];

/// The odds of two causes are the ratio of their dollars to this power, so one must have about
/// a quarter more than the next to be picked. `tests::planted` checks that this claims too
/// little and never too much.
const SHARPNESS: i32 = 2;

/// Every figure that depends on the peers is rounded, so that a peer synced late seldom moves it.
pub fn facts(session: &Snapshot, work: &Work, usual: Usd, causes: &[(Cause, Usd)]) -> Value {
    let usd = work.usd().dollars();
    let usual = usual.dollars();
    let shares: Map<String, Value> = causes
        .iter()
        .filter_map(|(cause, amount)| Some((cause, ratio(amount.dollars(), usd - usual)?)))
        .filter(|&(_, share)| share >= 0.1)
        .map(|(cause, share)| (cause.id().to_owned(), round(share, 20.0).into()))
        .collect();
    let times_usual = ratio(usd, usual).map(|times| match times {
        ..10.0 => times.round(),
        _ => (times / 5.0).round() * 5.0,
    });
    json!({
        "harness": session.session.agent,
        "main_model": session.main_model(),
        "cost_usd": round(usd, 100.0),
        "prompts": work.prompts,
        "requests": work.requests,
        "times_usual_cost": times_usual,
        EXCESS: shares,
        COARSE: session.source == crate::analysis::Source::Analyze,
    })
}

/// The chance that each option is the cause.
pub fn outlier_distribution(facts: &Value) -> Vec<(&'static str, f64)> {
    let share = |cause: Option<Cause>| facts[EXCESS][cause?.id()].as_f64();
    let doubt = if facts[COARSE] == true { 0.15 } else { 0.02 };
    option_chances(|cause| share(cause).unwrap_or(0.0), doubt)
}

/// Turns the evidence for each cause, or for none, into chances. `doubt` is the share of the
/// probability that is spread evenly, for what the figures cannot show.
pub fn option_chances(
    evidence: impl Fn(Option<Cause>) -> f64,
    doubt: f64,
) -> Vec<(&'static str, f64)> {
    let weights = OPTIONS.map(|(_, cause, _)| evidence(cause).clamp(0.0, 1e3).powi(SHARPNESS));
    let total = weights.iter().sum();
    let even = 1.0 / OPTIONS.len() as f64;
    let chance = |weight| doubt * even + (1.0 - doubt) * ratio(weight, total).unwrap_or(even);
    let names = OPTIONS.iter().map(|&(name, ..)| name);
    names.zip(weights.map(chance)).collect()
}

/// An answer in plain words.
pub fn outlier_title(option: &str) -> &'static str {
    let known = OPTIONS.iter().find(|&&(name, ..)| name == option);
    known.map_or("No single cause stands out", |&(.., title)| title)
}
