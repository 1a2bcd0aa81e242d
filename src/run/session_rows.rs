//! Divides a session into ledger rows, so that each request is in one and none is lost.
//!
//! A recorded row is derived again only if the transcript still has all its requests. Any other
//! row stands: its requests were billed, though an undo deleted them, a subagent's file expired,
//! or they were made on another machine. New requests go into the last row, or into a further one.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use jiff::{SignedDuration, Timestamp};

use crate::analysis::{PartOf, RequestId, SessionKey, Snapshot, Source};
use crate::ledger::State;
use crate::linker::claim::Division;
use crate::usage::{CommitCall, Session, Thread};

/// A row with this many segments takes no more requests. It is written anew each time that it
/// grows, so without a limit the ledger would grow with the square of a session's commits.
const FULL_AT_SEGMENTS: usize = 32;
/// These two keep a row well under the ledger's size limit.
const MAX_SEGMENTS: usize = 200;
const MAX_REQUESTS: usize = 10_000;
/// About this many requests fill a context, so earlier ones hardly bear on what a part carries.
const LEAD_IN: usize = 500;

/// Some or all of a session, to be condensed into one row.
pub struct Part<'a> {
    pub own: &'a Session,
    /// The same, with the requests just before it, whose results it still carries.
    pub in_context: &'a Session,
    /// Where to cut it, besides at its commits.
    pub cuts: Vec<Timestamp>,
}

/// A session's recorded rows, and which of its requests each should count.
pub struct SessionRows {
    rows: Vec<Row>,
    /// Requests that no row counts yet, as indexes into the session's.
    new: Vec<usize>,
    part_of: Option<PartOf>,
    elsewhere: Vec<RequestId>,
}

struct Row {
    recorded: Snapshot,
    /// Indexes into the session's requests. `None`: the row stands as it is.
    requests: Option<Vec<usize>>,
}

impl SessionRows {
    pub fn plan(session: &Session, division: &Division, state: &State, parser: u32) -> Self {
        let key = SessionKey::of(session);
        let mut recorded = state.sessions.rows_of(&key.to_string());
        recorded.retain(|row| row.source == Source::Transcript);
        recorded.sort_by_key(|row| row.coverage.part_of.as_ref().map(|_| row.start));
        let ids: Vec<RequestId> = session.requests.iter().map(RequestId::of).collect();
        let mut untaken: HashMap<RequestId, Vec<usize>> = HashMap::new();
        for (index, &id) in ids.iter().enumerate() {
            untaken.entry(id).or_default().push(index);
        }
        let present: HashSet<RequestId> = ids.iter().chain(&division.moved).copied().collect();

        // Requests that were written down late take the place of the remainder that stood for them.
        let has_late_records = |end: Timestamp| {
            let known = recorded.iter().flat_map(|row| row.coverage.requests.iter());
            let known: HashSet<RequestId> = known.collect();
            let mut requests = session.requests.iter().zip(&ids);
            requests.any(|(request, id)| request.time <= end && !known.contains(id))
        };

        let mut rows = Vec::new();
        for &row in &recorded {
            let listed: Vec<RequestId> = match row.lists_no_requests() {
                true => ids[..session.requests.partition_point(|it| it.time <= row.end)].to_vec(),
                false => row.coverage.requests.iter().collect(),
            };
            let is_whole = match row.lists_no_requests() {
                true => (listed.len() + division.moved.len()) as u64 >= row.work().requests,
                false => listed.iter().all(|id| {
                    present.contains(id) || (id.is_remainder() && has_late_records(row.end))
                }),
            };
            // A later parser may rightly count fewer requests in the same records.
            let is_corrected = parser > row.parser
                && session.records >= row.records
                && listed.last().is_some_and(|id| present.contains(id));
            let is_derivable = is_whole
                || is_corrected
                || (row.coverage.is_provisional && session.records >= row.records);
            let mut requests = Vec::new();
            for id in listed {
                // After an undo, an agent may give a new request the id of a deleted one.
                let is_counted =
                    |index: &mut usize| is_derivable || session.requests[*index].time <= row.end;
                let indexes = untaken.get_mut(&id).into_iter();
                requests.extend(indexes.flat_map(|it| it.extract_if(.., is_counted)));
            }
            rows.push(Row {
                recorded: row.clone(),
                requests: is_derivable.then_some(requests),
            });
        }
        // A running total includes the requests that the transcript lacks, which have their row.
        if rows.iter().any(|row| row.requests.is_none()) {
            untaken.retain(|id, _| !id.is_remainder());
        }
        if division.has_lost_folder {
            for id in recorded.iter().flat_map(|row| row.coverage.given_up.iter()) {
                untaken.remove(&id);
            }
        }
        Self {
            new: untaken.into_values().flatten().collect(),
            part_of: recorded.first().map(|first| PartOf {
                session: key,
                day: first.day(),
            }),
            elsewhere: division.elsewhere.clone(),
            rows,
        }
    }

    /// Whether the ledger has requests of this session that its transcript lacks.
    pub fn exceed_transcript(&self) -> bool {
        self.rows.iter().any(|row| row.requests.is_none())
    }

    /// The rows to record. `snapshot` condenses any part of the session.
    pub fn derive(
        self,
        session: &Session,
        mut snapshot: impl FnMut(Part) -> Snapshot,
    ) -> Vec<Snapshot> {
        let rows = self.rows.into_iter();
        let mut groups: Vec<(Option<Snapshot>, Vec<usize>)> = rows
            .filter_map(|row| Some((Some(row.recorded), row.requests?)))
            .collect();
        match groups.last_mut() {
            Some((Some(last), requests)) if last.segments.len() < FULL_AT_SEGMENTS => {
                requests.extend(self.new);
            }
            _ if self.new.is_empty() => {}
            _ => groups.push((None, self.new)),
        }

        let mut part_of = self.part_of;
        let mut rows = Vec::new();
        let count = groups.len();
        for (index, (recorded, mut requests)) in groups.into_iter().enumerate() {
            requests.sort_unstable();
            let mut pieces = condense(session, &requests, &mut snapshot);
            let is_last = index + 1 == count;
            for (piece, row) in pieces.iter_mut().enumerate() {
                match (recorded.as_ref().filter(|_| piece == 0), &part_of) {
                    (Some(recorded), _) => replace(recorded, row, is_last),
                    (None, Some(whole)) => name_as_part(row, whole),
                    (None, None) => {
                        part_of = Some(PartOf {
                            session: row.session.clone(),
                            day: row.day(),
                        });
                    }
                }
            }
            if let Some(first) = pieces.first_mut() {
                let before = recorded.iter().map(|row| &row.coverage);
                let before = before.flat_map(|it| it.requests.iter().chain(it.given_up.iter()));
                let mut given_up: BTreeSet<RequestId> = before.collect();
                given_up.extend(self.elsewhere.iter().filter(|_| is_last));
                for request in &session.requests {
                    given_up.remove(&RequestId::of(request));
                }
                first.coverage.given_up = given_up.into_iter().collect();
            } else if let Some(recorded) = recorded {
                pieces.push(emptied(recorded));
            }
            rows.extend(pieces);
        }
        rows
    }
}

/// The rows that take a session out of the totals, once all of it has become another repository's.
pub fn given_away(key: &SessionKey, division: &Division, state: &State) -> Vec<Snapshot> {
    let moved: HashSet<&RequestId> = division.moved.iter().collect();
    let rows = state.sessions.rows_of(&key.to_string()).into_iter();
    let is_moved = |row: &&Snapshot| match row.lists_no_requests() {
        true => row.source == Source::Transcript && row.work().requests <= moved.len() as u64,
        false => row.coverage.requests.iter().all(|id| moved.contains(&id)),
    };
    rows.filter(is_moved)
        .map(|row| emptied(row.clone()))
        .collect()
}

/// Further cuts for a session that moved to an unrelated folder, such as another clone or another
/// machine's. Each place knows only its own commits, so these mark wherever one may have been made.
/// They also let rows that were written in the two places be joined exactly.
fn cuts_for_moves(part: &Session, calls: &[CommitCall]) -> Vec<Timestamp> {
    let are_apart = |one: &Path, other: &Path| !one.starts_with(other) && !other.starts_with(one);
    let main = (part.requests.iter()).filter(|request| request.thread == Thread::Main);
    let moves = main.clone().zip(main.skip(1)).filter_map(|(last, next)| {
        let is_move = last.folder != next.folder
            && are_apart(last.folder.as_deref()?, next.folder.as_deref()?);
        is_move.then_some(last.time)
    });
    let mut cuts: Vec<Timestamp> = moves.collect();
    if !cuts.is_empty() {
        let just_before = |time: &Timestamp| time.checked_sub(SignedDuration::from_millis(1)).ok();
        cuts.extend(part.prompts.iter().filter_map(just_before));
        cuts.extend(calls.iter().map(|call| call.time));
    }
    cuts
}

/// Gives `row` the key of `recorded`, and a rank that is no lower. Only the last row's rank rises
/// as the session grows, so that an unchanged row is not written again.
fn replace(recorded: &Snapshot, row: &mut Snapshot, is_last: bool) {
    row.session = recorded.session.clone();
    row.coverage.part_of = recorded.coverage.part_of.clone();
    if !is_last || row.records < recorded.records {
        row.records = recorded.records;
    }
    if !is_last {
        row.limits.clone_from(&recorded.limits);
    }
}

fn name_as_part(row: &mut Snapshot, whole: &PartOf) {
    let first = row.coverage.requests.iter().next();
    row.session.id = format!(
        "{}+{}",
        whole.session.id,
        first.map(|id| id.to_string()).unwrap_or_default()
    );
    row.coverage.part_of = Some(whole.clone());
}

fn emptied(mut row: Snapshot) -> Snapshot {
    let counted = std::mem::take(&mut row.coverage.requests);
    row.coverage.given_up = row.coverage.given_up.iter().chain(counted.iter()).collect();
    row.segments.clear();
    row.models.clear();
    row.tools.clear();
    row.mcp.clear();
    row.marks.clear();
    row.sources.clear();
    row
}

/// Snapshots of these requests, as many as it takes for each to fit a row.
fn condense(
    session: &Session,
    requests: &[usize],
    snapshot: &mut impl FnMut(Part) -> Snapshot,
) -> Vec<Snapshot> {
    let row = match requests.len() {
        0 => return Vec::new(),
        count if count > MAX_REQUESTS => None,
        count if count == session.requests.len() => Some(snapshot(Part {
            own: session,
            in_context: session,
            cuts: cuts_for_moves(session, &session.commit_calls),
        })),
        count => {
            let own = only(session, requests);
            let with_lead_in = requests[0].saturating_sub(LEAD_IN)..=requests[count - 1];
            Some(snapshot(Part {
                own: &own,
                in_context: &only(session, &Vec::from_iter(with_lead_in)),
                cuts: cuts_for_moves(&own, &session.commit_calls),
            }))
        }
    };
    if let Some(row) = row.filter(|row| row.segments.len() <= MAX_SEGMENTS || requests.len() == 1) {
        return vec![row];
    }
    let halves = requests.chunks(requests.len().div_ceil(2));
    halves
        .flat_map(|half| condense(session, half, snapshot))
        .collect()
}

/// The session with only these requests, and the prompts and compactions that led to them.
fn only(session: &Session, requests: &[usize]) -> Session {
    let leads_here = |time: Timestamp| {
        let next = session.requests.partition_point(|it| it.time < time);
        requests
            .binary_search(&next.min(session.requests.len() - 1))
            .is_ok()
    };
    let prompts = session.prompts.iter().copied();
    let compactions = session.compactions.iter().copied();
    Session {
        id: session.id.clone(),
        folders: session.folders.clone(),
        folder_hash: None,
        notes: session.notes.clone(),
        stated: Vec::new(),
        prompts: prompts.filter(|&time| leads_here(time)).collect(),
        requests: requests
            .iter()
            .map(|&it| session.requests[it].clone())
            .collect(),
        compactions: compactions.filter(|it| leads_here(it.time)).collect(),
        edits: Vec::new(),
        commit_calls: Vec::new(),
        pull_requests: Vec::new(),
        ..*session
    }
}
