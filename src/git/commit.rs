//! One commit: its keys, its size and what its message says.

use std::path::Path;

use git2::Oid;
use jiff::Timestamp;
use rayon::prelude::*;

use super::diff::{self, Diff, FileLines};
use super::diff_cache::DiffCache;
use super::{Repo, message};
use crate::digest::{pseudonym, sha256_hex};
use crate::error::Result;
use crate::link::CommitKeys;

/// Fewer commits than this are not worth opening the repository again on another thread.
const MIN_PER_THREAD: usize = 32;

/// It holds text and paths, so it never leaves the machine.
#[derive(Debug, Clone, PartialEq)]
pub struct Commit {
    pub id: Oid,
    pub keys: CommitKeys,
    pub subject: String,
    /// A pseudonym.
    pub author: String,
    pub committed: Timestamp,
    pub is_merge: bool,
    /// The agent that the message credits: an agent id, where we have one.
    pub agent_trailer: Option<String>,
    pub paths: Vec<String>,
    pub lines: Vec<FileLines>,
    pub files: u64,
    pub added: u64,
    pub deleted: u64,
}

impl Repo {
    /// A merge, and a commit at a shallow clone's boundary, are described as changing nothing.
    /// Lines that a partial clone lacks are not counted. In all three cases there is no patch id.
    pub fn describe(&self, id: Oid) -> Result<Commit> {
        self.describe_with(id, |commit| self.diff_of(commit))
    }

    fn diff_of(&self, commit: &git2::Commit<'_>) -> Option<Diff> {
        diff::between(self.raw(), base_tree(commit)?, commit.tree_id())
    }

    fn describe_with(
        &self,
        id: Oid,
        diff: impl FnOnce(&git2::Commit<'_>) -> Option<Diff>,
    ) -> Result<Commit> {
        let commit = self.raw().find_commit(id)?;
        let diff = diff(&commit).unwrap_or_default();
        let text = text_of(&commit);
        Ok(Commit {
            id,
            keys: CommitKeys {
                patch_id: diff.patch_id,
                ..keys_without_patch(&commit)
            },
            subject: subject_of(&commit),
            author: pseudonym(&String::from_utf8_lossy(commit.author().email_bytes())),
            committed: timestamp(commit.time()),
            is_merge: commit.parent_count() > 1,
            agent_trailer: message::agent(&text).map(str::to_owned),
            paths: diff.files.iter().map(|file| file.path.clone()).collect(),
            files: diff.files.len() as u64,
            lines: diff.files,
            added: diff.added,
            deleted: diff.deleted,
        })
    }

    /// The commits that `git commit` made in one work tree, as far as its reflog goes back.
    pub fn committed_in(work_tree: &Path, since: Timestamp) -> Vec<CommitKeys> {
        let Ok(repo) = Self::open(work_tree) else {
            return Vec::new();
        };
        let made = repo.head_log().into_iter().filter(|entry| {
            entry.time.as_second() >= since.as_second() && entry.message.starts_with("commit")
        });
        let commits = made.filter_map(|entry| repo.raw().find_commit(entry.new).ok());
        commits.map(|commit| keys_without_patch(&commit)).collect()
    }

    /// `describe` for many commits, on all cores.
    pub fn describe_all(&self, ids: &[Oid]) -> Result<Vec<Commit>> {
        self.on_all_cores(ids, Self::describe)
    }

    /// Like `describe_all`, but a merge changes the files that had conflicts, and the
    /// diffs are cached.
    pub fn describe_for_linking(&self, ids: &[Oid]) -> Result<Vec<Commit>> {
        let cache = DiffCache::of(self);
        self.on_all_cores(ids, |repo, id| {
            repo.describe_with(id, |commit| {
                cache.get_or(id, || match commit.parent_count() {
                    2 => diff::resolved(repo.raw(), commit),
                    _ => repo.diff_of(commit),
                })
            })
        })
    }

    fn on_all_cores(
        &self,
        ids: &[Oid],
        describe: impl Fn(&Self, Oid) -> Result<Commit> + Sync,
    ) -> Result<Vec<Commit>> {
        let each = |repo: &Self, ids: &[Oid]| -> Result<Vec<Commit>> {
            ids.iter().map(|&id| describe(repo, id)).collect()
        };
        if ids.len() <= MIN_PER_THREAD {
            return each(self, ids);
        }
        let folder = self.raw().path();
        let share = ids.len().div_ceil(rayon::current_num_threads());
        let parts = ids.par_chunks(share.max(MIN_PER_THREAD));
        let parts: Result<Vec<_>> = parts.map(|ids| each(&Self::open(folder)?, ids)).collect();
        Ok(parts?.into_iter().flatten().collect())
    }

    /// Whether the commit lies at a shallow clone's boundary, where its diff is unknown.
    pub fn is_cut_off(&self, id: Oid) -> bool {
        self.raw()
            .find_commit(id)
            .is_ok_and(|c| c.parent_count() == 0 && base_tree(&c).is_none())
    }

    /// The paths that a commit changes, old and new. It reads no file, so it is quick.
    pub fn changed_paths(&self, commit: &git2::Commit<'_>) -> Vec<String> {
        let paths =
            base_tree(commit).and_then(|old| diff::paths(self.raw(), old, commit.tree_id()));
        paths.unwrap_or_default()
    }

    /// The patch id that a squash merge of `head` into `base` would have.
    pub fn combined_patch_id(&self, base: Oid, head: Oid) -> Option<String> {
        let fork = self.raw().merge_base(base, head).ok()?;
        diff::between(self.raw(), Some(self.tree_of(fork)?), self.tree_of(head)?)?.patch_id
    }

    pub(super) fn tree_of(&self, commit: Oid) -> Option<Oid> {
        Some(self.raw().find_commit(commit).ok()?.tree_id())
    }
}

/// The tree that a commit's diff starts from: `Some(None)` for a true root.
fn base_tree(commit: &git2::Commit<'_>) -> Option<Option<Oid>> {
    match commit.parent_count() {
        // A shallow clone hides the parents, but the object itself still names them.
        0 => commit.header_field_bytes("parent").is_err().then_some(None),
        1 => Some(Some(commit.parent(0).ok()?.tree_id())),
        _ => None,
    }
}

pub fn keys_without_patch(commit: &git2::Commit<'_>) -> CommitKeys {
    let author = commit.author();
    let email = String::from_utf8_lossy(author.email_bytes()).to_lowercase();
    CommitKeys {
        sha: commit.id().to_string(),
        authored: timestamp(author.when()),
        patch_id: None,
        author_key: sha256_hex(format!("{email} {}", author.when().seconds()), 16),
    }
}

pub(super) fn text_of<'a>(commit: &'a git2::Commit<'_>) -> std::borrow::Cow<'a, str> {
    String::from_utf8_lossy(commit.message_bytes())
}

pub(super) fn subject_of(commit: &git2::Commit<'_>) -> String {
    text_of(commit)
        .lines()
        .next()
        .unwrap_or_default()
        .trim()
        .to_owned()
}

/// A date beyond any calendar reads as 1970.
pub fn timestamp(time: git2::Time) -> Timestamp {
    Timestamp::from_second(time.seconds()).unwrap_or_default()
}
