//! All that git says about the period of some sessions. It needs only their footprints.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::branches::Branches;
use super::changes::{self, Change};
use super::footprint::{Footprint, NameKey, name_key};
use super::waits::CLOCK_SKEW;
use super::work_trees::WorkTrees;
use crate::analysis::SessionKey;
use crate::config::Config;
use crate::error::Result;
use crate::git::{History, Repo};
use crate::usage::Session;

pub struct Timeline {
    pub(super) history: History,
    /// In the order in which they were written.
    pub(super) changes: Vec<Change>,
    /// By change: the ids of the sessions that other tools recorded for it.
    pub(super) recorded: Vec<BTreeSet<String>>,
    pub(super) branches: Branches,
    pub(super) work_trees: WorkTrees,
}

impl Timeline {
    pub fn load(repo: &Repo, config: &Config, sessions: &[&Footprint]) -> Result<Self> {
        let start = start_of(sessions.iter().copied());
        let history = repo.history(start)?;
        let changes = changes::load(repo, config, &history, sessions)?;
        let records = repo.records();
        let recorded = |change: &Change| {
            let copies = change.copies.iter().filter_map(|copy| history.get(copy.id));
            let ids = copies.flat_map(|copy| repo.recorded_sessions(&records, copy));
            ids.collect()
        };
        Ok(Self {
            recorded: changes.iter().map(recorded).collect(),
            branches: Branches::new(&history, &changes, sessions),
            work_trees: WorkTrees::new(repo, start),
            changes,
            history,
        })
    }

    /// The first of the changes that were written from `time` on.
    pub(super) fn first_from(&self, time: Timestamp) -> usize {
        self.changes.partition_point(|it| it.authored() < time)
    }

    /// Adds to each session's footprint the work of which no change holds the file.
    pub fn note_uncommitted<'a>(
        &self,
        sessions: &[Session],
        footprints: impl Iterator<Item = &'a mut Footprint>,
    ) {
        let committed = names(&self.changes);
        let sessions = HashMap::from_iter(sessions.iter().map(|it| (SessionKey::of(it), it)));
        for footprint in footprints {
            footprint.note_uncommitted(sessions[&footprint.key], &committed);
        }
    }
}

/// The time from which commits may be the work of these sessions.
pub(super) fn start_of<'a>(sessions: impl Iterator<Item = &'a Footprint>) -> Timestamp {
    let start = sessions.map(|session| session.start).min();
    start.map_or(Timestamp::MAX, |it| {
        it.checked_sub(CLOCK_SKEW).unwrap_or(it)
    })
}

/// The old and new names of the files that any copy of these changes touches.
pub(super) fn names(changes: &[Change]) -> HashSet<NameKey> {
    let copies = changes.iter().flat_map(|change| &change.copies);
    let files = copies.flat_map(|copy| &copy.lines);
    let paths = files.flat_map(|file| file.renamed_from.iter().chain([&file.path]));
    paths.map(name_key).collect()
}
