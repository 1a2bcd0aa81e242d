//! Prose is paid for as output, and again as context. Tool input and thinking are left alone.

use super::recommendation::{Recommendation, Replay, Tally};
use crate::analysis::trace::{CHARS_PER_TOKEN, Trace};
use crate::usage::{AgentId, Prices};

/// How much shorter replies might become.
const LEAST: f64 = 0.1;
pub const MOST: f64 = 0.3;

pub const RECOMMENDATION: Recommendation = Recommendation {
    id: "rec-shorter-replies",
    title: "Ask for shorter replies",
    action,
    ceiling: false,
    replay: Replay::Requests(replay),
    from_totals: Some(|totals| MOST * totals.work.cost.output.dollars()),
};

fn action(agent: AgentId) -> Option<&'static str> {
    Some(match agent {
        AgentId::CLAUDE_CODE => "In `CLAUDE.md`, ask for brief replies with no closing summary.",
        AgentId::CODEX => {
            "In `AGENTS.md`, ask for brief replies with no closing summary, and leave \
             `model_verbosity` at `low`."
        }
        AgentId::ANTIGRAVITY => "In the project's rules, ask for brief replies.",
        AgentId::GEMINI => "In `GEMINI.md`, ask for brief replies with no closing summary.",
        AgentId::OPENCODE | AgentId::PI => {
            "In `AGENTS.md`, ask for brief replies with no closing summary."
        }
        _ => return None,
    })
}

fn replay(trace: &Trace<'_>, _: &Prices, tally: &mut Tally) {
    for step in trace.threads().flatten() {
        let tokens = f64::from(step.request.prose_chars) / CHARS_PER_TOKEN;
        let cost = tokens * (step.output_rate + step.carry_rate);
        tally.add(step, LEAST * cost, MOST * cost);
    }
}
