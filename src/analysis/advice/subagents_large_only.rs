//! A subagent that makes only a few requests spends most of its cost on starting. This is a
//! ceiling, because the main agent would pay for the same work on a larger context.

use super::recommendation::{How, Recommendation, Replay, Tally};
use crate::agents::Lever;
use crate::analysis::trace::Trace;
use crate::usage::Prices;

const SMALL_RUN: usize = 3;

pub const RECOMMENDATION: Recommendation = Recommendation {
    id: "rec-subagents-large-only",
    title: "Use subagents for large tasks only",
    trade: "In return, look-ups fill the main context.",
    action: How::ByAgent(Lever::SubagentUse),
    ceiling: true,
    replay: Replay::Requests(replay),
    from_totals: Some(|totals| totals.work.subagents.dollars()),
    follow_up: None,
};

fn replay(trace: &Trace<'_>, _: &Prices, tally: &mut Tally) {
    let small = trace.subagents.iter().filter(|run| run.len() <= SMALL_RUN);
    for step in small.flatten() {
        let cost = step.request.cost;
        tally.add(step, 0.0, (cost.total() - cost.output).dollars());
    }
}
