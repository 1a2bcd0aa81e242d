//! After a break the cache has expired, and the next prompt pays to send the whole context
//! again. A summary made before the break, while the cache is warm, is far cheaper to send.

use super::compaction::{self, Moment};
use super::recommendation::{How, Recommendation, Replay};
use crate::agents::Lever;
use crate::analysis::trace::Step;

const THRESHOLD: f64 = 80_000.0;

pub const RECOMMENDATION: Recommendation = Recommendation {
    id: "rec-fresh-after-break",
    title: "Start afresh after a break",
    action: How::ByAgent(Lever::FreshStart),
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
