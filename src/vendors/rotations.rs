//! A question that is sent once for each order of its options.
//!
//! Each rotation is paid for. If the rest cannot be had, those that were are kept in the user's
//! cache folder, and whoever asks that question next goes on from there.

use std::fs;
use std::path::PathBuf;

use super::remote::Remote;
use crate::decide::{Question, Scoring};
use crate::{config, files};

pub struct Rotations {
    pub scorings: Vec<Scoring>,
    path: Option<PathBuf>,
}

impl Rotations {
    /// With whatever an earlier attempt at this question has left.
    pub fn resume(remote: &Remote, state: &str, question: &Question) -> Self {
        let name = format!(
            "{}-{}.json",
            remote.cache_name(state),
            question.fingerprint()
        );
        let path = config::cache_folder().map(|folder| folder.join("rotations").join(name));
        let kept =
            (path.as_ref()).and_then(|path| serde_json::from_slice(&fs::read(path).ok()?).ok());
        Self {
            scorings: kept.unwrap_or_default(),
            path,
        }
    }

    pub fn keep_for_later(self) {
        if let Some(path) = self.path.filter(|_| !self.scorings.is_empty())
            && let Ok(json) = serde_json::to_vec(&self.scorings)
            && let Err(error) = files::put(&path, json, 0o666)
        {
            tracing::debug!("{error}");
        }
    }

    /// The mean of each option, and the least coverage. Nothing is kept after that.
    pub fn finish(self, question: &Question) -> Scoring {
        if let Some(path) = &self.path {
            // Nearly always there is no such file.
            let _ = fs::remove_file(path);
        }
        let all = || self.scorings.iter();
        let count = self.scorings.len() as f64;
        let mean = |key: &str| {
            let shares = all().filter_map(|one| Some(one.probabilities.get(key)? / count));
            (key.to_owned(), shares.sum::<f64>().min(1.0))
        };
        Scoring {
            probabilities: question.keys().into_iter().map(mean).collect(),
            model: all()
                .map(|one| one.model.clone())
                .next()
                .unwrap_or_default(),
            coverage: all().filter_map(|one| one.coverage).reduce(f64::min),
        }
    }
}
