//! Git LFS uploads large files from its own `pre-push` hook, which it installs on first use and
//! only where there is none. A hook of ours in that place must therefore do its work too.

use crate::error::Result;
use crate::git::program::Git;
use crate::git::{Repo, Settings};

/// Calls LFS if [`is_in_use`]. As with its own hook, a failed upload stops the push.
pub(super) const STAND_IN: &str = r#"if command -v git-lfs >/dev/null &&
  { [ -d "$(git rev-parse --git-common-dir)/lfs/objects" ] || git config lfs.storage >/dev/null; }; then
  git_decide_replay | git lfs pre-push "$@" || exit
fi
"#;

pub fn is_in_use(repo: &Repo) -> bool {
    repo.raw().commondir().join("lfs/objects").is_dir()
        || Settings::of(Some(repo)).is_ok_and(|settings| settings.get("lfs.storage").is_some())
}

pub fn is_called_by(script: &str) -> bool {
    script.contains("lfs pre-push")
}

/// Has LFS install its own hooks, once ours no longer stands in for them.
pub(super) fn hand_back(repo: &Repo) -> Result<()> {
    if is_in_use(repo) {
        // It refuses where another hook remains, which is not ours to change.
        Git::new(repo).run(&["lfs", "update"])?;
    }
    Ok(())
}
