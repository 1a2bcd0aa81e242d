//! Chooses the files that one repository's sessions may depend on, so that the rest go unread.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::log::{Key, Log};
use crate::usage::Session;

const PEEKED_BYTES: usize = 16 << 10;

/// The little that must be known of a file to leave it out.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Outline {
    folders: Vec<String>,
    /// Its conversations, and those that they descend from.
    ids: Vec<Key>,
}

impl Outline {
    pub fn of(log: &Log) -> Self {
        let mut folders = log.folders.clone();
        folders.sort_unstable();
        folders.dedup();
        Self {
            folders: folders.iter().map(|&it| log.name(it).to_owned()).collect(),
            ids: log.relatives().collect(),
        }
    }

    pub fn names(&self, conversation: Key) -> bool {
        self.ids.contains(&conversation)
    }
}

pub struct Scope {
    checkouts: Vec<PathBuf>,
}

impl Scope {
    pub fn new(checkouts: &[PathBuf]) -> Self {
        let resolved = checkouts.iter().filter_map(|path| path.canonicalize().ok());
        Self {
            checkouts: resolved.chain(checkouts.iter().cloned()).collect(),
        }
    }

    /// A folder that is gone may have been a worktree, and git does not list jj's workspaces.
    fn may_include(&self, folder: &Path) -> bool {
        let touches = |folder: &Path| {
            let mut checkouts = self.checkouts.iter();
            checkouts.any(|checkout| folder.starts_with(checkout) || checkout.starts_with(folder))
        };
        touches(folder)
            || folder.canonicalize().map_or(true, |real| touches(&real))
            || folder.ancestors().any(|it| it.join(".jj/repo").is_file())
    }

    /// Whether the start of a file names a checkout. Most that worked in one do.
    pub fn is_named_in(&self, file: &Path) -> bool {
        let mut start = Vec::with_capacity(PEEKED_BYTES);
        let _ =
            File::open(file).and_then(|it| it.take(PEEKED_BYTES as u64).read_to_end(&mut start));
        let mut names = self
            .checkouts
            .iter()
            .map(|it| it.as_os_str().as_encoded_bytes());
        names.any(|name| memchr::memmem::find(&start, name).is_some())
    }

    pub fn may_own(&self, session: &Session) -> bool {
        session.folders.is_empty() || session.folders.iter().any(|it| self.may_include(it))
    }

    /// Which files to read: those that worked here, those that could hold the originals of their
    /// copied records (a copy keeps its folder), and every relative of either.
    pub fn select(&self, outlines: &[Outline]) -> Vec<bool> {
        let mut folders = HashSet::new();
        let mut verdicts = HashMap::new();
        let mut files_by_id: HashMap<Key, Vec<usize>> = HashMap::new();
        for (file, outline) in outlines.iter().enumerate() {
            let mut own = outline.folders.iter();
            if own.any(|it| {
                *verdicts
                    .entry(it)
                    .or_insert_with(|| self.may_include(it.as_ref()))
            }) {
                folders.extend(&outline.folders);
            }
            for &id in &outline.ids {
                files_by_id.entry(id).or_default().push(file);
            }
        }
        let is_near = |&file: &usize| {
            let own = &outlines[file].folders;
            own.is_empty() || own.iter().any(|folder| folders.contains(folder))
        };
        let mut pending: Vec<usize> = (0..outlines.len()).filter(is_near).collect();
        let mut selected = vec![false; outlines.len()];
        while let Some(file) = pending.pop() {
            if !std::mem::replace(&mut selected[file], true) {
                let ids = outlines[file].ids.iter();
                pending.extend(ids.filter_map(|id| files_by_id.remove(id)).flatten());
            }
        }
        selected
    }
}
