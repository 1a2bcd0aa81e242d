//! Judges the five recommendations of `stage`, whose facts are shares of an agent's bill. They
//! can rule advice out. They cannot replay it, so they never make it sure.

use serde_json::Value;

use super::confidence::{FLOOR_SHARE, chance_under_ceiling};
use super::{
    cheaper, fix_mcp, keep_sessions, model_per_task, shorter_replies, subagents_large_only,
};
use crate::analysis::stats::ratio;

/// Above this hit rate, sessions already run long on a warm cache.
const WARM_HIT_RATE: f64 = 0.9;
/// What one step down within a family of models commonly saves.
const STEP_DOWN: f64 = 0.4;
/// Of all requests, the most that are commonly calls to MCP servers.
const MCP_SHARE: f64 = 0.1;

/// `None` for a recommendation that these facts say nothing about.
pub fn chance(facts: &Value, id: &str) -> Option<f64> {
    let number = |pointer: &str| facts.pointer(pointer)?.as_f64();
    let ceiling = if id == shorter_replies::RECOMMENDATION.id {
        shorter_replies::MOST * number("/cost_mix/output")?
    } else if id == keep_sessions::RECOMMENDATION.id {
        let cold = ratio(WARM_HIT_RATE - number("/cache_hit_rate")?, WARM_HIT_RATE)?;
        cold * (number("/cost_mix/cache_write")? + number("/cost_mix/input")?)
    } else if id == subagents_large_only::RECOMMENDATION.id {
        number("/subagent_share")?
    } else if id == model_per_task::RECOMMENDATION.id {
        let models = facts["model_cost_share"].as_object()?.iter();
        let premium = models.filter(|(model, _)| cheaper::named_as_premium(model));
        STEP_DOWN * premium.filter_map(|(_, share)| share.as_f64()).sum::<f64>()
    } else if id == fix_mcp::RECOMMENDATION.id {
        let rates = facts["mcp_error_rate"].as_object()?.values();
        MCP_SHARE * rates.filter_map(Value::as_f64).fold(0.0, f64::max)
    } else {
        return None;
    };
    Some(chance_under_ceiling(ceiling, FLOOR_SHARE))
}
