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
        let waiting: Vec<_> = unshipped.filter_map(|&id| self.stored_commit(id)).collect();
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
        let squash_of = |head: Oid, fork: Option<Oid>| {
            let fork = fork.or_else(|| self.raw().merge_base(default, head).ok())?;
            let old = self.tree_of(fork)?;
            let new = self.tree_of(head)?;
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
            let (mut held, fork) = self.branch_up_to(head, &shipped, since);
            held.retain(|id| waiting.contains(id) && !squashes.contains_key(id));
            if !held.is_empty()
                && let Some(squash) = squash_of(head, fork)
            {
                squashes.extend(held.into_iter().map(|id| (id, squash)));
            }
        }
        squashes
    }

    /// `head` and its ancestors, as far back as the default branch or the time `since`, or none if
    /// they are too many. With them, the commit where they left the default branch, if that is
    /// plain: asking libgit2 would walk the history anew for each head.
    fn branch_up_to(
        &self,
        head: Oid,
        shipped: &HashSet<Oid>,
        since: i64,
    ) -> (HashSet<Oid>, Option<Oid>) {
        let mut own = HashSet::new();
        let mut open = vec![head];
        let mut forks = BTreeSet::new();
        let mut whole = true;
        while let Some(id) = open.pop() {
            match self.raw().find_commit(id) {
                Ok(commit) if shipped.contains(&id) => {
                    forks.insert((commit.time().seconds(), id));
                }
                Ok(commit) if commit.time().seconds() >= since => {
                    if own.insert(id) {
                        open.extend(commit.parent_ids());
                    }
                }
                _ => whole = false,
            }
            if own.len() > MAX_SQUASHED {
                return (HashSet::new(), None);
            }
        }
        let newest = forks.pop_last();
        let plain =
            newest.filter(|(time, _)| whole && forks.last().is_none_or(|(next, _)| next < time));
        (own, plain.map(|(_, id)| id))
    }
}
