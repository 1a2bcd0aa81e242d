//! Recognises squash merges, which keep no id, date or author of what they merged.
//!
//! A squash merge has the patch id of its whole branch.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use git2::Oid;

use super::{History, Repo, diff};

/// A longer branch is taken for a line of development, which nobody squashes.
const MAX_SQUASHED: usize = 250;

impl Repo {
    /// For each of `commits` that the default branch lacks, the commit there that squashed it.
    /// Their branch may have been deleted, so long as the objects are still stored.
    pub fn squash_merges(&self, history: &History<'_>, commits: &[Oid]) -> BTreeMap<Oid, Oid> {
        let mut squashes = BTreeMap::new();
        let Some((_, default)) = self.default_branch() else {
            return squashes;
        };
        let mut shipped = HashSet::new();
        history.reach(default, &mut shipped);
        let unshipped = commits.iter().filter(|id| !shipped.contains(id));
        let waiting: Vec<_> = unshipped
            .filter_map(|&id| self.raw().find_commit(id).ok())
            .collect();
        let Some(since) = waiting.iter().map(|c| c.author().when().seconds()).min() else {
            return squashes;
        };
        let waiting: BTreeSet<Oid> = waiting.iter().map(git2::Commit::id).collect();

        let mut by_paths: HashMap<Vec<String>, Vec<&git2::Commit<'_>>> = HashMap::new();
        for commit in history.commits() {
            if shipped.contains(&commit.id()) && commit.time().seconds() >= since {
                by_paths
                    .entry(self.changed_paths(commit))
                    .or_default()
                    .push(commit);
            }
        }
        if by_paths.is_empty() {
            return squashes;
        }
        let squash_of = |head: Oid| {
            let [old, new] = self.trees_since_fork(default, head)?;
            let alike = by_paths.get(&diff::paths(self.raw(), Some(old), new)?)?;
            let patch_id = Some(diff::between(self.raw(), Some(old), new)?.patch_id?);
            let written = self.raw().find_commit(head).ok()?.author().when().seconds();
            let later = alike
                .iter()
                .filter(|commit| commit.time().seconds() >= written);
            let mut described = later.filter_map(|commit| self.describe(commit.id()).ok());
            described
                .find(|commit| commit.keys.patch_id == patch_id)
                .map(|commit| commit.id)
        };

        let tips = history.branches().iter().map(|&(_, tip)| tip);
        let heads: BTreeSet<Oid> = tips.chain(waiting.iter().copied()).collect();
        for head in heads {
            let mut held = self.unshipped_ancestors(head, &shipped, since);
            held.retain(|id| waiting.contains(id) && !squashes.contains_key(id));
            if !held.is_empty()
                && let Some(squash) = squash_of(head)
            {
                squashes.extend(held.into_iter().map(|id| (id, squash)));
            }
        }
        squashes
    }

    /// `head` and its ancestors, as far back as the default branch or the time `since`.
    /// Empty if there are too many.
    fn unshipped_ancestors(&self, head: Oid, shipped: &HashSet<Oid>, since: i64) -> HashSet<Oid> {
        let (mut found, mut open) = (HashSet::new(), vec![head]);
        while let Some(id) = open.pop() {
            if !shipped.contains(&id)
                && let Ok(commit) = self.raw().find_commit(id)
                && commit.time().seconds() >= since
                && found.insert(id)
            {
                if found.len() > MAX_SQUASHED {
                    return HashSet::new();
                }
                open.extend(commit.parent_ids());
            }
        }
        found
    }
}
