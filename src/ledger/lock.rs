//! Locks that the operating system holds for us, so that a killed process leaves none behind.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::git::Repo;

/// Held until it is dropped.
#[derive(Debug)]
#[must_use]
pub struct Lock {
    #[cfg_attr(not(target_os = "linux"), expect(dead_code))]
    file: File,
}

const RECORD: &str = "record";

/// Waits until no other run is recording in this repository, so that no question is asked twice.
pub fn lock(repo: &Repo) -> Result<Lock> {
    Lock::wait(repo, RECORD)
}

/// The same lock, or `None` if another run holds it.
pub fn try_lock(repo: &Repo) -> Result<Option<Lock>> {
    Lock::attempt(repo, RECORD)
}

impl Lock {
    pub fn wait(repo: &Repo, name: &str) -> Result<Self> {
        let path = path(repo, name);
        let file = open(&path)?;
        file.lock().map_err(|cause| Error::writing(&path, cause))?;
        Ok(Self { file })
    }

    /// A path that leads to the lock's file for just as long as this process holds it open.
    #[cfg(target_os = "linux")]
    pub fn path_while_held(&self) -> String {
        let descriptor = std::os::fd::AsRawFd::as_raw_fd(&self.file);
        format!("/proc/{}/fd/{descriptor}", std::process::id())
    }

    /// `None` if another process holds it.
    pub fn attempt(repo: &Repo, name: &str) -> Result<Option<Self>> {
        let path = path(repo, name);
        let file = open(&path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self { file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(Error::writing(&path, cause)),
        }
    }
}

// The file is never deleted, so it is not named `.lock`, which to git means locked.
fn path(repo: &Repo, name: &str) -> PathBuf {
    repo.state_folder().join(format!("{name}.mutex"))
}

fn open(path: &Path) -> Result<File> {
    // One level only, so that a background run never brings back a deleted repository.
    let made = match path.parent().map_or(Ok(()), fs::create_dir) {
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists => Ok(()),
        made => made,
    };
    made.and_then(|()| {
        File::options()
            .create(true)
            .truncate(false)
            .write(true)
            .open(path)
    })
    .map_err(|cause| Error::writing(path, cause))
}
