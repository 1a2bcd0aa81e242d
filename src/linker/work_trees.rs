//! Keeps parallel work trees apart: which one holds a file, and in which a change was committed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::changes::Change;
use super::places::resolved;
use crate::git::Repo;

/// Each is named by its place in `roots`. A repository with only one has nothing to keep apart.
pub struct WorkTrees {
    roots: Vec<PathBuf>,
    by_author_key: HashMap<String, Vec<usize>>,
}

impl WorkTrees {
    pub fn new(repo: &Repo, since: Timestamp) -> Self {
        let mut roots: Vec<_> = repo.work_trees().iter().map(|it| resolved(it)).collect();
        roots.sort();
        roots.dedup();
        if roots.len() == 1 {
            roots.clear();
        }
        let mut by_author_key: HashMap<_, Vec<_>> = HashMap::new();
        for (index, root) in roots.iter().enumerate() {
            for author_key in repo.committed_in(root, since) {
                by_author_key.entry(author_key).or_default().push(index);
            }
        }
        Self {
            roots,
            by_author_key,
        }
    }

    /// The innermost one, since agents keep theirs inside the main one.
    pub fn holding(&self, file: &Path) -> Option<usize> {
        self.roots.first()?;
        let file = resolved(file);
        self.roots.iter().rposition(|root| file.starts_with(root))
    }

    /// Empty if no reflog tells.
    pub fn that_committed(&self, change: &Change) -> &[usize] {
        let known = self.by_author_key.get(&change.newest().keys.author_key);
        known.map_or(&[], Vec::as_slice)
    }
}
