//! The files that a change delivers, each once, however many commits touched it.

use std::collections::BTreeSet;
use std::path::Path;

use git2::{Oid, Tree};

use crate::error::{Error, Result};
use crate::git::Repo;
use crate::git::program::Git;

pub struct Delivery<'r> {
    /// `None` for a change with no history before it.
    base: Option<Tree<'r>>,
    pub paths: BTreeSet<String>,
}

impl<'r> Delivery<'r> {
    /// What `head` changes since it left `base`. What came in from the base is no part of it.
    pub fn committed(repo: &'r Repo, base: Option<Oid>, head: Oid) -> Result<Self> {
        let git = repo.raw();
        let fork = base.map(|base| git.merge_base(base, head)).transpose()?;
        let base = fork.map(|fork| git.find_commit(fork)?.tree()).transpose()?;
        let diff =
            git.diff_tree_to_tree(base.as_ref(), Some(&git.find_commit(head)?.tree()?), None)?;
        let paths = diff.deltas().filter_map(|delta| {
            delta
                .new_file()
                .path_bytes()
                .map(String::from_utf8_lossy)
                .map(String::from)
        });
        Ok(Self {
            base,
            paths: paths.collect(),
        })
    }

    /// Adds what is staged, unstaged or untracked. libgit2 cannot read every kind of index.
    pub fn with_work_tree(mut self, repo: &Repo) -> Result<Self> {
        let args = [
            "--no-optional-locks",
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "-uall",
        ];
        let failed = |cause| {
            Error::new("git.failed", cause).with_hint("check the repository with `git status`")
        };
        let status = Git::new(repo).run(&args)?.success().map_err(failed)?;
        let entries = status
            .split('\0')
            .filter_map(|entry| entry.get("XY ".len()..));
        self.paths.extend(entries.map(String::from));
        Ok(self)
    }

    /// Whether the base has no such file or folder.
    pub fn is_new(&self, path: &str) -> bool {
        self.base
            .as_ref()
            .is_none_or(|base| base.get_path(Path::new(path)).is_err())
    }
}
