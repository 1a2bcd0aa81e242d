//! Compares sessions with the commits of their period, and gives the evidence for each pair.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use foldhash::{HashMap, HashSet};
use jiff::{SignedDuration, Timestamp};

use super::branches::Branches;
use super::changes::Change;
use super::overlap::{self, Overlap};
use super::places::Places;
use super::timeline::Timeline;
use super::{edits, own_commits};
use crate::analysis::BranchRun;
use crate::git::{History, Repo};
use crate::link::{Evidence, minutes_between};
use crate::usage::{Request, Session};

/// A commit with no other evidence is a candidate for this long after a session's request.
const NEARBY: SignedDuration = SignedDuration::from_mins(30);

/// Sessions and changes are named by their place in these two lists.
pub struct Comparison<'a> {
    pub sessions: &'a [&'a Session],
    pub changes: &'a [Change],
    pub history: &'a History,
    branches: &'a Branches,
    /// By change, then session.
    pub overlaps: Vec<BTreeMap<usize, Overlap>>,
    pub(super) own: Vec<BTreeMap<usize, Timestamp>>,
    recorded: Vec<BTreeSet<usize>>,
    /// The sessions that made a request shortly before it.
    nearby: Vec<Vec<usize>>,
    /// By session.
    pub(super) runs: Vec<Vec<BranchRun<'a>>>,
    pub(super) vanished: Vec<Vec<Timestamp>>,
    /// The files that each session edited, and that no commit seems to have changed.
    unplaced: Vec<HashSet<&'a Path>>,
}

impl<'a> Comparison<'a> {
    pub fn new(
        repo: &Repo,
        places: &Places,
        timeline: &'a Timeline,
        sessions: &'a [&'a Session],
    ) -> Self {
        let changes = &timeline.changes[..];
        let files = changes.iter().flat_map(|change| &change.newest().lines);
        let paths = files.flat_map(|file| file.renamed_from.iter().chain([&file.path]));
        let committed: HashSet<&str> = paths.map(String::as_str).collect();
        let edits = sessions
            .iter()
            .map(|session| edits::locate(session, places, &committed));
        let edits: Vec<_> = edits.collect();

        let unplaced = sessions.iter().zip(&edits).map(|(session, placed)| {
            let mut files: HashSet<&Path> = session.edits.iter().map(|edit| &*edit.path).collect();
            for (_, edit) in placed
                .iter()
                .filter(|(path, _)| committed.contains(&**path))
            {
                files.remove(&*edit.path);
            }
            files
        });
        let unplaced = unplaced.collect();

        let by_id: HashMap<&str, usize> = sessions.iter().map(|s| s.id.as_str()).zip(0..).collect();
        let recorded = |ids: &BTreeSet<String>| {
            let sessions = ids.iter().filter_map(|id| by_id.get(id.as_str()));
            sessions.copied().collect()
        };
        let overlaps = overlap::measure(&edits, changes, &timeline.work_trees);
        let own = own_commits::find(repo, places, sessions, changes, &overlaps);
        Self {
            own: own.by_change,
            vanished: own.vanished,
            unplaced,
            overlaps,
            runs: sessions
                .iter()
                .map(|session| BranchRun::all(session))
                .collect(),
            recorded: timeline.recorded.iter().map(recorded).collect(),
            nearby: nearby(timeline, sessions),
            branches: &timeline.branches,
            history: &timeline.history,
            sessions,
            changes,
        }
    }

    /// The sessions that have any trace in a change.
    pub fn candidates(&self, change: usize) -> BTreeSet<usize> {
        let mut candidates = self.recorded[change].clone();
        candidates.extend(self.overlaps[change].keys().chain(self.own[change].keys()));
        candidates.extend(&self.nearby[change]);
        candidates
    }

    pub fn evidence(&self, session: usize, change: usize) -> Evidence {
        let overlaps = &self.overlaps[change];
        let own = &self.own[change];
        let commit = self.changes[change].newest();
        let nothing = Overlap::default();
        let overlap = overlaps.get(&session).unwrap_or(&nothing);
        let all_lines: usize = overlaps.values().map(|overlap| overlap.lines.len()).sum();

        let last_trace = self.last_trace(session, change);
        let made = match last_trace {
            Some(trace) if trace > self.changes[change].first_cut() => {
                self.changes[change].amended()
            }
            _ => commit.keys.authored,
        };
        let request = request_before(self.sessions[session], last_trace.unwrap_or(made));
        let last_trace = last_trace.or(request.map(|request| request.time));

        let agent = self.sessions[session].agent.as_str();
        let mut pull_requests = self.sessions[session].pull_requests.iter();
        Evidence {
            recorded: self.recorded[change].contains(&session),
            committed_by_session: own.contains_key(&session),
            committed_by_other_session: !own.is_empty() && !own.contains_key(&session),
            lines: self.changes[change].line_count() as u64,
            lines_from_session: overlap.lines.len() as u64,
            lines_from_other_sessions: (all_lines - overlap.lines.len()) as u64,
            lines_left_out: overlap.left_out,
            files: commit.files,
            files_from_session: overlap.files.min(commit.files),
            minutes_to_commit: minutes_between(last_trace.unwrap_or(made), made),
            on_session_branch: request.and_then(|r| {
                self.branches
                    .is_on(r.branch.as_deref()?, &self.changes[change])
            }),
            trailer_names_harness: commit.agent_trailer.as_ref().map(|named| named == agent),
            in_session_pull_request: pull_requests
                .any(|pull| self.branches.is_in_pull(pull.number, &self.changes[change])),
            session_totals: None,
            given: None,
        }
    }

    /// Whether the session edited a file like one of the change's, in a folder that is not ours now.
    pub fn has_unplaced_edits(&self, session: usize, change: usize) -> bool {
        let paths = &self.changes[change].newest().paths;
        let mut files = self.unplaced[session].iter();
        files.any(|file| paths.iter().any(|path| file.ends_with(path)))
    }

    /// Whether the session's `git commit` printed the id of a copy of the change.
    pub fn printed(&self, session: usize, change: usize) -> bool {
        let calls = self.sessions[session].commit_calls.iter();
        let copies = &self.changes[change].copies;
        calls
            .flat_map(|call| &call.printed)
            .any(|id| copies.iter().any(|copy| copy.keys.sha.starts_with(id)))
    }

    /// The session's last edit that the change holds, or its last commit of the change.
    pub(super) fn last_trace(&self, session: usize, change: usize) -> Option<Timestamp> {
        let edited = self.overlaps[change].get(&session);
        let edited = edited.and_then(|overlap| overlap.last_edit);
        edited.max(self.own[change].get(&session).copied())
    }
}

fn request_before(session: &Session, time: Timestamp) -> Option<&Request> {
    let requests = &session.requests;
    requests[..requests.partition_point(|request| request.time <= time)].last()
}

fn nearby(timeline: &Timeline, sessions: &[&Session]) -> Vec<Vec<usize>> {
    let mut nearby = vec![Vec::new(); timeline.changes.len()];
    for (index, session) in sessions.iter().enumerate() {
        let later = timeline.changes.iter().zip(&mut nearby);
        let later = later.skip(timeline.first_from(session.start()));
        for (change, sessions) in later
            .take_while(|(change, _)| change.authored().duration_since(session.end()) <= NEARBY)
        {
            let request = request_before(session, change.authored());
            let is_near = |it: &Request| change.authored().duration_since(it.time) <= NEARBY;
            if request.is_some_and(is_near) && !change.newest().is_merge {
                sessions.push(index);
            }
        }
    }
    nearby
}
