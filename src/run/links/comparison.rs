//! Sets sessions beside the commits of their period, and reads off the evidence for each pair.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use git2::Oid;
use jiff::{SignedDuration, Timestamp};

use super::changes::{self, Change};
use super::overlap::{self, Overlap};
use super::places::Places;
use super::{edits, own_commits};
use crate::analysis::Stint;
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
    own: Vec<BTreeMap<usize, Timestamp>>,
    recorded: Vec<BTreeSet<usize>>,
    /// By session.
    stints: Vec<Vec<Stint<'a>>>,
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
        let history = repo.history(start.unwrap_or(Timestamp::MAX))?;
        let changes = changes::load(repo, config, &history, sessions)?;
        let files = changes.iter().flat_map(|change| &change.newest().lines);
        let paths = files.flat_map(|file| file.renamed_from.iter().chain([&file.path]));
        let committed: HashSet<&str> = paths.map(String::as_str).collect();
        let edits = sessions
            .iter()
            .map(|session| edits::locate(session, places, &committed));
        let edits: Vec<_> = edits.collect();

        let by_id: HashMap<&str, usize> = sessions.iter().map(|s| s.id.as_str()).zip(0..).collect();
        let recorded = |change: &Change| {
            let copies = change.copies.iter().filter_map(|copy| history.get(copy.id));
            let ids = copies.flat_map(|copy| repo.recorded_sessions(copy));
            ids.filter_map(|id| by_id.get(id.as_str()).copied())
                .collect()
        };
        let overlaps = overlap::measure(&edits, &changes);
        Ok(Self {
            own: own_commits::find(repo, places, sessions, &changes, &overlaps),
            overlaps,
            stints: sessions.iter().map(|session| Stint::all(session)).collect(),
            recorded: changes.iter().map(recorded).collect(),
            on_branch: RefCell::default(),
            sessions,
            changes,
            history,
        })
    }

    /// The sessions that have any trace in a change.
    pub fn suspects(&self, change: usize) -> BTreeSet<usize> {
        let mut suspects = self.recorded[change].clone();
        suspects.extend(self.overlaps[change].keys().chain(self.own[change].keys()));
        let authored = self.changes[change].authored();
        let nearby = |&session: &usize| {
            let request = self.request_before(session, authored);
            request.is_some_and(|request| authored.duration_since(request.time) <= NEARBY)
        };
        suspects.extend((0..self.sessions.len()).filter(nearby));
        suspects
    }

    pub fn evidence(&self, session: usize, change: usize) -> Evidence {
        let (overlaps, own) = (&self.overlaps[change], &self.own[change]);
        let (copies, commit) = (&self.changes[change].copies, self.changes[change].newest());
        let nothing = Overlap::default();
        let overlap = overlaps.get(&session).unwrap_or(&nothing);
        let all_lines: usize = overlaps.values().map(|overlap| overlap.lines.len()).sum();

        let last_trace = overlap.last_edit.max(own.get(&session).copied());
        let made = match last_trace {
            Some(trace) if trace > self.first_cut(change) => {
                overlap::amended(&self.changes[change])
            }
            _ => commit.keys.authored,
        };
        let request = self.request_before(session, last_trace.unwrap_or(made));
        let last_trace = last_trace.or(request.map(|request| request.time));

        let harness = self.sessions[session].harness.id();
        let mut pull_requests = self.sessions[session].pull_requests.iter();
        Evidence {
            recorded: self.recorded[change].contains(&session),
            committed_by_session: own.contains_key(&session),
            committed_by_other_session: !own.is_empty() && !own.contains_key(&session),
            lines: commit
                .lines
                .iter()
                .map(|f| f.added.len() + f.removed.len())
                .sum::<usize>() as u64,
            lines_from_session: overlap.lines.len() as u64,
            lines_from_other_sessions: (all_lines - overlap.lines.len()) as u64,
            lines_left_out: overlap.left_out,
            files: commit.files,
            files_from_session: overlap.files.min(commit.files),
            minutes_to_commit: minutes_between(last_trace.unwrap_or(made), made),
            on_session_branch: request
                .and_then(|r| self.branch_holds(r.branch.as_deref()?, change)),
            trailer_names_harness: commit.agent_trailer.as_ref().map(|agent| agent == harness),
            in_session_pull_request: pull_requests.any(|pull| {
                copies
                    .iter()
                    .any(|copy| self.history.in_pull_request(copy.id, pull.number))
            }),
            session_totals: None,
            given: None,
        }
    }

    /// Whether the session's `git commit` printed the id of a copy of the change.
    pub fn printed(&self, session: usize, change: usize) -> bool {
        let calls = self.sessions[session].commit_calls.iter();
        let copies = &self.changes[change].copies;
        calls
            .flat_map(|call| &call.printed)
            .any(|id| copies.iter().any(|copy| copy.keys.sha.starts_with(id)))
    }

    /// The end of the session's work on a change. Work that an amend folded in counts, unless
    /// the session made another commit in between.
    pub fn cut(&self, session: usize, change: usize) -> Timestamp {
        let first = self.first_cut(change);
        let edited = self.overlaps[change]
            .get(&session)
            .and_then(|o| o.last_edit);
        let last = edited
            .max(self.own[change].get(&session).copied())
            .unwrap_or(first);
        let mut between = (change + 1..self.changes.len())
            .take_while(|&next| self.changes[next].authored() < last);
        let interrupted = between.any(|next| {
            let overlap = self.overlaps[next].get(&session);
            self.own[next].contains_key(&session) || overlap.is_some_and(|o| o.files > 0)
        });
        if interrupted { first } else { first.max(last) }
    }

    /// When the session left the change's branch with some of its lines written, to come back
    /// and commit them later.
    pub fn set_aside(&self, session: usize, change: usize, cut: Timestamp) -> Vec<Timestamp> {
        let stints = &self.stints[session];
        let begun = &stints[..stints.partition_point(|stint| stint.first <= cut)];
        let (Some(last), Some(overlap)) = (begun.last(), self.overlaps[change].get(&session))
        else {
            return Vec::new();
        };
        let pairs = begun.iter().zip(&begun[1..]);
        let left = pairs.filter(|(stint, next)| {
            let within = |written| (stint.first..next.first).contains(written);
            stint.branch == last.branch && overlap.lines.iter().any(within)
        });
        left.map(|(stint, _)| stint.last).collect()
    }

    /// The end of the second in which the change was first committed.
    fn first_cut(&self, change: usize) -> Timestamp {
        let authored = self.changes[change].authored();
        authored
            .checked_add(SignedDuration::from_millis(999))
            .unwrap_or(authored)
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
