//! Short sessions on a premium model, one step down. This is a ceiling, because a transcript
//! does not show which of them were easy.

use super::cheaper;
use super::recommendation::{Recommendation, Replay, Tally, Totals};
use crate::analysis::trace::Trace;
use crate::usage::{Harness, Prices};

const SHORT_SESSION: usize = 20;

pub const RECOMMENDATION: Recommendation = Recommendation {
    id: "rec-model-per-task",
    title: "Use a cheaper model for small jobs",
    action,
    ceiling: true,
    replay: Replay::Requests(replay),
    from_totals: Some(from_totals),
};

fn action(harness: Harness) -> Option<&'static str> {
    Some(match harness {
        Harness::ClaudeCode => "Start a small job with `claude --model sonnet`.",
        Harness::Codex => "Start a small job with `codex --model gpt-6.1-terra`.",
        Harness::Gemini => "Start a small job with `gemini --model flash`.",
        Harness::Opencode => "Pick a smaller model with `/models` before a small job.",
        Harness::Pi => "Pick a smaller model with `/model` before a small job.",
        Harness::Antigravity => "Pick a smaller model before a small job.",
    })
}

fn replay(trace: &Trace<'_>, prices: &Prices, tally: &mut Tally) {
    if trace.threads().flatten().count() <= SHORT_SESSION {
        for (step, discount) in cheaper::discounted(&trace.main, prices) {
            tally.add(step, 0.0, discount.least.max(0.0));
        }
    }
}

fn from_totals(totals: &Totals<'_>) -> f64 {
    if totals.work.requests > SHORT_SESSION as u64 {
        return 0.0;
    }
    cheaper::discounted_totals(totals.summary, &totals.work.tokens, totals.prices).least
}
