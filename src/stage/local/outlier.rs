//! Evidence for each cause when the facts are those of `stage`: one session's totals, and its
//! peers' median on one measure only. For the rest, typical agent work stands in for the peers.

use serde_json::Value;

use crate::analysis::measure::{CACHE_HIT_RATE, COST, COST_PER_REQUEST, REQUESTS_PER_PROMPT};
use crate::analysis::stats::ratio;
use crate::analysis::{Cause, option_chances};

const TYPICAL_PROMPTS: f64 = 5.0;
const TYPICAL_REQUESTS_PER_PROMPT: f64 = 8.0;
const TYPICAL_FRESH_SHARE: f64 = 0.4;
const TYPICAL_OUTPUT_SHARE: f64 = 0.25;
/// A session's last context over its mean one, typically.
const FRESH_ONCE: f64 = 1.3;
/// About what a premium model costs over a standard one.
const PREMIUM: f64 = 2.0;
/// Totals leave this much of the probability open.
const DOUBT: f64 = 0.3;

pub fn distribution(facts: &Value) -> Vec<(&'static str, f64)> {
    option_chances(|cause| evidence(facts, cause), DOUBT)
}

/// The logarithm of the factor by which `cause` raised the flagged measure. For no cause, that
/// of the factor by which the measure is on the cheap side, or dear only for being short.
fn evidence(facts: &Value, cause: Option<Cause>) -> f64 {
    let metric = facts["metric"].as_str().unwrap_or_default();
    let Some((value, median)) = facts["value"].as_f64().zip(facts["group_median"].as_f64()) else {
        return 0.0;
    };
    let times = match metric {
        CACHE_HIT_RATE => (1.0 - value) / (1.0 - median),
        _ => value / median,
    };
    let raised = log(times);
    let session = &facts["session"];
    let number = |pointer: &str| {
        session
            .pointer(pointer)
            .and_then(Value::as_f64)
            .unwrap_or(0.0)
    };
    // Every token is sent fresh once, which is much of the traffic in a session of few requests.
    let starting = match ratio(FRESH_ONCE, number("/calls")) {
        Some(uncached) if metric == CACHE_HIT_RATE => log(uncached / (1.0 - median)).min(raised),
        _ => 0.0,
    };
    let Some(cause) = cause else {
        return log(1.0 / times) + starting;
    };
    if raised == 0.0 {
        return 0.0;
    }

    // A part that takes `share` of a bill has multiplied the rest of it by this much.
    let swollen = |share: f64, typical: f64| log((1.0 - typical) / (1.0 - share.min(0.95)));
    let subagents = swollen(number("/subagent_share"), 0.0);
    let fresh = number("/cost_mix/cache_write") + number("/cost_mix/input");
    let rewrites = swollen(fresh, TYPICAL_FRESH_SHARE);
    let output = swollen(number("/cost_mix/output"), TYPICAL_OUTPUT_SHARE);
    let dearer_model = facts["main_model_price_tier"] == "premium"
        && matches!(
            facts["baseline_typical_model_price_tier"].as_str(),
            Some("standard" | "budget")
        );
    let price = if dearer_model { PREMIUM.ln() } else { 0.0 };
    let prompts = log(number("/turns") / TYPICAL_PROMPTS);
    let requests = log(number("/calls_per_turn") / TYPICAL_REQUESTS_PER_PROMPT) - subagents;

    match (metric, cause) {
        (CACHE_HIT_RATE, Cause::CacheRewrites) => raised - starting,
        (REQUESTS_PER_PROMPT, Cause::Requests) => raised - subagents,
        (REQUESTS_PER_PROMPT | COST, Cause::Subagents) => subagents,
        (COST, Cause::Prompts) => prompts,
        (COST, Cause::Requests) => requests,
        (COST | COST_PER_REQUEST, Cause::CacheRewrites) => rewrites,
        (COST | COST_PER_REQUEST, Cause::Output) => output,
        (COST | COST_PER_REQUEST, Cause::ModelPrice) => price,
        // Context is what remains, so it takes a session's figures to name it.
        _ if !session.is_object() => 0.0,
        (COST_PER_REQUEST, Cause::Context) => raised - rewrites - output - price,
        (COST, Cause::Context) => {
            raised - rewrites - output - price - prompts - requests.max(0.0) - subagents
        }
        _ => 0.0,
    }
}

/// Zero for a factor that raises nothing or is no number.
fn log(factor: f64) -> f64 {
    if factor > 1.0 {
        factor.min(1e3).ln()
    } else {
        0.0
    }
}
