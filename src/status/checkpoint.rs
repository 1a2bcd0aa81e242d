//! A status as it was last measured, and what it takes to add the requests made since.
//!
//! It lies in the user's cache folder. One that is missing or damaged is measured again.

use std::fs::{self, File};
use std::hash::Hash;
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::model::Amount;
use super::session::{describe, prompts_itself};
use super::{Status, Subject};
use crate::analysis::Outlook;
use crate::cache::{self, Entry};
use crate::config;
use crate::git::Repo;
use crate::transcripts::Tail;
use crate::usage::{Prices, Request, Session};

/// No more replies than this are taken to be under way at once.
const OPEN_REQUESTS: usize = 32;
const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 3600);

#[derive(Serialize, Deserialize)]
pub struct Checkpoint {
    pub time: Timestamp,
    pub head: Head,
    pub status: Status,
    pub tail: Tail,
    pub counted: Counted,
    /// The session is not this repository's, so it adds nothing to the branch.
    pub works_elsewhere: bool,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Head {
    pub branch: Option<String>,
    commit: Option<String>,
}

/// Tells the requests that a checkpoint holds from those that it does not.
#[derive(Serialize, Deserialize)]
pub struct Counted {
    until: Option<Timestamp>,
    /// The last ones by id, whose replies may not have ended.
    open: Vec<(u64, Amount)>,
}

impl Head {
    pub fn of(repo: Option<&Repo>) -> Self {
        repo.map_or_else(Self::default, |repo| Self {
            branch: repo.head_branch(),
            commit: repo.resolve("HEAD").map(|id| id.to_string()),
        })
    }
}

impl Counted {
    /// `recorded_until` is the end of a later reading, if the cost comes from one.
    pub fn of(
        session: Option<&Session>,
        recorded_until: Option<Timestamp>,
        prices: &Prices,
    ) -> Self {
        let requests = session.map_or(&[][..], |session| &session.requests);
        let last = requests.iter().rev().take(OPEN_REQUESTS);
        let end = session.map(Session::end);
        let later = recorded_until.filter(|&until| Some(until) > end);
        Self {
            until: later.or(requests.last().map(|it| it.time)),
            open: last
                .map(|it| (it.id, Amount::of_request(it, prices)))
                .collect(),
        }
    }

    /// `None` for an older request, which may be a copy of one that is counted.
    fn new_part(&self, request: &Request, prices: &Prices) -> Option<Amount> {
        let cost = Amount::of_request(request, prices);
        match self.open.iter().find(|(id, _)| *id == request.id) {
            Some(&(_, counted)) => Some(cost.beyond(counted)),
            None => (Some(request.time) >= self.until).then_some(cost),
        }
    }
}

impl Checkpoint {
    /// Adds what the files of the session `id` have gained since.
    pub fn advance(self, id: Option<&str>, prices: &Prices) -> Advanced {
        let mut status = self.status;
        let gain = self.tail.read(prices);
        tracing::debug!("read {} new bytes", gain.bytes);
        let requests = || gain.sessions.iter().flat_map(|session| &session.requests);
        let parts = Vec::from_iter(requests().map(|it| self.counted.new_part(it, prices)));
        let added: Amount = parts.iter().flatten().copied().sum();
        if let Some(branch) = status.branch.as_mut().filter(|_| !self.works_elsewhere) {
            branch.uncommitted += added;
        }
        let own = gain.sessions.iter().find(|it| Some(&*it.id) == id);
        // A new session's first request decides whether it is this repository's.
        let has_begun = status.session.is_none() && own.is_some();
        match &mut status.session {
            Some(session) => {
                session.cost += added;
                let times = requests().map(|request| request.time);
                session.last_active = times.fold(session.last_active, Timestamp::max);
                if let Some(own) = own {
                    let continued = session.outlook.take().map(|it| it.continued_by(own));
                    session.outlook = continued.or_else(|| Outlook::of(own));
                    session.prompts_itself |= prompts_itself(own);
                }
            }
            None => status.session = own.map(|own| describe(own, None, prices)),
        }
        Advanced {
            status,
            measured: self.time,
            head: self.head,
            has_files: !self.tail.is_empty(),
            new_bytes: gain.bytes,
            is_complete: !gain.is_incomplete && !has_begun && !parts.contains(&None),
        }
    }
}

/// A checkpoint that has been brought up to now.
pub struct Advanced {
    pub status: Status,
    pub measured: Timestamp,
    /// As it was then.
    pub head: Head,
    /// Whether the session had a transcript then.
    pub has_files: bool,
    pub new_bytes: u64,
    /// False if only measuring again can take in all that has happened.
    pub is_complete: bool,
}

/// The file that holds the checkpoint of one session in one work tree.
pub struct Store(PathBuf);

impl Store {
    pub fn of(repo: Option<&Repo>, subject: &Subject) -> Option<Self> {
        file_for((repo.map(|repo| repo.raw().path()), &subject.id)).map(Self)
    }

    pub fn load(&self) -> Option<Checkpoint> {
        Entry::new(self.0.clone(), ()).read()
    }

    pub fn save(&self, checkpoint: &Checkpoint) {
        let _ = self.0.parent().map(fs::create_dir_all);
        Entry::new(self.0.clone(), ()).write(checkpoint);
        let entries = self.0.parent().and_then(|folder| fs::read_dir(folder).ok());
        for entry in entries.into_iter().flatten().flatten() {
            let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
            if age().is_some_and(|age| age > KEPT_FOR) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    /// The right to renew it, for as long as the file is open. `None` if another process has it.
    pub fn try_lock(&self) -> Option<File> {
        fs::create_dir_all(self.0.parent()?).ok()?;
        let file = File::create(self.0.with_extension("mutex")).ok()?;
        file.try_lock().is_ok().then_some(file)
    }
}

/// A place for a small file, which is deleted once it has lain unchanged for two weeks.
pub fn file_for(name: impl Hash) -> Option<PathBuf> {
    let folder = config::cache_folder()?.join("status");
    Some(folder.join(format!("{:016x}", cache::key(name))))
}
