//! The little that must be known of a session to tell whether a commit could be its own.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::Path;

use foldhash::HashSet;
use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::waits::{CLOCK_SKEW, HORIZON};
use crate::analysis::SessionKey;
use crate::cache;
use crate::git::{Person, Repo};
use crate::usage::{Session, day_of};

/// No commit is taken for a session's by its time or its message alone after this long.
const ACTIVE_FOR: SignedDuration = SignedDuration::from_hours(1);

/// The hash of a file's name without its folders, which is the same from whatever root.
pub type NameKey = u32;

pub fn name_key(path: impl AsRef<Path>) -> NameKey {
    let name = path.as_ref().file_name().unwrap_or_default();
    xxh3_64(name.as_encoded_bytes()) as NameKey
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Footprint {
    pub key: SessionKey,
    pub start: Timestamp,
    pub end: Timestamp,
    /// A hash of all in the session that bears on its links.
    pub evidence: u64,
    /// The files that it edited.
    #[serde(with = "cache::packed")]
    names: Vec<NameKey>,
    /// The lines that it wrote in files which no commit has, and which may yet get another name.
    #[serde(with = "cache::packed")]
    uncommitted_lines: Vec<u32>,
    pub(super) branches: BTreeSet<String>,
    pub(super) pulls: BTreeSet<u64>,
    /// Whom its commits name as their committer. An agent may have an address of its own.
    pub(super) committers: BTreeSet<Person>,
}

impl Footprint {
    pub fn of(session: &Session, repo: &Repo) -> Self {
        let calls = session.commit_calls.iter().filter(|call| !call.amends);
        let printed = calls.flat_map(|call| &call.printed);
        let commits = printed.filter_map(|id| repo.commit_by_id(id));
        let names = BTreeSet::from_iter(session.edits.iter().map(|edit| name_key(&edit.path)));
        let branches = session
            .requests
            .iter()
            .filter_map(|it| it.branch.as_deref());
        let requests = session.requests.iter();
        let requests = Vec::from_iter(requests.map(|it| (it.time, it.thread, &it.branch)));
        Self {
            key: SessionKey::of(session),
            start: session.start(),
            end: session.end(),
            evidence: cache::key((
                requests,
                &session.prompts,
                &session.folders,
                &session.edits,
                &session.commit_calls,
            )),
            names: names.into_iter().collect(),
            uncommitted_lines: Vec::new(),
            branches: (BTreeSet::from_iter(branches).into_iter().map(Into::into)).collect(),
            pulls: session.pull_requests.iter().map(|it| it.number).collect(),
            committers: commits.map(|commit| commit.committer().into()).collect(),
        }
    }

    pub(super) fn note_uncommitted(&mut self, session: &Session, committed: &HashSet<NameKey>) {
        let edits = session.edits.iter();
        let edits = edits.filter(|edit| !committed.contains(&name_key(&edit.path)));
        let lines = edits.flat_map(|edit| &edit.added).map(|&line| line as u32);
        self.uncommitted_lines = BTreeSet::from_iter(lines).into_iter().collect();
    }

    pub fn days(&self) -> RangeInclusive<Date> {
        day_of(self.start)..=day_of(self.end)
    }

    /// Whether it was at work, or had only just stopped, at some time from `time` on.
    pub fn is_active_from(&self, time: Timestamp) -> bool {
        time.duration_since(self.end) <= ACTIVE_FOR
    }

    pub(super) fn is_active_at(&self, time: Timestamp) -> bool {
        self.is_active_from(time) && self.start.duration_since(time) <= CLOCK_SKEW
    }

    /// Whether its edits are recent enough for a commit from `time` on.
    pub(super) fn reaches(&self, time: Timestamp) -> bool {
        time.duration_since(self.end) <= HORIZON + ACTIVE_FOR
    }

    pub(super) fn edited_any(&self, names: &HashSet<NameKey>) -> bool {
        self.names.iter().any(|name| names.contains(name))
    }

    pub(super) fn left_any(&self, lines: &HashSet<u32>) -> bool {
        self.uncommitted_lines.iter().any(|it| lines.contains(it))
    }
}
