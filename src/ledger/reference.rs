//! The ledger's ref: which names are allowed, and how it is moved safely.
//!
//! A repository's own config may name the ref, so nothing here trusts the name.

use std::time::{Duration, Instant};
use std::{fs, thread};

use git2::{ErrorCode, ObjectType, Oid, Reference, Repository};

use super::partition::{PULLS, ROOT};
use super::{Lock, tree};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::git::Repo;

pub const DEFAULT_REF: &str = "refs/decide/ledger";
/// Where `sync` remembers what remotes hold.
pub(super) const REMOTE_REFS: &str = "refs/decide/remotes";
const OWN_REFS: &str = "refs/decide/";
const BRANCHES: &str = "refs/heads/";

/// Git itself waits a tenth of a second for a ref's lock.
const ABANDONED_AFTER: Duration = Duration::from_secs(2);

/// The checked value of `ledger.ref`.
pub fn ref_name(config: &Config) -> Result<&str> {
    let name = config.ledger.reference.as_deref().unwrap_or(DEFAULT_REF);
    let in_bounds = name.starts_with(OWN_REFS) || name.starts_with(BRANCHES);
    if in_bounds
        && !name.starts_with(REMOTE_REFS)
        && !name.contains('\0')
        && Reference::is_valid_name(name)
    {
        return Ok(name);
    }
    let cause = format!("`{name}` is not a ref under {OWN_REFS} or {BRANCHES}");
    Err(Error::new("ledger.invalid_ref", cause)
        .at("ledger.ref")
        .with_hint("give its full name, such as refs/heads/decide-ledger"))
}

pub(super) fn read(repo: &Repository, name: &str) -> Option<Oid> {
    repo.find_reference(name).ok()?.target()
}

/// Refuses a ref that cannot be read, or that is somebody's branch here or on a remote.
pub(super) fn check(repo: &Repository, name: &str) -> Result<()> {
    match repo.find_reference(name) {
        Ok(found) => check_tip(
            repo,
            name,
            found.target().ok_or_else(|| not_a_ledger(name))?,
        ),
        Err(cause) if cause.code() == ErrorCode::NotFound => {
            let Some(branch) = name.strip_prefix(BRANCHES) else {
                return Ok(());
            };
            let namesakes = repo.references_glob(&format!("refs/remotes/*/{branch}"))?;
            let mut tips = namesakes.filter_map(|found| found.ok()?.target());
            tips.try_for_each(|tip| check_tip(repo, name, tip))
        }
        Err(cause) => Err(damaged(name, &cause)),
    }
}

/// A branch is a ledger only if it holds nothing but version folders and perhaps a README.
pub(super) fn check_tip(repo: &Repository, name: &str, tip: Oid) -> Result<()> {
    let commit = repo
        .find_commit(tip)
        .map_err(|cause| damaged(name, &cause))?;
    let root = commit.tree().map_err(|cause| damaged(name, &cause))?;
    let is_emptied = root.is_empty() && commit.author().name_bytes() == tree::AUTHOR.as_bytes();
    if name.starts_with(OWN_REFS) || is_emptied {
        return Ok(());
    }
    let folders = tree::entries(&root, ObjectType::Tree);
    let versions = folders.iter().filter_map(|(name, _)| version(name)).count();
    let readme = usize::from(root.get_name("README.md").is_some());
    let partitions = tree::subtree(repo, Some(&root), ROOT)?;
    let partitions =
        partitions.map_or_else(Vec::new, |ours| tree::entries(&ours, ObjectType::Tree));
    let is_partition = |(name, _): &(String, Oid)| name == PULLS || name.parse::<u16>().is_ok();
    if versions + readme == root.len() && partitions.iter().any(is_partition) {
        return Ok(());
    }
    Err(not_a_ledger(name))
}

/// The number of a folder such as `v2`.
pub(super) fn version(folder: &str) -> Option<u64> {
    folder.strip_prefix('v')?.parse().ok()
}

/// Moves the ref to what `next` makes of its tip, by compare-and-swap. `None` leaves it alone.
pub(super) fn update(
    repo: &Repo,
    name: &str,
    mut next: impl FnMut(Option<Oid>) -> Result<Option<Oid>>,
) -> Result<Option<Oid>> {
    const ATTEMPTS: u32 = 5;

    refuse_checked_out(repo.raw(), name)?;
    let _ours_alone = Lock::wait(repo, "refs")?;
    let mut attempt = 1;
    loop {
        clear_abandoned_lock(repo.raw(), name);
        let old = read(repo.raw(), name);
        let Some(new) = next(old)? else {
            return Ok(None);
        };
        let moved = match old {
            Some(old) => repo
                .raw()
                .reference_matching(name, new, true, old, "git-decide"),
            None => repo.raw().reference(name, new, false, "git-decide"),
        };
        let Err(cause) = moved else {
            return Ok(Some(new));
        };
        let raced = [ErrorCode::Modified, ErrorCode::Exists, ErrorCode::Locked];
        if attempt == ATTEMPTS || !raced.contains(&cause.code()) {
            return Err(Error::new("ledger.write", cause.message())
                .at(name)
                .with_hint("check the git folder's permissions and the free space on its disk"));
        }
        attempt += 1;
    }
}

/// A process that is killed while it moves a ref leaves git's lock file, which bars every later
/// writer. Call this only while no other git-decide can be moving the ref.
pub(super) fn clear_abandoned_lock(repo: &Repository, name: &str) {
    let path = repo.commondir().join(format!("{name}.lock"));
    let since = Instant::now();
    while let Ok(modified) = fs::metadata(&path).and_then(|file| file.modified()) {
        if modified.elapsed().unwrap_or_default().max(since.elapsed()) >= ABANDONED_AFTER {
            tracing::debug!(name, "removing an abandoned lock");
            // If it stays, the write that follows says why.
            let _ = fs::remove_file(&path);
            return;
        }
        thread::sleep(Duration::from_millis(20));
    }
}

fn refuse_checked_out(repo: &Repository, name: &str) -> Result<()> {
    if !name.starts_with(BRANCHES) {
        return Ok(());
    }
    let linked = fs::read_dir(repo.commondir().join("worktrees")).into_iter();
    let linked = linked.flatten().flatten().map(|entry| entry.path());
    let mut heads = (linked.chain([repo.commondir().to_owned()]))
        .filter_map(|folder| fs::read_to_string(folder.join("HEAD")).ok());
    if heads.any(|head| head.trim().strip_prefix("ref: ") == Some(name)) {
        return Err(
            Error::new("ledger.checked_out", "this branch is checked out")
                .at(name)
                .with_hint(
                    "switch to another branch, or set `ledger.ref` to a ref that is not in use",
                ),
        );
    }
    Ok(())
}

fn not_a_ledger(name: &str) -> Error {
    Error::new(
        "ledger.not_a_ledger",
        "it holds something other than a ledger",
    )
    .at(name)
    .with_hint("set `ledger.ref` to a ref that is not in use")
}

pub(super) fn damaged(name: &str, cause: &git2::Error) -> Error {
    let cause = format!("cannot read the ledger: {}", cause.message());
    Error::new("ledger.damaged", cause)
        .at(name)
        .with_hint(format!(
            "`git fsck` shows the damage. To start again from the remote and your transcripts:\n\
             delete {name}, then run `git decide sync` and `git decide`"
        ))
}
