//! How the last background run and the last sync went. Hooks say nothing, so `doctor` reads this.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::files;
use crate::git::Repo;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Task {
    Record,
    Sync,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Entry {
    pub time: Timestamp,
    /// False while it runs, and for ever if it was killed.
    pub ended: bool,
    pub failure: Option<Failure>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Failure {
    pub code: String,
    pub cause: String,
    pub hint: Option<String>,
}

/// Does `work`, and keeps an account of it.
pub fn keep<T>(repo: &Repo, task: Task, work: impl FnOnce() -> Result<T>) -> Result<T> {
    write(repo, task, None);
    let outcome = work().map_err(|error| repo.blame_full_disk(error));
    write(repo, task, Some(outcome.as_ref().map(drop)));
    outcome
}

/// `None`: the task has begun.
pub fn write(repo: &Repo, task: Task, outcome: Option<Result<(), &Error>>) {
    let entry = Entry {
        time: Timestamp::now(),
        ended: outcome.is_some(),
        failure: outcome.and_then(Result::err).map(|error| Failure {
            code: error.code().into(),
            cause: error.to_string(),
            hint: error.hint().map(Into::into),
        }),
    };
    // On a full disk there is nowhere left to say so. `doctor` tries the disk for itself.
    if let Ok(json) = serde_json::to_string(&entry)
        && repo.raw().commondir().exists()
    {
        let _ = files::put(&path(repo, task), &json, 0o644);
    }
}

pub fn read(repo: &Repo, task: Task) -> Option<Entry> {
    serde_json::from_str(&files::text(&path(repo, task))?).ok()
}

fn path(repo: &Repo, task: Task) -> PathBuf {
    repo.state_folder().join(match task {
        Task::Record => "last-run.json",
        Task::Sync => "last-sync.json",
    })
}
