//! Carrying on in the last session spares a new one's start-up, but each request then pays for
//! what the last one left behind. That pays only when sessions are very short.

use std::collections::HashMap;

use super::recommendation::{How, Recommendation, Replay};
use crate::analysis::trace::{LONG_LIFETIME, MILLION, SHORT_LIFETIME};
use crate::analysis::{Saving, Snapshot, Source};
use crate::usage::{Usd, least_cache_lifetime};

pub const RECOMMENDATION: Recommendation = Recommendation {
    id: "rec-keep-sessions",
    title: "Carry on in a warm session",
    trade: "In return, the old task stays in the context.",
    action: How::Anywhere(
        "Ask a quick follow-up in the session that is open, and not in a new one.",
    ),
    ceiling: false,
    replay: Replay::Sessions(replay),
    from_totals: None,
    follow_up: None,
};

/// A person who had inherited more than this would have started afresh anyway.
const MOST_INHERITED: u64 = 120_000;

fn replay(sessions: &[&Snapshot]) -> Vec<Saving> {
    // Each person's latest session, and the tokens that it would itself have inherited.
    let mut latest: HashMap<Option<&str>, (&Snapshot, u64)> = HashMap::new();
    let savings = sessions.iter().map(|&session| {
        let user = session.user.as_deref();
        let previous = latest.get(&user);
        let joined = previous.and_then(|&(previous, before)| joined(previous, before, session));
        let (saving, inherited) = joined.unwrap_or_default();
        latest.insert(user, (session, inherited));
        Saving {
            low: saving,
            high: saving,
        }
    });
    savings.collect()
}

/// The saving, and the tokens that `next` inherits from the whole chain of sessions before it.
/// `None` unless it began while the cache of `previous` could still have been warm.
fn joined(previous: &Snapshot, before: u64, next: &Snapshot) -> Option<(Usd, u64)> {
    let pause = next.start.duration_since(previous.end);
    let long = previous
        .models
        .values()
        .any(|used| used.tokens.cache_write_1h > 0);
    let lifetime = match previous.main_model().and_then(least_cache_lifetime) {
        _ if long => LONG_LIFETIME,
        least => least.unwrap_or(SHORT_LIFETIME),
    };
    if pause.is_negative() || pause > lifetime {
        return None;
    }
    let handover = |session: &Snapshot| {
        let first = session.segments.first()?;
        (session.source == Source::Transcript).then_some(first.work.handover)
    };
    let left = handover(previous)?.left;
    let next = handover(next)?;
    let inherited = before.saturating_add(left);
    let carrying = Usd::from_dollars(next.carry.dollars() * inherited as f64 / MILLION);
    (before <= MOST_INHERITED).then(|| (next.startup - carrying, inherited))
}
