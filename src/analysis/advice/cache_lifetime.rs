//! A cache that lives for an hour survives short breaks, but every write to it costs more.

use super::recommendation::{How, Recommendation, Replay, Tally};
use crate::agents::Lever;
use crate::analysis::trace::{LONG_LIFETIME, MILLION, Trace};
use crate::usage::Prices;

pub const RECOMMENDATION: Recommendation = Recommendation {
    id: "rec-cache-lifetime",
    title: "Keep the prompt cache for an hour",
    action: How::ByAgent(Lever::CacheLifetime),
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
