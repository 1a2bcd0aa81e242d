//! Opens a repository, and says why when it cannot.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

pub struct Repo {
    inner: git2::Repository,
}

impl Repo {
    /// The repository that git would use here, or `None` outside any.
    pub fn discover() -> Result<Option<Self>> {
        match git2::Repository::open_from_env() {
            Err(cause) if cause.code() == git2::ErrorCode::NotFound => Ok(None),
            opened => Self::prepare(opened).map(Some),
        }
    }

    pub fn open(path: &Path) -> Result<Self> {
        Self::prepare(git2::Repository::open(path))
    }

    fn prepare(opened: Result<git2::Repository, git2::Error>) -> Result<Self> {
        let inner = opened.map_err(cannot_open)?;
        // Hashing each object again as it is read would take most of a diff's time.
        git2::opts::strict_hash_verification(false);
        // libgit2 cannot read a sparse or split index, and we never need the real one.
        inner.set_index(&mut git2::Index::new()?)?;
        Ok(Self { inner })
    }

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
        let main = main.as_ref().and_then(git2::Repository::workdir);
        let known = self.work_tree().into_iter().chain(main).map(Path::to_owned);
        let linked = self.linked_work_trees().into_iter();
        known
            .chain(linked.map(|tree| tree.path().to_owned()))
            .collect()
    }

    /// The main work tree's repository, when this one is a linked work tree's.
    pub(super) fn main_repository(&self) -> Option<git2::Repository> {
        let open = || git2::Repository::open(self.inner.commondir()).ok();
        self.inner.is_worktree().then(open)?
    }

    pub(super) fn linked_work_trees(&self) -> Vec<git2::Worktree> {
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
}

fn cannot_open(cause: git2::Error) -> Error {
    let message = cause.message().to_lowercase();
    if message.contains("refstorage") {
        Error::new(
            "git.reftable",
            "this repository keeps its refs in a reftable, which git-decide cannot read",
        )
        .with_hint(
            "convert it with `git refs migrate --ref-format=files`,\n\
             or clone it with `git clone --ref-format=files`",
        )
    } else if message.contains("object format") || message.contains("objectformat") {
        Error::new(
            "git.sha256",
            "this repository names its objects by SHA-256, which git-decide cannot read",
        )
        .with_hint("`git decide sessions --all`, run outside it, still shows what sessions cost")
    } else if message.contains("extension") {
        Error::new(
            "git.extension",
            format!(
                "git-decide cannot read this repository: {}",
                cause.message()
            ),
        )
        .with_hint(
            "make a fresh clone with a recent git, and name this folder there with\n\
             `git config --add decide.path FOLDER`",
        )
    } else if cause.code() == git2::ErrorCode::Owner {
        Error::new("git.owner", cause.message())
            .with_hint("if you trust it, run `git config --global --add safe.directory FOLDER`")
    } else {
        cause.into()
    }
}

impl From<git2::Error> for Error {
    fn from(cause: git2::Error) -> Self {
        Error::new("git.failed", cause.message())
            .with_hint("check the repository with `git status` and `git fsck`")
    }
}
