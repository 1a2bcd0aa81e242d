//! Mends a clone's ledger that has lost objects, as after a power cut.
//!
//! It starts a new history with every file that can still be read, so that rows which were never
//! shared survive. A sync and a run then bring back the rest.

use std::fs;
use std::path::PathBuf;

use git2::{ObjectType, Oid, Repository, Tree};
use walkdir::WalkDir;

use super::reference::{self, DEFAULT_REF, REMOTE_REFS};
use super::tree::{self, Files};
use super::{Lock, lock};
use crate::config::Config;
use crate::error::Result;
use crate::files;
use crate::git::Repo;
use crate::git::program::Git;

/// How many earlier commits are searched for a folder that is lost.
const MAX_ANCESTORS: usize = 100;

/// Returns the number of files that were saved, or `None` if nothing was damaged.
pub fn repair(repo: &Repo, config: &Config) -> Result<Option<usize>> {
    let name = reference::ref_name(config)?;
    let _no_run = lock(repo)?;
    let _no_sync = Lock::wait(repo, "sync")?;
    remove_empty_objects(repo.raw())?;
    let name = match repo.find_ref(name) {
        Ok(None) => DEFAULT_REF,
        _ => name,
    };
    reference::check_may_rebuild(repo, name)?;

    let mut salvage = Salvage::of(repo, name);
    let remotes = remote_refs(repo)?;
    let tips = remotes.iter().map(|name| repo.resolve(name));
    let tips: Option<Vec<Oid>> = tips.chain(repo.resolve(name).map(Some)).collect();
    salvage.is_damaged |= !tips.map_or(Ok(false), |tips| is_connected(repo, &tips))?;
    if !salvage.is_damaged {
        return Ok(None);
    }
    for id in salvage.unreadable {
        files::remove(&loose_file(repo.raw(), id))?;
    }
    // Git would not fetch an object again that one of these refs claims to have.
    remotes.iter().try_for_each(|name| repo.delete_ref(name))?;
    let message = "Keep the rows that could be read";
    let commit = || tree::commit(repo.raw(), None, &salvage.files, message);
    if salvage.files.is_empty() || repo.find_ref(name).is_err() {
        repo.delete_ref(name)?;
    }
    reference::update(repo, name, |_| commit())?;
    Ok(Some(salvage.files.len()))
}

struct Salvage<'r> {
    repo: &'r Repository,
    /// The root folders of the newest commits that can be read, newest first.
    roots: Vec<Tree<'r>>,
    files: Files,
    unreadable: Vec<Oid>,
    is_damaged: bool,
}

impl<'r> Salvage<'r> {
    fn of(repo: &'r Repo, name: &str) -> Self {
        let raw = repo.raw();
        let is_absent = matches!(repo.find_ref(name), Ok(None));
        let tip = repo.resolve(name).and_then(|id| raw.find_commit(id).ok());
        let mut salvage = Self {
            repo: raw,
            roots: Vec::new(),
            files: Files::new(),
            unreadable: Vec::from_iter(repo.resolve(name).filter(|_| tip.is_none())),
            is_damaged: tip.is_none() && !is_absent,
        };
        let tip = tip.or_else(|| salvage.is_damaged.then(|| newest_commit(raw))?);
        let commits = std::iter::successors(tip, |commit| commit.parent(0).ok());
        for commit in commits.take(MAX_ANCESTORS) {
            match commit.tree() {
                Ok(root) => salvage.roots.push(root),
                Err(_) => salvage.lose(commit.tree_id()),
            }
        }
        if let Some(root) = salvage.roots.first().cloned() {
            salvage.read(&root, "");
        }
        salvage
    }

    fn read(&mut self, folder: &Tree<'_>, prefix: &str) {
        for (name, id) in tree::entries(folder, ObjectType::Blob) {
            match self.repo.find_blob(id) {
                Ok(_) => drop(self.files.insert(format!("{prefix}{name}"), id)),
                Err(_) => self.lose(id),
            }
        }
        if prefix.matches('/').count() >= tree::MAX_DEPTH {
            return;
        }
        for (name, id) in tree::entries(folder, ObjectType::Tree) {
            let path = format!("{prefix}{name}");
            let found = self.repo.find_tree(id).ok().or_else(|| {
                self.lose(id);
                let earlier = |root| tree::subtree(self.repo, Some(root), &path).ok()?;
                self.roots.iter().find_map(earlier)
            });
            if let Some(found) = found {
                self.read(&found, &format!("{path}/"));
            }
        }
    }

    fn lose(&mut self, id: Oid) {
        self.unreadable.push(id);
        self.is_damaged = true;
    }
}

/// The last commit of ours that is still stored, for when the ref no longer leads to one.
fn newest_commit(repo: &Repository) -> Option<git2::Commit<'_>> {
    let objects = repo.odb().ok()?;
    let mut ours = Vec::new();
    let visit = |id: &Oid| {
        if matches!(objects.read_header(*id), Ok((_, ObjectType::Commit))) {
            ours.extend(repo.find_commit(*id).ok().filter(tree::is_ours));
        }
        true
    };
    objects.foreach(visit).ok()?;
    // Times are whole seconds, so a commit can tie with its parent.
    let parents: Vec<Oid> = ours.iter().flat_map(git2::Commit::parent_ids).collect();
    let tips = ours.into_iter().filter(|it| !parents.contains(&it.id()));
    tips.max_by_key(|commit| (commit.time().seconds(), commit.id()))
}

/// Whether every object in the history of `tips` is there.
fn is_connected(repo: &Repo, tips: &[Oid]) -> Result<bool> {
    let input = tips.iter().map(|id| format!("{id}\n")).collect();
    let git = Git::new(repo).input(input);
    let output = git.run(&["rev-list", "--objects", "--quiet", "--stdin"])?;
    Ok(output.code == Some(0))
}

/// The refs that remember what remotes hold, with those whose files cannot be read.
fn remote_refs(repo: &Repo) -> Result<Vec<String>> {
    let root = repo.raw().commondir();
    let entries = WalkDir::new(root.join(REMOTE_REFS)).into_iter().flatten();
    let loose = entries.filter(|entry| entry.file_type().is_file());
    let loose = loose.filter_map(|entry| {
        let name = entry.path().strip_prefix(root).ok()?.to_str()?;
        Some(name.replace('\\', "/")).filter(|name| !name.ends_with(".lock"))
    });
    let listed = repo.references(&format!("{REMOTE_REFS}/"))?.into_iter();
    Ok(listed.map(|(name, _)| name).chain(loose).collect())
}

/// A power cut leaves empty files, which hold nothing but keep git from storing the object again.
fn remove_empty_objects(repo: &Repository) -> Result<()> {
    let folder = repo.commondir().join("objects");
    for entry in WalkDir::new(&folder)
        .min_depth(2)
        .max_depth(2)
        .into_iter()
        .flatten()
    {
        let is_object = entry.file_name().to_str().is_some_and(|name| {
            name.len() == 38 && name.bytes().all(|digit| digit.is_ascii_hexdigit())
        });
        if is_object && fs::metadata(entry.path()).is_ok_and(|file| file.len() == 0) {
            files::remove(entry.path())?;
        }
    }
    Ok(())
}

fn loose_file(repo: &Repository, id: Oid) -> PathBuf {
    let id = id.to_string();
    let (folder, name) = id.split_at(2);
    repo.commondir().join("objects").join(folder).join(name)
}
