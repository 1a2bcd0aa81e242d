//! Every request pays for the whole context again, so a smaller one saves on all that follow.

use super::compaction::{self, Moment};
use super::recommendation::{How, Recommendation, Replay, Totals};
use crate::agents::Lever;
use crate::analysis::trace::Step;

const THRESHOLD: f64 = 120_000.0;
/// A typical context just after a compaction.
const COMPACTED: f64 = 50_000.0;

pub const RECOMMENDATION: Recommendation = Recommendation {
    id: "rec-compact-earlier",
    title: "Compact at 120k tokens of context",
    action: How::ByAgent(Lever::Compaction),
    ceiling: false,
    replay: Replay::Requests(|trace, _, tally| {
        compaction::replay(&trace.main, Moment::AtTheRequest, due, tally);
    }),
    from_totals: Some(from_totals),
};

fn due(_: &Step<'_>, context: f64) -> bool {
    context > THRESHOLD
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
