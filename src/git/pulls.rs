//! Finds pull requests in git alone: in merge commits, squashes and fetched pull refs.

use foldhash::{HashMap, HashSet};
use git2::Oid;
use jiff::Timestamp;

use super::commit::{subject_of, text_of};
use super::history::pull_request_branch;
use super::{History, Repo, message};
use crate::error::Result;

/// GitHub commits its squashes under this address.
const FORGE: &str = "noreply@github.com";

/// The pull requests of a history.
#[derive(Default)]
pub struct Pulls {
    of_commit: HashMap<Oid, u64>,
    by_number: HashMap<u64, Pull>,
}

#[derive(Debug, Clone, Default)]
pub struct Pull {
    /// Its merge commit, or its squash.
    pub landed: Option<Oid>,
    /// The tip of its fetched ref.
    pub head: Option<Oid>,
    pub branch: Option<String>,
    pub title: Option<String>,
}

impl Pulls {
    pub fn of(repo: &Repo, history: &History) -> Self {
        let mut pulls = Self::default();
        let mut seen = HashSet::default();
        let default = repo.default_branch();
        if let Some((_, tip)) = default {
            pulls.trace(history, tip, None, true, &mut seen);
        }
        // A later pull request may be stacked on an earlier one, whose commits are not its own.
        let mut refs = Vec::from_iter(history.branches());
        refs.sort_by_key(|(name, tip)| {
            let number = pull_request_branch(name);
            let moved = history.get(*tip).map(|commit| commit.seconds);
            (number.is_none(), moved, number)
        });
        for (name, tip) in &refs {
            let number = pull_request_branch(name);
            pulls.trace(history, *tip, number, false, &mut seen);
            if let Some(number) = number {
                pulls.by_number.entry(number).or_default().head = Some(*tip);
            }
        }
        let is_own = |name: &str| {
            pull_request_branch(name).is_none() && default.as_ref().is_none_or(|it| it.0 != name)
        };
        let named = refs.iter().filter(|(name, _)| is_own(name));
        let named: HashMap<Oid, &String> = named.map(|(name, tip)| (*tip, name)).collect();
        for pull in pulls
            .by_number
            .values_mut()
            .filter(|it| it.branch.is_none())
        {
            pull.branch = pull
                .head
                .and_then(|head| named.get(&head).copied().cloned());
        }
        pulls
    }

    pub fn get(&self, number: u64) -> Option<&Pull> {
        self.by_number.get(&number)
    }

    /// The first pull request that merged the commit, or else the one whose ref holds it.
    pub fn number_of(&self, commit: Oid) -> Option<u64> {
        self.of_commit.get(&commit).copied()
    }

    /// Walks first parents first, so that a merge gets only the commits that it brought.
    fn trace(
        &mut self,
        history: &History,
        tip: Oid,
        number: Option<u64>,
        is_default: bool,
        seen: &mut HashSet<Oid>,
    ) {
        let mut open = vec![(tip, number)];
        while let Some((id, outer)) = open.pop() {
            let Some(commit) = history.get(id).filter(|_| seen.insert(id)) else {
                continue;
            };
            // Within a branch, `(#12)` is as likely to name an issue.
            let may_land = commit.is_merge()
                || (is_default && outer.is_none())
                || commit.committer.email == FORGE;
            let landed = commit.landed.as_ref().filter(|_| may_land);
            if let Some((number, title)) = landed {
                // The default branch is walked first, so a backport does not replace its original.
                self.by_number.entry(*number).or_insert_with(|| Pull {
                    landed: Some(id),
                    head: None,
                    branch: message::merged_branch(&commit.subject).map(str::to_owned),
                    title: title.clone(),
                });
            }
            let number = landed.map(|(number, _)| *number).or(outer);
            self.of_commit.extend(number.map(|number| (id, number)));
            open.extend(commit.parents().skip(1).map(|side| (side, number)));
            open.extend(commit.first_parent().map(|first| (first, outer)));
        }
    }
}

impl Repo {
    /// The branch that a merge commit names, and its pull request.
    pub fn merge_names(&self, merge: &git2::Commit<'_>) -> (Option<String>, Option<u64>) {
        let branch = message::merged_branch(&subject_of(merge)).map(str::to_owned);
        (branch, message::landed_pull(&text_of(merge)))
    }

    /// The branches that moved or were merged from `since` on, even if they are deleted now.
    pub fn branch_names(&self, since: Timestamp) -> Result<HashSet<String>> {
        let history = self.history(since)?;
        let merges = history.commits().filter(|it| it.is_merge());
        let merged = merges.filter_map(|it| message::merged_branch(&it.subject).map(str::to_owned));
        let present = history.branches().iter().map(|(name, _)| name.clone());
        Ok(merged.chain(present).collect())
    }
}
