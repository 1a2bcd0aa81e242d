//! Paid answers to canonical questions: a file for each state and vendor, named by their hash.
//!
//! No text of a state is stored. The cache only saves money, so a fault in it is a warning.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::path::PathBuf;
use std::sync::Once;
use std::thread;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::remote::Remote;
use super::{Journal, Lines, open_to_append};
use crate::config;
use crate::decide::Scoring;
use crate::digest::sha256_hex;
use crate::ui::Ui;

/// A file lock cannot be waited for with a time limit.
const LOCK_POLL: Duration = Duration::from_millis(10);

pub struct Cache {
    folder: Option<PathBuf>,
    /// Pay again for what is there already.
    again: bool,
    ui: Ui,
    warned: Once,
}

/// One vendor's answers about one state, by their question's fingerprint.
pub(super) struct StateAnswers<'a> {
    cache: &'a Cache,
    path: PathBuf,
}

/// The turn to ask some questions, among all threads and processes that have the very same ones.
pub(super) struct Turn {
    _lock: File,
    path: PathBuf,
}

#[derive(Clone, Serialize, Deserialize)]
struct Kept {
    key: String,
    #[serde(flatten)]
    scoring: Scoring,
}

impl Cache {
    /// The one in the user's cache folder.
    pub fn of_user(again: bool, ui: &Ui) -> Self {
        Self {
            folder: config::cache_folder().map(|folder| folder.join("answers")),
            again,
            ui: *ui,
            warned: Once::new(),
        }
    }

    pub(super) fn answers_of_state(
        &self,
        remote: &Remote,
        state: &str,
    ) -> Option<StateAnswers<'_>> {
        let file = format!("{}.jsonl", remote.cache_name(state));
        let path = self.folder.as_ref()?.join(file);
        Some(StateAnswers { cache: self, path })
    }
}

impl StateAnswers<'_> {
    pub fn answers(&self) -> HashMap<String, Scoring> {
        let lines = Lines::<Kept>::peek(&self.path).ok();
        let rows = lines
            .filter(|_| !self.cache.again)
            .into_iter()
            .flat_map(|lines| lines.rows);
        rows.map(|kept| (kept.key, kept.scoring)).collect()
    }

    pub fn keep(&self, key: &str, scoring: &Scoring) {
        let kept = Kept {
            key: key.to_owned(),
            scoring: scoring.clone(),
        };
        if let Err(error) = Journal::open(&self.path).and_then(|mut file| file.append(&kept)) {
            let hint = "answers are not cached, so a question asked twice is paid for twice";
            (self.cache.warned).call_once(|| self.cache.ui.warn(&error.with_hint(hint)));
        }
    }

    /// Waits while someone else asks the questions with these `keys`, so that one of us pays.
    /// `None` if `deadline` comes first, or if the cache cannot be locked.
    pub fn wait_for_turn(&self, keys: &[String], deadline: Instant) -> Option<Turn> {
        let questions = sha256_hex(keys.concat(), 16);
        let path = self.path.with_extension(format!("{questions}.lock"));
        let lock = open_to_append(&path).ok()?;
        loop {
            match lock.try_lock() {
                Ok(()) => return Some(Turn { _lock: lock, path }),
                Err(TryLockError::WouldBlock) if Instant::now() < deadline => {
                    thread::sleep(LOCK_POLL)
                }
                Err(_) => return None,
            }
        }
    }
}

/// The lock file can go: waiting processes have it open, and later ones find the answers.
impl Drop for Turn {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
