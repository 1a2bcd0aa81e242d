//! A cache that lives for an hour survives short breaks, but every write to it costs more.

use super::recommendation::{Recommendation, Replay, Tally};
use crate::analysis::trace::{LONG_LIFETIME, MILLION, Trace};
use crate::usage::{AgentId, Prices};

pub const RECOMMENDATION: Recommendation = Recommendation {
    id: "rec-cache-lifetime",
    title: "Keep the prompt cache for an hour",
    action,
    ceiling: false,
    replay: Replay::Requests(replay),
    from_totals: Some(|totals| {
        let tokens = totals.work.tokens;
        match tokens.cache_write_5m > tokens.cache_write_1h {
            true => totals.rewrites_after_pauses(),
            false => 0.0,
        }
    }),
};

fn action(agent: AgentId) -> Option<&'static str> {
    match agent {
        AgentId::CLAUDE_CODE => Some(
            "Set `\"promptCacheTtl\": \"1h\"` in `.claude/settings.json` (before 2.1.242, export \
             `ENABLE_PROMPT_CACHING_1H=1`).",
        ),
        AgentId::PI => Some("Export `PI_CACHE_RETENTION=long` before you start `pi`."),
        _ => None,
    }
}

/// Subagents have a setting of their own, and seldom pause.
fn replay(trace: &Trace<'_>, _: &Prices, tally: &mut Tally) {
    for step in &trace.main {
        let rates = step.request.rates.unwrap_or_default();
        let surcharge = (rates.cache_write_1h - rates.cache_write_5m) / MILLION;
        // Without a surcharge, the model has no longer lifetime on sale.
        if step.lifetime == LONG_LIFETIME || surcharge <= 0.0 {
            continue;
        }
        let written = step.request.tokens.cache_write_5m as f64;
        let survives = step.idle && step.gap <= LONG_LIFETIME;
        let kept = if survives {
            step.lost.min(written)
        } else {
            0.0
        };
        let saving = kept * step.premium() - (written - kept) * surcharge;
        tally.add(step, saving, saving);
    }
}
