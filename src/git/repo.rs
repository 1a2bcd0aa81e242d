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
        let inner = opened?;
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

    /// Our own folder in the git directory that all worktrees share. It may not exist yet.
    pub fn state_folder(&self) -> PathBuf {
        self.inner.commondir().join("decide")
    }
}

impl From<git2::Error> for Error {
    fn from(cause: git2::Error) -> Self {
        Error::new("git.failed", cause.message())
            .with_hint("check the repository with `git status` and `git fsck`")
    }
}
