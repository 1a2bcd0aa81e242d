//! Carrying on in the last session spares a new one's start-up, but each request then pays for
//! what the last one left behind. That pays only when sessions are very short.

use std::collections::HashMap;

use super::recommendation::{Recommendation, Replay};
use crate::analysis::trace::{LONG_LIFETIME, MILLION, SHORT_LIFETIME};
use crate::analysis::{Saving, Snapshot, Source};
use crate::usage::Usd;

pub const RECOMMENDATION: Recommendation = Recommendation {
    id: "rec-keep-sessions",
    title: "Carry on in a warm session",
    action: |_| Some("Ask a quick follow-up in the session that is open, and not in a new one."),
    ceiling: false,
    replay: Replay::Sessions(replay),
    from_totals: None,
};

fn replay(sessions: &[&Snapshot]) -> Vec<Saving> {
    let mut latest: HashMap<Option<&str>, &Snapshot> = HashMap::new();
    let savings = sessions.iter().map(|&session| {
        let previous = latest.insert(session.user.as_deref(), session);
        previous.and_then(|previous| joined(previous, session))
    });
    savings.map(Option::unwrap_or_default).collect()
}

/// `None` unless `next` began while the cache of `previous` could still have been warm.
fn joined(previous: &Snapshot, next: &Snapshot) -> Option<Saving> {
    let pause = next.start.duration_since(previous.end);
    let long = previous
        .models
        .values()
        .any(|used| used.tokens.cache_write_1h > 0);
    if pause.is_negative() || pause > if long { LONG_LIFETIME } else { SHORT_LIFETIME } {
        return None;
    }
    let handover = |session: &Snapshot| {
        let first = session.segments.first()?;
        (session.source == Source::Transcript).then_some(first.work.handover)
    };
    let (left, next) = (handover(previous)?.left as f64, handover(next)?);
    let saving = next.startup - Usd::from_dollars(next.carry.dollars() * left / MILLION);
    Some(Saving {
        low: saving,
        high: saving,
    })
}
