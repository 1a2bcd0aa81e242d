//! Keeps each commit's diff, so that it is computed once. The commits of a day share a file.

use std::collections::BTreeMap;
use std::fs;
use std::time::Duration;

use git2::Oid;
use jiff::civil::Date;
use rayon::prelude::*;

use super::diff::{self, Diff};
use super::lines::Compared;
use super::{Node, Repo, StoredId};
use crate::cache::Entry;
use crate::error::Result;
use crate::usage::day_of;

const FOLDER: &str = "diffs";
/// Agents delete their transcripts long before this, and a commit is then not compared any more.
const KEPT_FOR: Duration = Duration::from_hours(90 * 24);

/// A partial clone may yet fetch the files that a diff lacks. Such a diff comes with a hash of the
/// state that the packs were in.
type Diffs = BTreeMap<StoredId, (Diff, Option<u64>)>;

impl Repo {
    /// One for each commit, which are all different. A merge changes the files that had conflicts.
    pub(super) fn diffs(&self, commits: &[&Node]) -> Result<Vec<Diff>> {
        let day = |commit: &Node| day_of(commit.committed());
        let boundary = self.boundary();
        let entry = |day: Date| {
            let path = self.state_folder().join(FOLDER).join(day.to_string());
            (day, Entry::new(path, boundary))
        };
        let entries = BTreeMap::from_iter(commits.iter().map(|commit| entry(day(commit))));
        let read = |(&day, entry): (&Date, &Entry)| (day, entry.read().unwrap_or_default());
        let mut days: BTreeMap<Date, Diffs> = entries.par_iter().map(read).collect();

        let packs = self.packs_stamp();
        let is_known = |commit: &Node| {
            let known = days[&day(commit)].get(&commit.id().into());
            known.is_some_and(|(_, then)| then.is_none_or(|then| then == packs))
        };
        let new = Vec::from_iter(commits.iter().copied().filter(|commit| !is_known(commit)));
        tracing::debug!(commits = commits.len(), new = new.len(), "diffing");
        let ids = Vec::from_iter(new.iter().map(|commit| commit.id()));
        let compared = Compared::default();
        let diffs = self.on_all_cores(&ids, |repo, id| diff_for_linking(repo, id, &compared))?;
        drop(compared);
        let mut changed = BTreeMap::new();
        for (commit, diff) in new.iter().zip(diffs) {
            let is_whole = |diff: &Diff| diff.patch_id.is_some() || diff.files.is_empty();
            let until = (!diff.as_ref().is_some_and(is_whole)).then_some(packs);
            let known = days.entry(day(commit)).or_default();
            known.insert(commit.id().into(), (diff.unwrap_or_default(), until));
            changed.insert(day(commit), &entries[&day(commit)]);
        }
        if !changed.is_empty() {
            (changed.par_iter()).for_each(|(day, entry)| entry.write(&days[day]));
            self.prune_diffs();
        }
        let take = |commit: &&Node| {
            let known = days.entry(day(commit)).or_default();
            known.remove(&commit.id().into()).unwrap_or_default().0
        };
        Ok(commits.iter().map(take).collect())
    }

    fn prune_diffs(&self) {
        let entries = fs::read_dir(self.state_folder().join(FOLDER));
        for entry in entries.into_iter().flatten().flatten() {
            let written = entry.metadata().and_then(|file| file.modified());
            if written.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR)) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

fn diff_for_linking(repo: &Repo, id: Oid, compared: &Compared) -> Result<Option<Diff>> {
    let commit = repo.raw().find_commit(id)?;
    Ok(match commit.parent_count() {
        2 => diff::resolved(repo.raw(), compared, &commit),
        _ => repo.diff_of(&commit, compared),
    })
}
