//! What a merged pull request became. A merge on the forge runs no hook, so it is recorded here.

use git2::Oid;

use super::checkout::{Checkout, Commits};
use crate::error::Result;
use crate::git::{Commit, Repo};
use crate::github::{PullRequest, Sha};
use crate::ledger::{Fact, Ledger, Merged};
use crate::link::Rewrite;
use crate::query::Query;
use crate::usage::day_of;

/// The commits that the pull request had when it was merged as `landed`.
pub fn commits(checkout: &Checkout, pull: &PullRequest, landed: &Sha) -> Result<Commits> {
    let head = checkout.obtain(&pull.head.sha)?;
    let landed = checkout.obtain(landed)?;
    if landed == head {
        return checkout.between(&[checkout.named_base(pull)?], head);
    }
    let base = match first_parent_of_merge(&checkout.open()?, landed)? {
        Some(parent) => checkout.obtain(&parent)?,
        None => landed,
    };
    checkout.between(&[base], head)
}

/// What a merge added to the base branch. The default is for a pull request that is not merged.
#[derive(Default)]
pub struct Landing {
    pub commits: Vec<String>,
    /// The merge was on record at this cost before.
    pub was_known: bool,
}

impl Landing {
    /// Adds the rows by which the cost follows the commits, and from which "the usual PR" is
    /// learnt.
    pub fn record(
        checkout: &Checkout,
        pull: &PullRequest,
        commits: &Commits,
        ledger: &Ledger,
        query: &mut Query,
    ) -> Result<Self> {
        let Some((landed, range)) = pull.landed_as().zip(query.scope.range.as_ref()) else {
            return Ok(Self::default());
        };
        let own = &range.commits;
        let tip = checkout.obtain(&landed)?;
        let added = match commits.base == tip {
            true => first_parents(&checkout.open()?, tip, own.len()),
            false => checkout.between(&[commits.base], tip)?.ids,
        };
        let repo = checkout.open()?;
        let last = repo.describe(tip)?;
        let added = repo.describe_all(&added)?;
        let copies = copies(own, added.iter().filter(|commit| !commit.is_merge));
        let whole_change = repo.combined_patch_id(tip, commits.head);
        let pairs = match commits.base == tip && is_squash(&last, &copies, whole_change) {
            true => own.iter().map(|old| (old, &last)).collect(),
            false => copies,
        };

        let mut landed = vec![last.keys.sha.clone()];
        landed.extend(pairs.iter().map(|(_, new)| new.keys.sha.clone()));
        landed.dedup();
        let rewritten = pairs.iter().filter(|(old, new)| old.id != new.id);
        let rewrites =
            Vec::from_iter(rewritten.map(|(old, new)| Rewrite::between(&old.keys, &new.keys)));
        let merged = Merged {
            pull: pull.number,
            day: day_of(pull.merged_at.unwrap_or(last.committed)),
            commits: own.iter().map(|commit| commit.keys.clone()).collect(),
            landed: landed.clone(),
            work: query.work(),
        };

        let state = &mut query.state;
        ledger.load(
            state,
            rewrites
                .iter()
                .map(Fact::partition)
                .chain([merged.partition()]),
        )?;
        for rewrite in rewrites {
            state.add(rewrite);
        }
        let known = state.merged.get(&merged.key());
        let was_known = known.is_some_and(|known| known.work.usd() == merged.work.usd());
        state.add(merged);
        Ok(Self {
            commits: landed,
            was_known,
        })
    }
}

/// Reads the object itself, since a shallow clone hides the parents of its oldest commits.
fn first_parent_of_merge(repo: &Repo, id: Oid) -> Result<Option<Sha>> {
    let commit = repo.raw().find_commit(id)?;
    let header = String::from_utf8_lossy(commit.raw_header_bytes());
    let parents: Vec<&str> = header
        .lines()
        .filter_map(|line| line.strip_prefix("parent "))
        .collect();
    Ok(match parents[..] {
        [first, _, ..] => first.to_owned().try_into().ok(),
        _ => None,
    })
}

/// `tip` and its first parents, at most `count` in all.
pub fn first_parents(repo: &Repo, tip: Oid, count: usize) -> Vec<Oid> {
    let parent = |id: &Oid| repo.raw().find_commit(*id).ok()?.parent_id(0).ok();
    std::iter::successors(Some(tip), parent)
        .take(count)
        .collect()
}

/// Pairs each of `added`, newest first, with its original, up to the first that has none.
fn copies<'a>(
    own: &'a [Commit],
    added: impl Iterator<Item = &'a Commit>,
) -> Vec<(&'a Commit, &'a Commit)> {
    let likenesses: [fn(&Commit, &Commit) -> bool; 3] = [
        |old, new| old.id == new.id,
        |old, new| old.keys.author_key == new.keys.author_key && old.subject == new.subject,
        has_same_patch,
    ];
    let mut unpaired: Vec<&Commit> = own.iter().collect();
    let pair = |new| {
        let position =
            |alike: &fn(&Commit, &Commit) -> bool| unpaired.iter().position(|old| alike(old, new));
        let original = likenesses.iter().find_map(position)?;
        Some((unpaired.remove(original), new))
    };
    added.map_while(pair).collect()
}

/// A squash may keep the author and subject of one commit, so that likeness alone is no rebase.
fn is_squash(last: &Commit, copies: &[(&Commit, &Commit)], whole_change: Option<String>) -> bool {
    match copies {
        [] => true,
        [(old, new)] => !has_same_patch(old, new) || last.keys.patch_id == whole_change,
        _ => false,
    }
}

fn has_same_patch(old: &Commit, new: &Commit) -> bool {
    old.keys.patch_id.is_some() && old.keys.patch_id == new.keys.patch_id
}
