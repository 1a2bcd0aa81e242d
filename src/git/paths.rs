//! The paths that commits change, as hashes. It takes no file's content to find them.

use git2::Oid;

use super::commit::base_tree;
use super::path_key::PathKey;
use super::{Node, Repo, diff};
use crate::error::Result;

impl Repo {
    /// The paths that a commit changes, old and new. A merge changes none.
    pub fn changed_paths(&self, id: Oid) -> Option<Vec<String>> {
        let commit = self.raw().find_commit(id).ok()?;
        diff::paths(self.raw(), base_tree(&commit)?, commit.tree_id())
    }

    /// `changed_paths` for many commits, each of which is looked at once.
    pub(super) fn path_keys(&self, commits: &[&Node]) -> Result<Vec<Vec<PathKey>>> {
        let is_new = |commit: &&&Node| !commit.is_merge() && commit.paths.borrow().is_none();
        let new = Vec::from_iter(commits.iter().filter(is_new));
        let ids = Vec::from_iter(new.iter().map(|commit| commit.id()));
        let keys = |repo: &Self, id| Ok(repo.changed_paths(id).map(|it| PathKey::all(it.iter())));
        for (commit, keys) in new.iter().zip(self.on_all_cores(&ids, keys)?) {
            self.graph.note_learnt(usize::from(keys.is_some()));
            commit.paths.replace(keys);
        }
        let known = |commit: &&Node| commit.paths.borrow().clone().unwrap_or_default();
        Ok(commits.iter().map(known).collect())
    }
}
