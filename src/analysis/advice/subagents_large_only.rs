//! A subagent that makes only a few requests spends most of its cost on starting. This is a
//! ceiling, because the main agent would pay for the same work on a larger context.

use super::recommendation::{Recommendation, Replay, Tally};
use crate::analysis::trace::Trace;
use crate::usage::{AgentId, Prices};

const SMALL_RUN: usize = 3;

pub const RECOMMENDATION: Recommendation = Recommendation {
    id: "rec-subagents-large-only",
    title: "Use subagents for large tasks only",
    action,
    ceiling: true,
    replay: Replay::Requests(replay),
    from_totals: Some(|totals| totals.work.subagents.dollars()),
};

fn action(agent: AgentId) -> Option<&'static str> {
    Some(match agent {
        AgentId::CLAUDE_CODE => {
            "In `CLAUDE.md`, ask for single look-ups to be done without a subagent."
        }
        AgentId::GEMINI => "In `GEMINI.md`, ask for single look-ups to be done without a subagent.",
        AgentId::CODEX | AgentId::OPENCODE => {
            "In `AGENTS.md`, ask for single look-ups to be done without a subagent."
        }
        _ => return None,
    })
}

fn replay(trace: &Trace<'_>, _: &Prices, tally: &mut Tally) {
    let small = trace.subagents.iter().filter(|run| run.len() <= SMALL_RUN);
    for step in small.flatten() {
        let cost = step.request.cost;
        tally.add(step, 0.0, (cost.total() - cost.output).dollars());
    }
}
