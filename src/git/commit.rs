//! One commit: its keys, its size and what its message says.

use std::path::Path;

use git2::Oid;
use jiff::Timestamp;
use rayon::prelude::*;

use super::diff::{self, Diff, FileLines};
use super::lines::Compared;
use super::path_key::PathKey;
use super::{Node, Repo};
use crate::digest::{pseudonym, sha256_hex};
use crate::error::{Error, Result};
use crate::link::CommitKeys;

/// Fewer commits than this are not worth opening the repository again on another thread.
const MIN_PER_THREAD: usize = 4;
/// Commits differ in size a thousandfold, so they are dealt out in this many parts.
const PARTS: usize = 32;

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

impl Commit {
    fn new(node: &Node, diff: Diff) -> Self {
        Self {
            id: node.id(),
            keys: CommitKeys {
                patch_id: diff.patch_id,
                ..node.keys()
            },
            subject: node.subject.clone(),
            author: pseudonym(&node.author.email),
            committed: node.committed(),
            is_merge: node.is_merge(),
            agent_trailer: node.agent_trailer.clone(),
            paths: diff.files.iter().map(|file| file.path.clone()).collect(),
            files: diff.files.len() as u64,
            lines: diff.files,
            added: diff.added,
            deleted: diff.deleted,
        }
    }
}

impl Repo {
    /// A merge, and a commit at a shallow clone's boundary, are described as changing nothing.
    /// Lines that a partial clone lacks are not counted. In all three cases there is no patch id.
    pub fn describe(&self, id: Oid) -> Result<Commit> {
        let commit = self.raw().find_commit(id)?;
        let diff = self
            .diff_of(&commit, &Compared::default())
            .unwrap_or_default();
        Ok(Commit::new(&Node::of(&commit), diff))
    }

    pub(super) fn diff_of(&self, commit: &git2::Commit<'_>, compared: &Compared) -> Option<Diff> {
        diff::between(self.raw(), compared, base_tree(commit)?, commit.tree_id())
    }

    /// The keys that `describe` gives. The diff is made only the first time.
    pub fn keys_of(&self, commit: &Node) -> CommitKeys {
        let mut patch_id = commit.patch_id.borrow_mut();
        if patch_id.is_none() && !commit.is_merge() {
            let stored = self.raw().find_commit(commit.id()).ok();
            *patch_id = stored.and_then(|it| self.diff_of(&it, &Compared::default())?.patch_id);
            self.graph.note_learnt(usize::from(patch_id.is_some()));
        }
        CommitKeys {
            patch_id: patch_id.clone(),
            ..commit.keys()
        }
    }

    /// The author keys of the commits that `git commit` made in one work tree, as far as its
    /// reflog goes back.
    pub fn committed_in(&self, work_tree: &Path, since: Timestamp) -> Vec<String> {
        let log = Self::open(work_tree).map(|repo| repo.head_log());
        let made = log.into_iter().flatten().filter(|entry| {
            entry.time.as_second() >= since.as_second() && entry.message.starts_with("commit")
        });
        let commits = made.filter_map(|entry| self.node(entry.new));
        commits.map(|commit| commit.author_key.clone()).collect()
    }

    /// `describe` for many commits, on all cores.
    pub fn describe_all(&self, ids: &[Oid]) -> Result<Vec<Commit>> {
        self.on_all_cores(ids, Self::describe)
    }

    /// Like `describe_all`, but a merge changes the files that had conflicts, and the
    /// diffs are cached.
    pub fn describe_for_linking(&self, commits: &[&Node]) -> Result<Vec<Commit>> {
        let describe = |(commit, diff): (&&Node, Diff)| {
            if !commit.is_merge() && diff.patch_id.is_some() && commit.patch_id.borrow().is_none() {
                let files = diff.files.iter();
                let paths = files.flat_map(|file| file.renamed_from.iter().chain([&file.path]));
                commit.paths.replace(Some(PathKey::all(paths)));
                commit.patch_id.replace(diff.patch_id.clone());
                self.graph.note_learnt(1);
            }
            Commit::new(commit, diff)
        };
        let diffs = self.diffs(commits)?;
        Ok(commits.iter().zip(diffs).map(describe).collect())
    }

    pub(super) fn on_all_cores<T: Send>(
        &self,
        ids: &[Oid],
        work: impl Fn(&Self, Oid) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        if ids.len() <= 2 * MIN_PER_THREAD {
            return ids.iter().map(|&id| work(self, id)).collect();
        }
        let folder = self.raw().path();
        let each =
            |repo: &mut Result<Self>, &id: &Oid| work(repo.as_ref().map_err(Error::clone)?, id);
        let part = (ids.len() / PARTS).max(MIN_PER_THREAD);
        let ids = ids.par_iter().with_max_len(part);
        ids.map_init(|| Self::open(folder), each).collect()
    }

    /// Whether the commit lies at a shallow clone's boundary, where its diff is unknown.
    pub fn is_cut_off(&self, id: Oid) -> bool {
        self.raw()
            .find_commit(id)
            .is_ok_and(|c| c.parent_count() == 0 && base_tree(&c).is_none())
    }

    /// The patch id that a squash merge of `head` into `base` would have.
    pub fn combined_patch_id(&self, base: Oid, head: Oid) -> Option<String> {
        let fork = self.raw().merge_base(base, head).ok()?;
        diff::between(
            self.raw(),
            &Compared::default(),
            Some(self.tree_of(fork)?),
            self.tree_of(head)?,
        )?
        .patch_id
    }

    fn tree_of(&self, commit: Oid) -> Option<Oid> {
        Some(self.raw().find_commit(commit).ok()?.tree_id())
    }
}

/// The tree that a commit's diff starts from: `Some(None)` for a true root.
pub(super) fn base_tree(commit: &git2::Commit<'_>) -> Option<Option<Oid>> {
    match commit.parent_count() {
        // A shallow clone hides the parents, but the object itself still names them.
        0 => commit.header_field_bytes("parent").is_err().then_some(None),
        1 => Some(Some(commit.parent(0).ok()?.tree_id())),
        _ => None,
    }
}

pub(super) fn author_key(commit: &git2::Commit<'_>) -> String {
    let author = commit.author();
    let email = String::from_utf8_lossy(author.email_bytes()).to_lowercase();
    sha256_hex(format!("{email} {}", author.when().seconds()), 16)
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
