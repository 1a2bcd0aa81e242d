//! Recognises squash merges, which keep no id, date or author of what they merged.
//!
//! A squash merge has the patch id of its whole branch.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use git2::Oid;
use serde::{Deserialize, Serialize};

use super::lines::Compared;
use super::path_key::PathKey;
use super::{History, Node, Repo, StoredId, diff};
use crate::error::Result;

/// A longer branch is taken for a line of development, which nobody squashes.
const MAX_SQUASHED: usize = 250;
/// How much older than its ancestor a commit may claim to be.
const SKEW_SECONDS: i64 = 24 * 3600;
/// The cache of whole branches starts again when it has this many.
const MAX_CACHED: usize = 10_000;

/// What a branch changes as a whole.
#[derive(Serialize, Deserialize)]
struct Combined {
    paths: Vec<PathKey>,
    /// It is worked out only once a commit with the same paths has been seen.
    patch_id: Option<String>,
}

/// By the trees at a branch's fork and at its head.
type Branches = BTreeMap<[StoredId; 2], Combined>;

impl Repo {
    /// For each of `commits` that the default branch lacks, the commit there that squashed it.
    /// Their branch may have been deleted, so long as the objects are still stored.
    pub fn squash_merges(&self, history: &History, commits: &[Oid]) -> Result<BTreeMap<Oid, Oid>> {
        let mut squashes = BTreeMap::new();
        let Some((_, default)) = self.default_branch() else {
            return Ok(squashes);
        };
        let mut shipped = HashSet::default();
        history.reach(default, &mut shipped);
        let unshipped = commits.iter().copied().filter(|id| !shipped.contains(id));
        let (mut waiting, off_branch): (HashSet<Oid>, _) =
            unshipped.partition(|&id| history.get(id).is_some());
        waiting.extend(self.stored_among(off_branch));
        let waiting = Vec::from_iter(waiting.into_iter().filter_map(|id| self.node(id)));
        let Some(since) = waiting.iter().map(|commit| commit.author_seconds).min() else {
            return Ok(squashes);
        };
        let waiting: HashSet<Oid> = waiting.iter().map(|commit| commit.id()).collect();

        let may_squash = |commit: &&Node| commit.seconds >= since && shipped.contains(&commit.id());
        let later = Vec::from_iter(history.commits().filter(may_squash));
        if later.is_empty() {
            return Ok(squashes);
        }
        let mut by_paths: HashMap<Vec<PathKey>, Vec<&Node>> = HashMap::default();
        for (commit, paths) in later.iter().zip(self.path_keys(&later)?) {
            by_paths.entry(paths).or_default().push(commit);
        }

        let cache = self.cached("branches", ());
        let known = cache.read().filter(|it: &Branches| it.len() < MAX_CACHED);
        let mut finder = Finder {
            repo: self,
            trunk: Trunk::new(self, default),
            by_paths,
            branches: known.unwrap_or_default(),
            has_learnt: false,
        };
        let tips = history.branches().iter().map(|&(_, tip)| tip);
        let heads: BTreeSet<Oid> = tips.chain(waiting.iter().copied()).collect();
        for head in heads {
            let mut held = self.branch_up_to(head, &shipped, since);
            held.retain(|id| waiting.contains(id) && !squashes.contains_key(id));
            if !held.is_empty()
                && let Some(squash) = finder.squash_of(head)
            {
                squashes.extend(held.into_iter().map(|id| (id, squash)));
            }
        }
        if finder.has_learnt {
            cache.write(&finder.branches);
        }
        Ok(squashes)
    }

    /// `head` and its ancestors, as far back as the default branch or the time `since`, or none if
    /// they are too many.
    fn branch_up_to(&self, head: Oid, shipped: &HashSet<Oid>, since: i64) -> HashSet<Oid> {
        let mut own = HashSet::default();
        let mut open = vec![head];
        while let Some(id) = open.pop() {
            if !shipped.contains(&id)
                && let Some(commit) = self.node(id).filter(|commit| commit.seconds >= since)
                && own.insert(id)
            {
                open.extend(commit.parents());
            }
            if own.len() > MAX_SQUASHED {
                return HashSet::default();
            }
        }
        own
    }
}

struct Finder<'a> {
    repo: &'a Repo,
    trunk: Trunk<'a>,
    /// The commits of the default branch that may be squashes, oldest first.
    by_paths: HashMap<Vec<PathKey>, Vec<&'a Node>>,
    branches: Branches,
    has_learnt: bool,
}

impl Finder<'_> {
    fn squash_of(&mut self, head: Oid) -> Option<Oid> {
        let head = self.repo.node(head)?;
        let trees = [self.trunk.fork_of(&head)?.tree, head.tree];
        let [old, new] = trees.map(Oid::from);
        let objects = self.repo.raw();
        let combined = match self.branches.entry(trees) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => {
                self.has_learnt = true;
                unknown.insert(Combined {
                    paths: PathKey::all(diff::paths(objects, Some(old), new)?.iter()),
                    patch_id: None,
                })
            }
        };
        let alike = self.by_paths.get(&combined.paths)?.iter();
        let mut later = alike.filter(|commit| commit.seconds >= head.author_seconds);
        later.clone().next()?;
        if combined.patch_id.is_none() {
            combined.patch_id =
                Some(diff::between(objects, &Compared::default(), Some(old), new)?.patch_id?);
            self.has_learnt = true;
        }
        let squash = later.find(|commit| self.repo.keys_of(commit).patch_id == combined.patch_id);
        squash.map(|commit| commit.id())
    }
}

/// The commits of the default branch, as far back as they have been needed. Asking libgit2 for
/// each branch's merge base would walk the history anew each time.
struct Trunk<'a> {
    repo: &'a Repo,
    tip: Oid,
    seen: HashSet<Oid>,
    /// Those whose parents are yet to be seen, with their times.
    open: BinaryHeap<(i64, Oid)>,
}

impl<'a> Trunk<'a> {
    fn new(repo: &'a Repo, tip: Oid) -> Self {
        Self {
            repo,
            tip,
            seen: HashSet::from_iter([tip]),
            open: BinaryHeap::from([(i64::MAX, tip)]),
        }
    }

    fn holds(&mut self, commit: &Node) -> bool {
        let oldest = commit.seconds.saturating_sub(SKEW_SECONDS);
        while let Some(&(_, id)) = self.open.peek().filter(|(time, _)| *time >= oldest) {
            self.open.pop();
            for parent in self.repo.node(id).iter().flat_map(|it| it.parents()) {
                if self.seen.insert(parent) {
                    let found = self.repo.node(parent);
                    self.open.extend(found.map(|it| (it.seconds, parent)));
                }
            }
        }
        self.seen.contains(&commit.id())
    }

    /// The commit where a branch last left the default branch, or merged it.
    fn fork_of(&mut self, head: &Node) -> Option<Rc<Node>> {
        let mut own = HashSet::default();
        let mut forks = BTreeSet::new();
        let mut open = vec![head.id()];
        while own.len() <= MAX_SQUASHED
            && let Some(id) = open.pop()
        {
            let commit = self.repo.node(id)?;
            if self.holds(&commit) {
                forks.insert((commit.seconds, id));
            } else if own.insert(id) {
                open.extend(commit.parents());
            }
        }
        let newest = forks.pop_last();
        let is_tied = (newest.zip(forks.last())).is_some_and(|(one, next)| one.0 == next.0);
        match is_tied || own.len() > MAX_SQUASHED {
            true => (self.repo).node(self.repo.raw().merge_base(self.tip, head.id()).ok()?),
            false => self.repo.node(newest?.1),
        }
    }
}
