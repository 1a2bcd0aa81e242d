//! A repository, and its work trees.

use std::hash::Hash;
use std::path::{Path, PathBuf};

use git2::{Repository, RepositoryOpenFlags};

use super::graph::Graph;
use super::open::open;
use super::refs::Reftable;
use crate::cache::{self, Entry};
use crate::error::{Error, Result};
use crate::files;

pub struct Repo {
    inner: Repository,
    /// Set if the refs are in a form that only the `git` program can read.
    pub(super) reftable: Option<Reftable>,
    pub(super) graph: Graph,
}

impl Repo {
    /// The repository that git would use here, or `None` outside any.
    pub fn discover() -> Result<Option<Self>> {
        let repo = open(Repository::open_from_env)?
            .map(Self::new)
            .transpose()?;
        // If git cannot list the refs, that must not pass for a repository that has none.
        if let Some(repo) = repo.as_ref().filter(|repo| repo.reftable.is_some()) {
            repo.references("refs/heads/")?;
        }
        Ok(repo)
    }

    /// The repository that git would use in `folder`.
    pub fn discover_from(folder: &Path) -> Result<Option<Self>> {
        let flags = RepositoryOpenFlags::FROM_ENV;
        let found = open(|| Repository::open_ext(folder, flags, [] as [&Path; 0]))?;
        found.map(Self::new).transpose()
    }

    /// `path` is the root of a work tree, or a git folder.
    pub fn open(path: &Path) -> Result<Self> {
        let missing = || Error::from(git2::Error::from_str("it is no repository")).in_file(path);
        Self::new(open(|| Repository::open(path))?.ok_or_else(missing)?)
    }

    fn new(inner: Repository) -> Result<Self> {
        // libgit2 cannot read a sparse or split index, and we never need the real one.
        inner.set_index(&mut git2::Index::new()?)?;
        let storage = inner.config()?.get_string("extensions.refstorage");
        let reftable = storage
            .is_ok_and(|it| it != "files")
            .then(Reftable::default);
        Ok(Self {
            inner,
            reftable,
            graph: Graph::default(),
        })
    }

    /// For objects only. Refs are read through the methods of `refs.rs`.
    pub fn raw(&self) -> &git2::Repository {
        &self.inner
    }

    /// `None` in a bare repository.
    pub fn work_tree(&self) -> Option<&Path> {
        self.inner.workdir()
    }

    /// The roots of the main work tree and of every linked one, even if it has been deleted.
    pub fn work_trees(&self) -> Vec<PathBuf> {
        let main = self.main_repository();
        let main = main.as_ref().and_then(Self::work_tree);
        let known = self.work_tree().into_iter().chain(main).map(Path::to_owned);
        let linked = self.linked_work_trees().into_iter();
        known
            .chain(linked.map(|tree| tree.path().to_owned()))
            .collect()
    }

    /// The repository as each of the other work trees sees it, with its own `HEAD`.
    pub fn other_work_trees(&self) -> Vec<Self> {
        let linked = self.linked_work_trees().into_iter();
        let linked = linked.filter_map(|tree| Self::open(tree.path()).ok());
        linked.chain(self.main_repository()).collect()
    }

    /// The main work tree's repository, when this one is a linked work tree's.
    fn main_repository(&self) -> Option<Self> {
        let open = || Self::open(self.inner.commondir()).ok();
        self.inner.is_worktree().then(open)?
    }

    fn linked_work_trees(&self) -> Vec<git2::Worktree> {
        let Ok(names) = self.inner.worktrees() else {
            return Vec::new();
        };
        let names = names
            .iter_bytes()
            .filter_map(|name| str::from_utf8(name).ok());
        names
            .filter_map(|name| self.inner.find_worktree(name).ok())
            .collect()
    }

    /// Our own folder in the git directory that all worktrees share. It may not exist yet.
    pub fn state_folder(&self) -> PathBuf {
        self.inner.commondir().join("decide")
    }

    /// A hash of the names of the packs. It changes when objects are fetched in bulk, or pruned.
    pub(super) fn packs_stamp(&self) -> u64 {
        let packs = std::fs::read_dir(self.inner.commondir().join("objects/pack"));
        let names = packs
            .into_iter()
            .flatten()
            .flatten()
            .map(|it| it.file_name());
        names.map(cache::key).fold(0, u64::wrapping_add)
    }

    /// An entry of this clone's cache. `inputs` must cover all that its value depends on.
    pub fn cached(&self, name: &str, inputs: impl Hash) -> Entry {
        Entry::new(self.state_folder().join("cache").join(name), inputs)
    }

    /// The error of a full disk, if that explains `error`. Git and libgit2 report one as a failed
    /// fetch, a bad object or a locked file.
    pub fn blame_full_disk(&self, error: Error) -> Error {
        const MAY_WRITE: [&str; 7] = [
            "git.cannot_run",
            "git.config",
            "git.failed",
            "git.remote_failed",
            "io.write",
            "ledger.write",
            "sync.refused",
        ];
        let folders = [self.inner.commondir(), &std::env::temp_dir()];
        let mut folders = folders
            .into_iter()
            .filter(|_| MAY_WRITE.contains(&error.code()));
        let full = folders.find_map(|folder| files::check_space(folder).err());
        full.unwrap_or(error)
    }
}

impl From<git2::Error> for Error {
    fn from(cause: git2::Error) -> Self {
        Error::new("git.failed", cause.message())
            .with_hint("check the repository with `git status` and `git fsck`")
    }
}
