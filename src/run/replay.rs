//! Keeps a resumed or forked session from inheriting the cost of the one it was copied from.
//!
//! Readers remove copies by comparing transcripts, which fails once the original has expired.
//! The ledger remembers: each snapshot has the marks of its turns, and says where it begins.

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::Timestamp;

use crate::analysis::{self, SessionKey, Snapshot, Source};
use crate::error::Result;
use crate::ledger::{Ledger, State};
use crate::query;
use crate::usage::{RequestKind, Session, day_of};

/// Reads the days around `sessions` into `state`, and leaves each session its own work.
pub fn own_work(
    sessions: Vec<Session>,
    ledger: &Ledger,
    state: &mut State,
) -> Result<Vec<Session>> {
    let span = |session: &Session| day_of(session.start())..=day_of(session.end());
    query::load_around(ledger, state, sessions.iter().map(span))?;
    Ok(keep_own_work(sessions, state))
}

/// Takes from each session what the ledger has under another. If that other is among `sessions`
/// too, it gets the work back: the first owner stays the owner, whichever transcript grew since.
fn keep_own_work(sessions: Vec<Session>, state: &State) -> Vec<Session> {
    let mut owners: HashMap<&str, Vec<&Snapshot>> = HashMap::new();
    let mut beginners = HashMap::new();
    for snapshot in state.sessions.values() {
        beginners.insert((snapshot.session.agent, snapshot.start), &snapshot.session);
        for mark in &snapshot.marks {
            owners.entry(mark).or_default().push(snapshot);
        }
    }

    let present: HashSet<_> = sessions.iter().map(SessionKey::of).collect();
    let mut kept = BTreeMap::new();
    let mut returned = Vec::new();
    for mut session in sessions {
        let key = SessionKey::of(&session);
        let turns = foreign_turns(&session, &key, &owners);
        for &(time, owner) in &turns {
            returned.push((owner, split_off_until(&mut session, |at| at <= time)));
        }
        let mut lost_its_source = turns.iter().any(|(_, owner)| !present.contains(owner));
        let recorded = state
            .sessions
            .get(&key.to_string())
            .filter(|row| row.source == Source::Transcript);
        // Only a start that is still in the transcript divides it: a reader's fix may move one.
        if let Some(start) = recorded
            .map(|row| row.start)
            .filter(|&start| begins_a_turn(&session, start))
        {
            // A fork from the middle of a turn ends on no mark.
            let rest = split_off_until(&mut session, |at| at < start);
            let began_here = beginners.get(&(key.agent, rest.start())).copied();
            let owner = began_here.or(turns.last().map(|&(_, owner)| owner));
            let is_copied = !(rest.requests.is_empty() && rest.prompts.is_empty());
            lost_its_source |= is_copied && owner.is_none_or(|owner| !present.contains(owner));
            returned.extend(owner.map(|owner| (owner, rest)));
        }
        if lost_its_source {
            drop_first_remainder(&mut session);
        }
        kept.insert(key, session);
    }
    for (owner, work) in returned.into_iter().rev() {
        if let Some(session) = kept.get_mut(owner) {
            put_back(session, work);
        }
    }
    kept.into_values()
        .filter(|session| !session.requests.is_empty())
        .collect()
}

/// The ends of turns that another session has recorded and this one has not, in order.
fn foreign_turns<'a>(
    session: &Session,
    key: &SessionKey,
    owners: &HashMap<&str, Vec<&'a Snapshot>>,
) -> Vec<(Timestamp, &'a SessionKey)> {
    let mut turns = Vec::new();
    for request in &session.requests {
        let Some(recorded) = owners.get(analysis::mark(request.id).as_str()) else {
            continue;
        };
        if recorded.iter().any(|snapshot| snapshot.session == *key) {
            break;
        }
        let was_running =
            |snapshot: &&&Snapshot| (snapshot.start..=snapshot.end).contains(&request.time);
        let owner = recorded
            .iter()
            .filter(was_running)
            .find(|s| s.session.agent == key.agent);
        turns.extend(owner.map(|snapshot| (request.time, &snapshot.session)));
    }
    turns
}

/// A fork's first running total includes its source's, which can no longer be taken off.
fn drop_first_remainder(session: &mut Session) {
    let mut requests = session.requests.iter();
    let first = requests.find(|it| it.kind == RequestKind::Remainder);
    let time = first.map(|it| it.time);
    (session.requests).retain(|it| it.kind != RequestKind::Remainder || Some(it.time) != time);
}

fn begins_a_turn(session: &Session, time: Timestamp) -> bool {
    session.prompts.contains(&time) || session.requests.iter().any(|request| request.time == time)
}

/// Removes and returns everything whose time is `early`.
pub fn split_off_until(session: &mut Session, early: impl Fn(Timestamp) -> bool) -> Session {
    Session {
        id: String::new(),
        folders: Vec::new(),
        folder_hash: None,
        stated: Vec::new(),
        notes: Default::default(),
        prompts: session
            .prompts
            .extract_if(.., |time| early(*time))
            .collect(),
        requests: session
            .requests
            .extract_if(.., |one| early(one.time))
            .collect(),
        compactions: session
            .compactions
            .extract_if(.., |one| early(one.time))
            .collect(),
        edits: session
            .edits
            .extract_if(.., |one| early(one.time))
            .collect(),
        commit_calls: session
            .commit_calls
            .extract_if(.., |one| early(one.time))
            .collect(),
        pull_requests: session
            .pull_requests
            .extract_if(.., |one| early(one.time))
            .collect(),
        ..*session
    }
}

fn put_back(session: &mut Session, earlier: Session) {
    let own: HashSet<u64> = session.requests.iter().map(|request| request.id).collect();
    if earlier
        .requests
        .iter()
        .any(|request| own.contains(&request.id))
    {
        return;
    }
    merge(&mut session.prompts, earlier.prompts, |time| *time);
    merge(&mut session.requests, earlier.requests, |one| one.time);
    merge(&mut session.compactions, earlier.compactions, |one| {
        one.time
    });
    merge(&mut session.edits, earlier.edits, |one| one.time);
    merge(&mut session.commit_calls, earlier.commit_calls, |one| {
        one.time
    });
    merge(&mut session.pull_requests, earlier.pull_requests, |one| {
        one.time
    });
}

fn merge<T>(list: &mut Vec<T>, earlier: Vec<T>, time: impl Fn(&T) -> Timestamp) {
    list.splice(..0, earlier);
    list.sort_by_key(time);
}
