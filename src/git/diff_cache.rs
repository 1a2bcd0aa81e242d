//! Keeps each commit's diff in a file of its own, so that it is computed once.
//!
//! A commit never changes, so an entry is never stale. The folder may be deleted at any time, and
//! a failure to read or write it only costs time.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Once;
use std::time::Duration;

use git2::Oid;

use super::Repo;
use super::diff::{self, Diff};
use crate::usage::fingerprint;

/// Agents delete their transcripts long before this, and a commit is then not compared any more.
const KEPT_FOR: Duration = Duration::from_hours(90 * 24);

pub(super) struct DiffCache {
    folder: PathBuf,
    prepared: Once,
}

impl DiffCache {
    pub fn of(repo: &Repo) -> Self {
        Self {
            folder: repo.state_folder().join("diffs"),
            prepared: Once::new(),
        }
    }

    pub fn get_or(&self, commit: Oid, compute: impl FnOnce() -> Option<Diff>) -> Option<Diff> {
        let name = format!("{commit}-{}-{}", diff::VERSION, fingerprint::VERSION);
        let path = self.folder.join(name);
        if let Some(diff) = fs::read(&path)
            .ok()
            .and_then(|it| postcard::from_bytes(&it).ok())
        {
            return Some(diff);
        }
        let diff = compute()?;
        // A partial clone may yet fetch the files that it lacks.
        if diff.patch_id.is_some() || diff.files.is_empty() {
            self.store(path, &diff);
        }
        Some(diff)
    }

    fn store(&self, path: PathBuf, diff: &Diff) -> Option<()> {
        self.prepared.call_once(|| {
            // This fails where nothing was ever recorded, so a dry run leaves no trace there.
            let _ = fs::create_dir(&self.folder);
            self.prune();
        });
        let mut file = tempfile::NamedTempFile::new_in(&self.folder).ok()?;
        file.write_all(&postcard::to_stdvec(diff).ok()?).ok()?;
        file.persist(path).ok().map(drop)
    }

    fn prune(&self) {
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let written = entry.metadata().and_then(|file| file.modified());
            if written.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR)) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}
