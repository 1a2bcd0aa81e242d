//! Has libgit2 open every repository that git would, and says why when it cannot.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use git2::{ErrorCode, Repository};

use super::program;
use crate::error::{Error, Result};

/// libgit2 refuses these unless they are named. None of them changes how objects are stored.
const EXTENSIONS: [&str; 3] = ["partialclone", "refstorage", "submodulepathconfig"];

/// The checkouts that another user owns, and that are trusted all the same. libgit2's check of
/// the owner is one switch for the whole process, so this is held while a repository is opened.
static TRUSTED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Trusts the repositories at or under `folder`, whoever owns them.
pub fn trust(folder: &Path) {
    trusted().extend(folder.canonicalize());
}

/// `None` if there is no repository.
#[expect(unsafe_code, reason = "libgit2's global options have no safe setters")]
pub(super) fn open(
    how: impl Fn() -> Result<Repository, git2::Error>,
) -> Result<Option<Repository>> {
    static SET_UP: Once = Once::new();
    let mut trusted = trusted();
    SET_UP.call_once(|| {
        // SAFETY: libgit2 reads this list only while it opens a repository, which the lock bars.
        // If it fails, those repositories get `git.extension`.
        let _ = unsafe { git2::opts::set_extensions(&EXTENSIONS) };
        // Hashing each object again as it is read would take most of a diff's time.
        git2::opts::strict_hash_verification(false);
    });
    match how() {
        Err(cause) if cause.code() == ErrorCode::NotFound => return Ok(None),
        Err(cause) if cause.code() == ErrorCode::Owner => {}
        opened => return opened.map(Some).map_err(explain),
    }
    // Opening runs nothing that the repository names, so it can come before the decision.
    // SAFETY: as above.
    let check_owner = |enabled| unsafe { git2::opts::set_verify_owner_validation(enabled) };
    check_owner(false)?;
    let opened = how();
    check_owner(true)?;
    let repo = opened.map_err(explain)?;
    let root: PathBuf = repo.workdir().unwrap_or(repo.path()).components().collect();
    if !trusted.iter().any(|folder| root.starts_with(folder)) {
        if !program::accepts(&root, repo.path()) {
            return Err(foreign_owner(&root));
        }
        trusted.push(root);
    }
    Ok(Some(repo))
}

fn trusted() -> MutexGuard<'static, Vec<PathBuf>> {
    TRUSTED.lock().unwrap_or_else(PoisonError::into_inner)
}

fn foreign_owner(root: &Path) -> Error {
    let folder = root.to_string_lossy();
    let folder = shell_words::quote(&folder);
    Error::new("git.owner", "this repository belongs to another user")
        .in_file(root)
        .with_hint(format!(
            "if you trust it, run `git config --global --add safe.directory {folder}`"
        ))
}

/// libgit2 gives these failures no code of their own.
fn explain(cause: git2::Error) -> Error {
    let message = cause.message().to_lowercase();
    if message.contains("object format") || message.contains("objectformat") {
        Error::new(
            "git.sha256",
            "this repository names its objects by SHA-256, which git-decide cannot read",
        )
        .with_hint("`git decide sessions --all`, run outside it, still shows what sessions cost")
    } else if message.contains("extension") {
        let cause = format!(
            "git-decide cannot read this repository: {}",
            cause.message()
        );
        Error::new("git.extension", cause).with_hint(
            "make a fresh clone with a recent git, and name this folder there with\n\
             `git config --add decide.path FOLDER`",
        )
    } else {
        cause.into()
    }
}
