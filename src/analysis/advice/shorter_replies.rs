//! Prose is paid for as output, and again as context. Tool input and thinking are left alone.

use super::recommendation::{How, Recommendation, Replay, Tally};
use crate::agents::Lever;
use crate::analysis::trace::{CHARS_PER_TOKEN, Trace};
use crate::usage::Prices;

/// How much shorter replies might become.
const LEAST: f64 = 0.1;
const MOST: f64 = 0.3;

pub const RECOMMENDATION: Recommendation = Recommendation {
    id: "rec-shorter-replies",
    title: "Ask for shorter replies",
    trade: "In return, the agent explains less.",
    action: How::ByAgent(Lever::ReplyLength),
    ceiling: false,
    replay: Replay::Requests(replay),
    from_totals: Some(|totals| MOST * totals.work.cost.output.dollars()),
    follow_up: None,
};

fn replay(trace: &Trace<'_>, _: &Prices, tally: &mut Tally) {
    for step in trace.threads().flatten() {
        let tokens = f64::from(step.request.prose_chars) / CHARS_PER_TOKEN;
        let cost = tokens * (step.output_rate + step.carry_rate);
        tally.add(step, LEAST * cost, MOST * cost);
    }
}
