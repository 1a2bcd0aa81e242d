//! After a break the cache has expired, and the next prompt pays to send the whole context
//! again. A summary made before the break, while the cache is warm, is far cheaper to send.

use super::compaction::{self, Policy};
use super::recommendation::{How, Recommendation, Replay};
use crate::agents::Lever;

pub const THRESHOLD: f64 = 80_000.0;

pub const RECOMMENDATION: Recommendation = Recommendation {
    id: "rec-fresh-after-break",
    title: "Start afresh after a break",
    trade: "In return, the next prompt starts from a summary, or from nothing.",
    action: How::ByAgent(Lever::FreshStart),
    ceiling: false,
    replay: Replay::Requests(|trace, _, tally| {
        let policy = Policy {
            before_breaks: Some(THRESHOLD),
            ..Policy::default()
        };
        compaction::replay(&trace.main, policy, tally);
    }),
    from_totals: Some(|totals| match totals.mean_context() > THRESHOLD / 2.0 {
        true => totals.rewrites_after_pauses(),
        false => 0.0,
    }),
    follow_up: None,
};
