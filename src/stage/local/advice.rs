//! Judges the five recommendations of `stage`, whose facts are shares of an agent's bill. They
//! can rule advice out. They cannot replay it, so they never make it sure.

use serde_json::Value;

use crate::analysis::stats::ratio;
use crate::analysis::{named_as_premium, p_yes_from_ceiling};

/// Above this hit rate, sessions already run long on a warm cache.
const WARM_HIT_RATE: f64 = 0.9;
/// One step down within a family of models commonly saves this share.
const STEP_DOWN: f64 = 0.4;
/// The most that asking for brevity takes off the output.
const SHORTER: f64 = 0.3;
/// Of all requests, the most that are commonly calls to MCP servers.
const MCP_SHARE: f64 = 0.1;

pub fn p_yes(facts: &Value, subject: &str) -> f64 {
    let id = subject.split('/').next().unwrap_or_default();
    ceiling(facts, id).map_or(0.5, p_yes_from_ceiling)
}

/// The most that could be saved, as a share of the bill. `None` if these facts cannot tell.
fn ceiling(facts: &Value, id: &str) -> Option<f64> {
    let number = |pointer: &str| facts.pointer(pointer)?.as_f64();
    Some(match id {
        "rec-shorter-replies" => SHORTER * number("/cost_mix/output")?,
        "rec-keep-sessions" => {
            let cold = ratio(WARM_HIT_RATE - number("/cache_hit_rate")?, WARM_HIT_RATE)?;
            cold * (number("/cost_mix/cache_write")? + number("/cost_mix/input")?)
        }
        "rec-subagents-large-only" => number("/subagent_share")?,
        "rec-model-per-task" => {
            let models = facts["model_cost_share"].as_object()?.iter();
            let premium = models.filter(|(model, _)| named_as_premium(model));
            STEP_DOWN * premium.filter_map(|(_, share)| share.as_f64()).sum::<f64>()
        }
        "rec-fix-mcp" => {
            let rates = facts["mcp_error_rate"].as_object()?.values();
            MCP_SHARE * rates.filter_map(Value::as_f64).fold(0.0, f64::max)
        }
        _ => return None,
    })
}
