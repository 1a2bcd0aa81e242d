//! The ledger's ref: which names are allowed, and how it is moved safely.
//!
//! A repository's own config may name the ref, so nothing here trusts the name.

use std::time::{Duration, Instant};
use std::{fs, thread};

use git2::{ObjectType, Oid, Reference, Repository};

use super::objects::NewObjects;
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

/// Refuses a ref that cannot be read, or that is somebody's branch here or on a remote.
pub(super) fn check(repo: &Repo, name: &str) -> Result<()> {
    let found = repo.find_ref(name).map_err(|cause| damaged(name, cause))?;
    match (found, name.strip_prefix(BRANCHES)) {
        (Some(found), _) if found.alias_of.is_some() => Err(not_a_ledger(name)),
        (Some(found), _) => check_tip(repo.raw(), name, found.id),
        (None, None) => Ok(()),
        (None, Some(branch)) => {
            let ending = format!("/{branch}");
            let remote = repo.references("refs/remotes/")?.into_iter();
            let mut same_name = remote.filter(|(remote, _)| remote.ends_with(&ending));
            same_name.try_for_each(|(_, tip)| check_tip(repo.raw(), name, tip))
        }
    }
}

/// Refuses a ref that may be anything but a ledger. A branch that cannot be read may be.
pub(super) fn check_may_rebuild(repo: &Repo, name: &str) -> Result<()> {
    match check(repo, name) {
        Err(error) if error.code() != "ledger.damaged" => Err(error),
        Err(error) if name.starts_with(BRANCHES) => Err(error.with_hint(format!(
            "if this branch is the ledger, delete it with `git update-ref -d {}`,\n\
             then run `git decide sync --repair` and `git decide`",
            shell_words::quote(name)
        ))),
        _ => Ok(()),
    }
}

/// A branch is a ledger only if it holds nothing but version folders and perhaps a README.
pub(super) fn check_tip(repo: &Repository, name: &str, tip: Oid) -> Result<()> {
    let commit = repo
        .find_commit(tip)
        .map_err(|cause| damaged(name, cause))?;
    let root = commit.tree().map_err(|cause| damaged(name, cause))?;
    let is_emptied = root.is_empty() && tree::is_ours(&commit);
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
/// If another process moves the ref or prunes the new objects, `next` is called again.
pub(super) fn update(
    repo: &Repo,
    name: &str,
    mut next: impl FnMut(Option<Oid>) -> Result<Option<Oid>>,
) -> Result<Option<Oid>> {
    refuse_checked_out(repo, name)?;
    let _ours_alone = Lock::wait(repo, "refs")?;
    let mut retries = 0..4;
    loop {
        clear_abandoned_lock(repo.raw(), name);
        let old = repo.resolve(name);
        let Some(new) = next(old)? else {
            return Ok(None);
        };
        match swap(repo, name, old, new) {
            Ok(()) => return Ok(Some(new)),
            Err(_) if retries.next().is_some() => thread::sleep(Duration::from_millis(20)),
            Err(cause) => return Err(tree::unwritable(cause).at(name)),
        }
    }
}

/// A ref on missing objects would break `git gc` and `git fetch`, so it is never left there.
fn swap(repo: &Repo, name: &str, old: Option<Oid>, new: Oid) -> Result<()> {
    let objects = NewObjects::protect(repo.raw(), new)?;
    repo.swap_ref(name, old, new)?;
    objects.check().or_else(|pruned| {
        match old {
            Some(old) => repo.swap_ref(name, Some(new), old)?,
            None => repo.delete_ref(name)?,
        }
        Err(pruned)
    })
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

fn refuse_checked_out(repo: &Repo, name: &str) -> Result<()> {
    let has_it = |repo: &Repo| repo.head_branch().as_deref() == Some(name);
    if name.starts_with(BRANCHES) && (has_it(repo) || repo.other_work_trees().iter().any(has_it)) {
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

pub(super) fn damaged(name: &str, cause: impl Into<Error>) -> Error {
    tree::damaged(cause).at(name)
}
