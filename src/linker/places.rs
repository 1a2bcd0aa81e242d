//! Tells which repository a path on this machine lies in.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use crate::config::{Config, expand_home};
use crate::git::Repo;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Place {
    /// In a checkout of this repository, at this path from its root.
    Ours(PathBuf),
    /// In the checkout of another repository, a submodule included, which has this root.
    Other(PathBuf),
    /// In no repository, or in one that only surrounds ours.
    Outside,
}

pub struct Places {
    checkouts: Vec<PathBuf>,
    seen: RefCell<HashMap<PathBuf, Place>>,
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
            seen: RefCell::default(),
        }
    }

    /// Each both as it was given and with its symbolic links resolved.
    pub fn checkouts(&self) -> &[PathBuf] {
        &self.checkouts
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

    fn look_up(&self, path: &Path) -> Place {
        for folder in path.ancestors().filter(|folder| folder.has_root()) {
            if self.checkouts.iter().any(|root| root == folder) {
                return Place::Ours(path.strip_prefix(folder).unwrap_or(path).into());
            }
            if self.checkouts.iter().any(|root| root.starts_with(folder)) {
                continue;
            }
            if folder.join(".git").exists() {
                return Place::Other(folder.into());
            }
        }
        Place::Outside
    }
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
