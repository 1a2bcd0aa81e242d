//! A cache that lives for an hour survives short breaks, but every write to it costs more. So
//! either lifetime can be the cheaper, and what one has saved is what the other would lose.
//! Subagents have a setting of their own, and seldom pause.

use super::lifetime;
use super::recommendation::{FollowUp, How, Recommendation, Replay};
use crate::agents::Lever;
use crate::analysis::{Saving, Snapshot};

const LONG_ID: &str = "rec-cache-lifetime";
const SHORT_ID: &str = "rec-short-cache";

pub const LONG: Recommendation = Recommendation {
    id: LONG_ID,
    title: "Keep the prompt cache for an hour",
    trade: "In return, every write to the cache costs more. The model sees the same.",
    action: How::ByAgent(Lever::CacheLifetime),
    ceiling: false,
    replay: Replay::Requests(|trace, _, tally| {
        lifetime::add(&lifetime::lengthened(&trace.main), tally);
    }),
    from_totals: Some(|totals| {
        let tokens = totals.work.tokens;
        match tokens.cache_write_5m > tokens.cache_write_1h {
            true => totals.rewrites_after_pauses(),
            false => 0.0,
        }
    }),
    follow_up: Some(FollowUp {
        obeyed: |_, observed, _| observed.long_cache,
        saved: |session, _, _| Some(lost_by(SHORT_ID, session)),
    }),
};

pub const SHORT: Recommendation = Recommendation {
    id: SHORT_ID,
    title: "Keep the prompt cache for five minutes",
    trade: "In return, a pause of five minutes empties the cache. The model sees the same.",
    action: How::ByAgent(Lever::ShortCache),
    ceiling: false,
    replay: Replay::Requests(|trace, _, tally| {
        lifetime::add(&lifetime::shortened(&trace.main), tally);
    }),
    from_totals: None,
    follow_up: Some(FollowUp {
        obeyed: |_, observed, _| Some(!observed.long_cache?),
        saved: |session, _, _| Some(lost_by(LONG_ID, session)),
    }),
};

fn lost_by(id: &str, session: &Snapshot) -> Saving {
    session.saving(id).scaled(-1.0).ordered()
}
