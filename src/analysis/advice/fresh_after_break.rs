//! After a break the cache has expired, and the next prompt pays to send the whole context
//! again. A summary made before the break, while the cache is warm, is far cheaper to send.

use super::compaction::{self, Moment};
use super::recommendation::{Recommendation, Replay};
use crate::analysis::trace::Step;
use crate::usage::Harness;

const THRESHOLD: f64 = 80_000.0;

pub const RECOMMENDATION: Recommendation = Recommendation {
    id: "rec-fresh-after-break",
    title: "Start afresh after a break",
    action,
    ceiling: false,
    replay: Replay::Requests(|trace, _, tally| {
        compaction::replay(&trace.main, Moment::BeforeThePause, due, tally);
    }),
    from_totals: Some(|totals| match totals.mean_context() > THRESHOLD / 2.0 {
        true => totals.rewrites_after_pauses(),
        false => 0.0,
    }),
};

fn due(step: &Step<'_>, context: f64) -> bool {
    step.idle && step.prompted && context > THRESHOLD
}

fn action(harness: Harness) -> Option<&'static str> {
    Some(match harness {
        Harness::ClaudeCode => {
            "Above 80k tokens, run `/compact` before you step away, or `/clear` when you return."
        }
        Harness::Codex | Harness::Opencode | Harness::Pi => {
            "Above 80k tokens, run `/compact` before you step away, or `/new` when you return."
        }
        Harness::Gemini => {
            "Above 80k tokens, run `/compress` before you step away, or `/clear` when you return."
        }
        Harness::Antigravity => "After a break, leave a long conversation and start a new one.",
    })
}
