//! What the last run read and linked, so that the next does only what is new.
//!
//! It is a cache. Without it, a run reads and links everything, and records the same rows.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::cache::{self, Entry};
use crate::config::Config;
use crate::error::Error;
use crate::git::{Identity, Repo, StoredId};
use crate::ledger::State;
use crate::link::Link;
use crate::linker::{Footprint, SeenChanges, SeenCommits, claim};
use crate::query;
use crate::transcripts::FileGroup;
use crate::usage::{Gaps, Prices, Session, day_of};

#[derive(Default, Serialize, Deserialize)]
pub struct LastRun {
    pub groups: Vec<Group>,
    /// What `repository_stamp` gave before it began.
    pub repository: u64,
    /// The ledger's tip once it had committed.
    pub ledger: Option<StoredId>,
    pub commits: SeenCommits,
    pub changes: SeenChanges,
    pub link_warnings: Vec<Error>,
    /// A hash of each scope in which it left nothing to ask.
    pub decided: BTreeSet<u64>,
}

/// Transcripts that are read together, and what came of them.
#[derive(Serialize, Deserialize)]
pub struct Group {
    pub files: FileGroup,
    /// The folders that decide whose its sessions are, each as it was then.
    folders: Vec<(PathBuf, FolderState)>,
    /// This repository's sessions.
    pub own: Vec<OwnSession>,
    /// Those that a commit may yet show to be this repository's.
    pub doubtful: Vec<Footprint>,
    /// How many of its sessions were left to other repositories.
    pub others: usize,
    pub gaps: Vec<Gaps>,
}

#[derive(Serialize, Deserialize)]
pub struct OwnSession {
    pub footprint: Footprint,
    /// What `rows_hash` gave once the run had committed.
    pub rows: u64,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum FolderState {
    Gone,
    Plain,
    Checkout,
}

/// Looks at each folder once.
#[derive(Default)]
pub struct Folders(HashMap<PathBuf, FolderState>);

impl Folders {
    fn state(&mut self, folder: &Path) -> FolderState {
        if let Some(&known) = self.0.get(folder) {
            return known;
        }
        let state = match folder.exists() {
            true if folder.join(".git").exists() => FolderState::Checkout,
            true => FolderState::Plain,
            false => FolderState::Gone,
        };
        self.0.insert(folder.to_owned(), state);
        state
    }

    pub fn are_unchanged(&mut self, group: &Group) -> bool {
        let mut folders = group.folders.iter();
        folders.all(|(folder, state)| self.state(folder) == *state)
    }
}

impl Group {
    /// It is yet to be told whose the sessions are.
    pub fn new(
        files: FileGroup,
        sessions: &[Session],
        checkouts: &[PathBuf],
        folders: &mut Folders,
    ) -> Self {
        let mut watched: BTreeSet<&Path> = BTreeSet::new();
        for session in sessions {
            let edited = session.edits.iter().filter_map(|edit| edit.path.parent());
            let calls = session.commit_calls.iter();
            let committed = calls.flat_map(|call| call.folders.iter().flatten());
            let is_outside = |it: &&Path| !checkouts.iter().any(|root| it.starts_with(root));
            watched.extend((edited.chain(committed.map(PathBuf::as_path))).filter(is_outside));
            watched.extend(session.folders.iter().map(|folder| &**folder));
        }
        watched.retain(|folder| folder.has_root() && folder.to_str().is_some());
        let with_state = |folder: &Path| (folder.to_owned(), folders.state(folder));
        Self {
            files,
            folders: watched.into_iter().map(with_state).collect(),
            own: Vec::new(),
            doubtful: Vec::new(),
            others: sessions.len(),
            gaps: Vec::new(),
        }
    }

    pub fn footprints(&self) -> impl Iterator<Item = &Footprint> + Clone {
        self.own.iter().map(|session| &session.footprint)
    }
}

impl AsRef<FileGroup> for Group {
    fn as_ref(&self) -> &FileGroup {
        &self.files
    }
}

impl LastRun {
    /// Other settings, prices or checkouts may change any row, so a run under them starts afresh.
    pub fn entry(repo: &Repo, config: &Config, prices: &Prices, identity: &Identity) -> Entry {
        let inputs = (
            format!("{config:?} {prices:?}"),
            claim::surroundings(repo, config),
            identity.primary(),
        );
        repo.cached("last-run", inputs)
    }

    pub fn footprints(&self) -> impl Iterator<Item = &Footprint> + Clone {
        self.groups.iter().flat_map(Group::footprints)
    }
}

/// Changes whenever the user's commits may have.
pub fn repository_stamp(repo: &Repo, identity: &Identity) -> u64 {
    cache::key((
        repo.history_stamp(),
        repo.mailmap_stamp(),
        identity.addresses(),
    ))
}

/// A hash of the ledger's rows about a session, which another machine or a purge may change.
pub fn rows_hash(state: &State, session: &Footprint) -> u64 {
    let key = session.key.to_string();
    let parts = state
        .sessions
        .hash_with_prefix(&format!("{key}+"), |_| true);
    // Some runs read more days than others.
    let days = query::days_around(session.days());
    let is_always_read = |link: &Link| days.contains(&day_of(link.commit.authored));
    let links = state
        .links
        .hash_with_prefix(&format!("{key}/"), is_always_read);
    cache::key((state.sessions.hash_of(&key), parts, links))
}
