//! Tells which repository a path on this machine lies in.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::config::{Config, expand_home};
use crate::git::Repo;
use crate::ledger::repository_address;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Place {
    /// In a checkout of this repository, at this path from its root.
    Ours(PathBuf),
    /// In another clone of this repository, at this path from its root.
    Clone(PathBuf),
    /// In the checkout of another repository, a submodule included, which has this root.
    Other(PathBuf),
    /// In a repository that surrounds ours, such as a superproject, which has this root.
    Around(PathBuf),
    /// In no repository.
    Outside,
}

/// How a checkout is related to this repository.
#[derive(Clone, Copy)]
enum Relation {
    Same,
    Clone,
    Unrelated,
}

pub struct Places {
    checkouts: Vec<PathBuf>,
    git_folder: PathBuf,
    addresses: HashSet<String>,
    seen: RefCell<HashMap<PathBuf, Place>>,
    /// For each folder that was looked at: `None` if it is no checkout's root.
    roots: RefCell<HashMap<PathBuf, Option<Relation>>>,
}

impl Places {
    pub fn new(repo: &Repo, config: &Config) -> Self {
        let base = repo.work_tree().unwrap_or(repo.raw().path());
        let named = config.path.iter().map(|path| base.join(expand_home(path)));
        let mut checkouts = Vec::new();
        for root in repo.work_trees().into_iter().chain(named) {
            for spelling in [tidy(&root), resolved(&root)] {
                if !checkouts.contains(&spelling) {
                    checkouts.push(spelling);
                }
            }
        }
        Self {
            checkouts,
            git_folder: resolved(repo.raw().commondir()),
            addresses: addresses(repo),
            seen: RefCell::default(),
            roots: RefCell::default(),
        }
    }

    /// Each both as it was given and with its symbolic links resolved.
    pub fn checkouts(&self) -> &[PathBuf] {
        &self.checkouts
    }

    pub fn addresses(&self) -> &HashSet<String> {
        &self.addresses
    }

    pub fn of(&self, path: &Path) -> Place {
        if let Some(place) = self.seen.borrow().get(path) {
            return place.clone();
        }
        let place = match self.look_up(&resolved(path)) {
            Place::Outside => self.look_up(&tidy(path)),
            place => place,
        };
        self.seen.borrow_mut().insert(path.into(), place.clone());
        place
    }

    /// Whether `root` lies inside one of our checkouts, as a submodule does.
    pub fn surround(&self, root: &Path) -> bool {
        self.checkouts.iter().any(|ours| root.starts_with(ours))
    }

    fn look_up(&self, path: &Path) -> Place {
        for folder in path.ancestors().filter(|folder| folder.has_root()) {
            let relative = || path.strip_prefix(folder).unwrap_or(path).into();
            if self.checkouts.iter().any(|root| root == folder) {
                return Place::Ours(relative());
            }
            let is_around = self.checkouts.iter().any(|root| root.starts_with(folder));
            match self.relation(folder) {
                None => {}
                Some(Relation::Same) => return Place::Ours(relative()),
                Some(Relation::Clone) => return Place::Clone(relative()),
                Some(Relation::Unrelated) if !is_around => return Place::Other(folder.into()),
                // A repository of dotfiles surrounds everything, and a folder that is gone may
                // have been a checkout of its own.
                Some(Relation::Unrelated) => {
                    let holds_home = std::env::home_dir().is_some_and(|it| it.starts_with(folder));
                    if !holds_home && path.parent().is_some_and(Path::exists) {
                        return Place::Around(folder.into());
                    }
                }
            }
        }
        Place::Outside
    }

    fn relation(&self, folder: &Path) -> Option<Relation> {
        let find = || {
            let git_folder = Some(folder.join(".git")).filter(|it| it.exists());
            let git_folder = git_folder.or_else(|| git_folder_of_jj_workspace(folder))?;
            Some(match Repo::open(&git_folder) {
                Ok(other) if resolved(other.raw().commondir()) == self.git_folder => Relation::Same,
                Ok(other) if !addresses(&other).is_disjoint(&self.addresses) => Relation::Clone,
                _ => Relation::Unrelated,
            })
        };
        let mut roots = self.roots.borrow_mut();
        *roots.entry(folder.into()).or_insert_with(find)
    }
}

/// A further jj workspace has no `.git`. A file in it names the first, which names git's folder.
fn git_folder_of_jj_workspace(root: &Path) -> Option<PathBuf> {
    let follow = |folder: PathBuf, file: &str| {
        let target = fs::read_to_string(folder.join(file)).ok()?;
        Some(folder.join(target.trim_end()))
    };
    follow(
        follow(root.join(".jj"), "repo")?.join("store"),
        "git_target",
    )
}

/// The repository's own folder and those that its remotes name. Clones have one in common.
fn addresses(repo: &Repo) -> HashSet<String> {
    let base = repo.work_tree().unwrap_or(repo.raw().path());
    let local = |folder: &Path| {
        let folder = resolved(&base.join(folder)).to_string_lossy().into_owned();
        folder.trim_end_matches("/.git").to_owned()
    };
    let mut addresses = HashSet::from([local(repo.raw().commondir())]);
    let names = repo.raw().remotes();
    for name in names.iter().flat_map(|names| names.iter_bytes()) {
        if let Ok(remote) = repo.raw().find_remote(&String::from_utf8_lossy(name)) {
            let address = repository_address(&String::from_utf8_lossy(remote.url_bytes()));
            addresses.insert(match address.starts_with(['.', '/']) {
                true => local(address.as_ref()),
                false => address,
            });
        }
    }
    addresses.remove("");
    addresses
}

/// A relative path as git writes it.
pub fn git_path(path: &Path) -> String {
    let names: Vec<_> = path.iter().map(|name| name.to_string_lossy()).collect();
    names.join("/")
}

/// Without `.`, `..` or a final slash.
fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(tidy.pop()),
            name => tidy.push(name),
        }
    }
    tidy
}

/// With symbolic links resolved in as much of the path as still exists.
pub fn resolved(path: &Path) -> PathBuf {
    let real = path
        .ancestors()
        .filter(|part| part.has_root())
        .find_map(|existing| {
            Some(
                existing
                    .canonicalize()
                    .ok()?
                    .join(path.strip_prefix(existing).ok()?),
            )
        });
    tidy(real.as_deref().unwrap_or(path))
}
