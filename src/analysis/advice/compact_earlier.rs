//! Every request pays for the whole context again, so a smaller one saves on all that follow.

use super::compaction::{self, Moment};
use super::recommendation::{Recommendation, Replay, Totals};
use crate::analysis::trace::Step;
use crate::usage::AgentId;

const THRESHOLD: f64 = 120_000.0;
/// A typical context just after a compaction.
const COMPACTED: f64 = 50_000.0;

pub const RECOMMENDATION: Recommendation = Recommendation {
    id: "rec-compact-earlier",
    title: "Compact at 120k tokens of context",
    action,
    ceiling: false,
    replay: Replay::Requests(|trace, _, tally| {
        compaction::replay(&trace.main, Moment::AtTheRequest, due, tally);
    }),
    from_totals: Some(from_totals),
};

fn due(_: &Step<'_>, context: f64) -> bool {
    context > THRESHOLD
}

fn action(agent: AgentId) -> Option<&'static str> {
    Some(match agent {
        AgentId::CLAUDE_CODE => {
            "Set `\"autoCompactWindow\": 150000` in `.claude/settings.json`; it compacts about 30k \
             short of that."
        }
        AgentId::CODEX => {
            "Set `model_auto_compact_token_limit = 120000` in `~/.codex/config.toml`."
        }
        AgentId::GEMINI => {
            "Set `model.compressionThreshold` to `0.12` (of a 1M window) in \
             `.gemini/settings.json`."
        }
        AgentId::OPENCODE => "Run `/compact` when the context passes 120k tokens.",
        AgentId::PI => {
            "Set `compaction.reserveTokens` to the model's window less 120000 in \
             `.pi/settings.json`."
        }
        _ => return None,
    })
}

/// A context that grows evenly can only have passed the threshold if its mean is over half of it.
fn from_totals(totals: &Totals<'_>) -> f64 {
    let mean = totals.mean_context();
    if mean <= THRESHOLD / 2.0 {
        return 0.0;
    }
    let carried = totals.work.cost.cache_read + totals.work.drivers.rewrites;
    carried.dollars() * (1.0 - COMPACTED / mean)
}
