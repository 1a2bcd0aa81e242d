//! Keeps what the ledger has of a session whose transcript has since lost some of it.
//!
//! An undo deletes OpenCode's messages, and a subagent's file can expire before its parent's.
//! Those requests were billed all the same, so the recorded snapshot stands, and only the work
//! after its end is added.

use std::collections::HashMap;

use super::replay::split_off_until;
use crate::analysis::{SessionKey, Snapshot, Source};
use crate::ledger::{Fact, State};
use crate::link::Link;
use crate::usage::Session;

/// The recorded snapshots of such sessions.
pub struct Shrunk(HashMap<SessionKey, Snapshot>);

impl Shrunk {
    /// Also raises each such session's count of records, by which its rows are ranked.
    pub fn among(sessions: &mut [Session], state: &State, parser: u32) -> Self {
        let mut shrunk = HashMap::new();
        for session in sessions
            .iter_mut()
            .filter(|session| !session.is_provisional)
        {
            let key = SessionKey::of(session);
            // Another parser may rightly count fewer requests.
            let Some(recorded) = (state.sessions.get(&key.to_string()))
                .filter(|it| it.source == Source::Transcript && it.parser == parser)
            else {
                continue;
            };
            let requests = &session.requests;
            let left = requests.partition_point(|request| request.time <= recorded.end);
            if (left as u64) < recorded.work().requests {
                session.records = recorded.records + (requests.len() - left) as u64;
                shrunk.insert(key, recorded.clone());
            }
        }
        Self(shrunk)
    }

    /// Whether the ledger has this link already, from when there was more to go on.
    pub fn knows_better(&self, link: &Link, state: &State) -> bool {
        let recorded = self.0.get(&link.session);
        let before = state.links.get(&link.key());
        recorded.is_some_and(|recorded| {
            before.is_some_and(|before| link.cut <= recorded.end.max(before.cut))
        })
    }

    /// The session's snapshot, given a way to take one of any part of it.
    pub fn snapshot(
        &self,
        mut session: Session,
        of: impl FnOnce(&Session) -> Snapshot,
    ) -> Snapshot {
        let Some(recorded) = self.0.get(&SessionKey::of(&session)) else {
            return of(&session);
        };
        split_off_until(&mut session, |time| time <= recorded.end);
        match session.requests.is_empty() {
            true => recorded.clone(),
            false => recorded.continued_by(of(&session)),
        }
    }
}
