//! The user's choice to share the ledger or not, which is kept in the clone's own git config, and
//! the workflow file that puts the shared ledger to use.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::run_log::{self, Task};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::files;
use crate::git::Repo;
use crate::git::program::Git;
use crate::ledger::{Ledger, SyncOptions, Synced, Team, consent};

const SHARE: &str = "decide.ledger.share";
const SHARE_FILES: &str = "decide.ledger.shareFiles";
const REMOTE: &str = "decide.ledger.remote";
const WORKFLOWS: &str = ".github/workflows";

/// The remote is stored with the choice, so that one added later is never taken for it.
pub fn share_with(repo: &Repo, config: &Config, team: &Team) -> Result<()> {
    // Being stopped halfway must not leave sharing on with no record of where to.
    keep_local(repo)?;
    for (key, repository) in consent::records(repo, config, &team.remote)? {
        set(repo, &["--add", &key, &repository])?;
    }
    set(repo, &[REMOTE, &team.remote.location])?;
    set(repo, &[SHARE, "true"])
}

pub fn choose_file_hashes(repo: &Repo, shares: bool) -> Result<()> {
    set(repo, &[SHARE_FILES, &shares.to_string()])
}

pub fn keep_local(repo: &Repo) -> Result<()> {
    set(repo, &[SHARE, "false"])?;
    forget_consent(repo)
}

/// Takes back what `share_with` stored. Returns whether there was any.
pub fn forget(repo: &Repo) -> Result<bool> {
    let local = repo.raw().config()?.open_level(git2::ConfigLevel::Local)?;
    if !local.get_bool(SHARE).unwrap_or(false) {
        return Ok(false);
    }
    set(repo, &["--unset-all", SHARE])?;
    forget_consent(repo)?;
    let usual = Team::of(repo, &Config::default()).map(|team| team.remote.location);
    if usual.is_ok_and(|usual| local.get_string(REMOTE).is_ok_and(|stored| stored == usual)) {
        set(repo, &["--unset-all", REMOTE])?;
    }
    Ok(true)
}

fn forget_consent(repo: &Repo) -> Result<()> {
    let local = repo.raw().config()?.open_level(git2::ConfigLevel::Local)?;
    let mut keys = BTreeSet::new();
    let entries = local.entries(Some(&format!(r"^{}\.", consent::SECTION)))?;
    entries.for_each(|entry| {
        keys.insert(String::from_utf8_lossy(entry.name_bytes()).into_owned());
    })?;
    keys.iter()
        .try_for_each(|key| set(repo, &["--unset-all", key]))
}

/// A sync that a person asked for. It also clears a failure that a hook left for `doctor`.
pub fn sync(
    repo: &Repo,
    ledger: &Ledger<'_>,
    team: &Team,
    options: &SyncOptions,
) -> Result<Synced> {
    let sync = || ledger.sync(team, options);
    match options.dry_run {
        true => sync(),
        false => run_log::keep(repo, Task::Sync, sync),
    }
}

/// Where a workflow file would go, unless the repository has one that uses git-decide.
pub fn missing_workflow(root: &Path) -> Option<PathBuf> {
    let folder = root.join(WORKFLOWS);
    let path = folder.join("git-decide.yml");
    let mut workflows = fs::read_dir(&folder).into_iter().flatten().flatten();
    let uses_us = |entry: fs::DirEntry| {
        let text = files::text(&entry.path()).unwrap_or_default();
        text.contains("git-decide") || text.contains("git decide")
    };
    // A link would let the repository choose where we write.
    let is_linked = folder.ancestors().take(2).any(Path::is_symlink);
    (!is_linked && !files::is_there(&path) && !workflows.any(uses_us)).then_some(path)
}

fn set(repo: &Repo, arguments: &[&str]) -> Result<()> {
    let output = Git::new(repo).run(&[&["config", "--local"], arguments].concat())?;
    if output.code == Some(0) {
        return Ok(());
    }
    Err(Error::new("git.config", output.complaint())
        .with_hint("check that you may write to the repository's config file"))
}
