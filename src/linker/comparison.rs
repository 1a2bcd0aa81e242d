//! Compares sessions with the commits of their period, and gives the evidence for each pair.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use git2::Oid;
use jiff::{SignedDuration, Timestamp};

use super::changes::{self, CLOCK_SKEW, Change};
use super::overlap::{self, Overlap};
use super::places::Places;
use super::work_trees::WorkTrees;
use super::{edits, own_commits};
use crate::analysis::BranchRun;
use crate::config::Config;
use crate::error::Result;
use crate::git::{History, Repo};
use crate::link::{Evidence, minutes_between};
use crate::usage::{Request, Session};

/// A commit with no other evidence is a candidate for this long after a session's request.
const NEARBY: SignedDuration = SignedDuration::from_mins(30);

/// Sessions and changes are named by their place in these two lists.
pub struct Comparison<'a> {
    pub sessions: &'a [&'a Session],
    pub changes: Vec<Change>,
    pub history: History<'a>,
    /// By change, then session.
    pub overlaps: Vec<BTreeMap<usize, Overlap>>,
    pub(super) own: Vec<BTreeMap<usize, Timestamp>>,
    recorded: Vec<BTreeSet<usize>>,
    /// By session.
    pub(super) runs: Vec<Vec<BranchRun<'a>>>,
    pub(super) vanished: Vec<Vec<Timestamp>>,
    /// The files that each session edited, and that no commit seems to have changed.
    unplaced: Vec<HashSet<&'a Path>>,
    on_branch: RefCell<HashMap<&'a str, Option<HashSet<Oid>>>>,
}

impl<'a> Comparison<'a> {
    pub fn new(
        repo: &'a Repo,
        config: &Config,
        places: &Places,
        sessions: &'a [&'a Session],
    ) -> Result<Self> {
        let start = sessions.iter().map(|session| session.start()).min();
        let start = start.map_or(Timestamp::MAX, |it| {
            it.checked_sub(CLOCK_SKEW).unwrap_or(it)
        });
        let history = repo.history(start)?;
        let changes = changes::load(repo, config, &history, sessions)?;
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
        let recorded = |change: &Change| {
            let copies = change.copies.iter().filter_map(|copy| history.get(copy.id));
            let ids = copies.flat_map(|copy| repo.recorded_sessions(copy));
            ids.filter_map(|id| by_id.get(id.as_str()).copied())
                .collect()
        };
        let overlaps = overlap::measure(&edits, &changes, &WorkTrees::new(repo, start));
        let own = own_commits::find(repo, places, sessions, &changes, &overlaps);
        Ok(Self {
            own: own.by_change,
            vanished: own.vanished,
            unplaced,
            overlaps,
            runs: sessions
                .iter()
                .map(|session| BranchRun::all(session))
                .collect(),
            recorded: changes.iter().map(recorded).collect(),
            on_branch: RefCell::default(),
            sessions,
            changes,
            history,
        })
    }

    /// The sessions that have any trace in a change.
    pub fn candidates(&self, change: usize) -> BTreeSet<usize> {
        let mut candidates = self.recorded[change].clone();
        candidates.extend(self.overlaps[change].keys().chain(self.own[change].keys()));
        let authored = self.changes[change].authored();
        let nearby = |&session: &usize| {
            let request = self.request_before(session, authored);
            request.is_some_and(|request| authored.duration_since(request.time) <= NEARBY)
        };
        if !self.changes[change].newest().is_merge {
            candidates.extend((0..self.sessions.len()).filter(nearby));
        }
        candidates
    }

    pub fn evidence(&self, session: usize, change: usize) -> Evidence {
        let overlaps = &self.overlaps[change];
        let own = &self.own[change];
        let copies = &self.changes[change].copies;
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
        let request = self.request_before(session, last_trace.unwrap_or(made));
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
            on_session_branch: request
                .and_then(|r| self.branch_holds(r.branch.as_deref()?, change)),
            trailer_names_harness: commit.agent_trailer.as_ref().map(|named| named == agent),
            in_session_pull_request: pull_requests.any(|pull| {
                copies
                    .iter()
                    .any(|copy| self.history.in_pull_request(copy.id, pull.number))
            }),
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

    fn request_before(&self, session: usize, time: Timestamp) -> Option<&'a Request> {
        let requests = &self.sessions[session].requests;
        requests[..requests.partition_point(|request| request.time <= time)].last()
    }

    fn branch_holds(&self, branch: &'a str, change: usize) -> Option<bool> {
        let mut known = self.on_branch.borrow_mut();
        let commits = known
            .entry(branch)
            .or_insert_with(|| self.history.on_branch(branch))
            .as_ref()?;
        Some(
            self.changes[change]
                .copies
                .iter()
                .any(|copy| commits.contains(&copy.id)),
        )
    }
}
