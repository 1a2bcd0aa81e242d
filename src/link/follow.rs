//! Follows a change through amend, rebase, cherry-pick and squash, from ledger rows alone.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashMapExt};
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use super::{CommitKeys, Link, Rewrite};
use crate::usage::day_of;

/// What the ledger knows of a commit.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Match {
    None,
    /// Its keys fit several changes, or several commits fit one change. That is no link.
    Ambiguous,
    /// Indexes into `Attribution::changes`: several after a squash.
    Found {
        changes: Vec<usize>,
        by: MatchedBy,
    },
}

/// The key that recognised a commit, surest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum MatchedBy {
    Id,
    Rewrite,
    PatchId,
    AuthorKey,
}

/// Rewrite rows as a graph. Anyone can write them, so it may have cycles.
#[derive(Debug, Clone, Default, PartialEq, Hash)]
pub(super) struct Lineage {
    made_from: BTreeMap<String, BTreeSet<String>>,
}

impl Lineage {
    pub fn new(rewrites: &[&Rewrite]) -> Self {
        let mut made_from: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for Rewrite { old, new, .. } in rewrites {
            made_from
                .entry(new.clone())
                .or_default()
                .insert(old.clone());
        }
        Self { made_from }
    }

    /// Every other commit that went into this one.
    fn sources<'a>(&'a self, sha: &'a str) -> BTreeSet<&'a str> {
        let mut found = BTreeSet::new();
        let mut open = vec![sha];
        while let Some(new) = open.pop() {
            let olds = self.made_from.get(new).into_iter().flatten();
            open.extend(
                olds.map(String::as_str)
                    .filter(|&old| old != sha && found.insert(old)),
            );
        }
        found
    }

    /// Sorts the commits of `links`, which has one for each, into copies of one change, each
    /// newest first. Commits that were squashed together stay apart, so that each keeps its own
    /// cost.
    pub fn copies<'a>(&self, links: &[&'a Link]) -> Vec<Vec<&'a CommitKeys>> {
        let all: Vec<&CommitKeys> = links.iter().map(|link| &link.commit).collect();
        let position: HashMap<&str, usize> = all
            .iter()
            .map(|commit| commit.sha.as_str())
            .zip(0..)
            .collect();
        let size = |index: usize| links[index].added.saturating_add(links[index].deleted);
        let mut groups = Groups::new(all.len());
        let mut twins = HashMap::new();
        for (index, commit) in all.iter().enumerate() {
            if commit.patch_id.is_some() {
                let first = twins.entry((&commit.author_key, &commit.patch_id));
                groups.join(index, *first.or_insert(index));
            }
            let sources = self.sources(&commit.sha);
            let linked = sources.iter().filter_map(|sha| position.get(sha).copied());
            let linked: Vec<usize> = linked.collect();
            for &source in &linked {
                let old = all[source];
                // A far larger commit is a squash of its one known source with other work, not a copy.
                if (linked.len() == 1 && size(index) / 2 <= size(source))
                    || old.author_key == commit.author_key
                    || (old.patch_id.is_some() && old.patch_id == commit.patch_id)
                {
                    groups.join(index, source);
                }
            }
        }
        let newest_first = |members: Vec<usize>| {
            let mut copies: Vec<&CommitKeys> = members.into_iter().map(|i| all[i]).collect();
            copies.sort_by_cached_key(|c| Reverse((self.sources(&c.sha).len(), c.authored)));
            copies
        };
        groups.into_lists().into_iter().map(newest_first).collect()
    }
}

/// Disjoint sets of the numbers below some count.
pub struct Groups(Vec<usize>);

impl Groups {
    pub fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    pub fn join(&mut self, one: usize, other: usize) {
        let one = self.root(one);
        let other = self.root(other);
        self.0[one.max(other)] = one.min(other);
    }

    /// Each set in rising order, and the sets by their least member.
    pub fn into_lists(mut self) -> Vec<Vec<usize>> {
        let mut lists: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for member in 0..self.0.len() {
            lists.entry(self.root(member)).or_default().push(member);
        }
        lists.into_values().collect()
    }

    fn root(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }
}

/// Changes, looked up by each of their keys.
pub(super) struct Finder<'a> {
    lineage: &'a Lineage,
    changes: Vec<&'a [CommitKeys]>,
    by_id: HashMap<&'a str, usize>,
    by_patch: HashMap<(&'a str, Date), Vec<usize>>,
    by_author: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Finder<'a> {
    pub fn new(lineage: &'a Lineage, changes: Vec<&'a [CommitKeys]>) -> Self {
        let mut by_id = HashMap::new();
        let mut by_patch: HashMap<_, Vec<usize>> = HashMap::new();
        let mut by_author: HashMap<_, Vec<usize>> = HashMap::new();
        for (change, &copies) in changes.iter().enumerate() {
            for copy in copies {
                by_id.insert(copy.sha.as_str(), change);
                let author = copy.author_key.as_str();
                by_author.entry(author).or_default().push(change);
                if let Some(patch) = copy.patch_id.as_deref() {
                    let key = (patch, day_of(copy.authored));
                    by_patch.entry(key).or_default().push(change);
                }
            }
        }
        Self {
            lineage,
            changes,
            by_id,
            by_patch,
            by_author,
        }
    }

    pub fn find(&self, commits: &[CommitKeys]) -> Vec<Match> {
        let alone: Vec<Match> = commits.iter().map(|c| self.find_alone(c)).collect();
        let mut claims: HashMap<usize, Vec<(&CommitKeys, MatchedBy)>> = HashMap::new();
        for (commit, found) in commits.iter().zip(&alone) {
            if let Match::Found { changes, by } = found {
                for &change in changes {
                    claims.entry(change).or_default().push((commit, *by));
                }
            }
        }
        let settle = |(commit, found): (&CommitKeys, Match)| match found {
            Match::Found { changes, by } if by > MatchedBy::Rewrite => {
                // One key may collide, so it counts only if no different commit fits as well.
                let competitors = changes.iter().flat_map(|change| &claims[change]);
                let competitors = competitors.filter(|(competitor, _)| {
                    (&competitor.author_key, &competitor.patch_id)
                        != (&commit.author_key, &commit.patch_id)
                });
                match competitors.map(|&(_, by)| by).min() {
                    Some(competitor) if competitor < by => Match::None,
                    Some(competitor) if competitor == by && !self.fits_both_keys(commit) => {
                        Match::Ambiguous
                    }
                    _ => self.with_sources(changes, by),
                }
            }
            Match::Found { changes, by } => self.with_sources(changes, by),
            other => other,
        };
        commits.iter().zip(alone).map(settle).collect()
    }

    fn find_alone(&self, commit: &CommitKeys) -> Match {
        let found = |changes, by| Match::Found { changes, by };
        if let Some(&change) = self.by_id.get(commit.sha.as_str()) {
            return found(vec![change], MatchedBy::Id);
        }
        let sources = self.changes_behind(&commit.sha);
        if !sources.is_empty() {
            return found(sources, MatchedBy::Rewrite);
        }
        let (patch, author) = self.by_keys(commit);
        let both = &patch & &author;
        let (fitting, by) = match (both.is_empty(), patch.is_empty()) {
            (false, _) => (both, MatchedBy::PatchId),
            (true, false) => (patch, MatchedBy::PatchId),
            (true, true) => (author, MatchedBy::AuthorKey),
        };
        match fitting.len() {
            0 => Match::None,
            1 => found(Vec::from_iter(fitting), by),
            _ => Match::Ambiguous,
        }
    }

    /// The changes with this commit's patch id on its day, and those with its author key.
    fn by_keys(&self, commit: &CommitKeys) -> (BTreeSet<usize>, BTreeSet<usize>) {
        let patch = commit.patch_id.as_deref();
        let patch = patch.and_then(|id| self.by_patch.get(&(id, day_of(commit.authored))));
        let author = self.by_author.get(commit.author_key.as_str());
        let set = |changes: Option<&Vec<usize>>| changes.into_iter().flatten().copied().collect();
        (set(patch), set(author))
    }

    fn fits_both_keys(&self, commit: &CommitKeys) -> bool {
        let (patch, author) = self.by_keys(commit);
        !patch.is_disjoint(&author)
    }

    fn changes_behind(&self, sha: &str) -> Vec<usize> {
        let sources = self.lineage.sources(sha).into_iter();
        sources
            .filter_map(|source| self.by_id.get(source).copied())
            .collect()
    }

    /// Adds the changes that were squashed into these.
    fn with_sources(&self, changes: Vec<usize>, by: MatchedBy) -> Match {
        let copies = changes.iter().flat_map(|&change| self.changes[change]);
        let mut all: BTreeSet<usize> = copies.flat_map(|c| self.changes_behind(&c.sha)).collect();
        all.extend(changes);
        let changes = Vec::from_iter(all);
        Match::Found { changes, by }
    }
}
