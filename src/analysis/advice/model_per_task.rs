//! Short sessions on a premium model, one step down. This is a ceiling, because a transcript
//! does not show which of them were easy.

use super::cheaper;
use super::recommendation::{How, Recommendation, Replay, Tally, Totals};
use crate::agents::Lever;
use crate::analysis::trace::Trace;
use crate::usage::Prices;

const SHORT_SESSION: usize = 20;

pub const RECOMMENDATION: Recommendation = Recommendation {
    id: "rec-model-per-task",
    title: "Use a cheaper model for small jobs",
    trade: "In return, a job that only looked small may be done less well.",
    action: How::ByAgent(Lever::SmallJobModel),
    ceiling: true,
    replay: Replay::Requests(replay),
    from_totals: Some(from_totals),
    follow_up: None,
};

fn replay(trace: &Trace<'_>, prices: &Prices, tally: &mut Tally) {
    if trace.threads().flatten().count() <= SHORT_SESSION {
        for (step, discount) in cheaper::discounted(&trace.main, prices) {
            tally.add(step, 0.0, discount.max(0.0));
        }
    }
}

fn from_totals(totals: &Totals<'_>) -> f64 {
    if totals.work.requests > SHORT_SESSION as u64 {
        return 0.0;
    }
    cheaper::discounted_totals(totals.summary, &totals.work.tokens, totals.prices)
}
