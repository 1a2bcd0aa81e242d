//! Puts attributed changes under the commits that a reader knows them by.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::{CommitCost, Fate, Range, SessionShare, SettledLinks, UnsureLink};
use crate::analysis::Work;
use crate::error::Result;
use crate::git::{Repo, Whereabouts};
use crate::ledger::State;
use crate::link::{Attribution, Change, Match, MatchedBy};

/// The changes that a report covers.
pub struct Placement {
    pub attribution: Attribution,
    /// In a range, for each change: its commit there, and how that was recognised.
    found: Vec<(usize, MatchedBy)>,
    pub ambiguous: Vec<String>,
}

impl Placement {
    /// Keeps the changes that `range` holds, or everything. Two copies of one change count once.
    pub fn of(attribution: Attribution, range: Option<&Range>) -> Self {
        let mut placement = Self {
            attribution,
            found: Vec::new(),
            ambiguous: Vec::new(),
        };
        let Some(range) = range else { return placement };
        let keys: Vec<_> = range
            .commits
            .iter()
            .map(|commit| commit.keys.clone())
            .collect();
        let matches = placement.attribution.find(&keys);
        let mut unplaced: Vec<_> = placement.attribution.changes.drain(..).map(Some).collect();
        placement.attribution.unattributed.clear();
        // Oldest first, so that the original takes the cost and not its cherry-pick.
        for (index, found) in matches.into_iter().enumerate().rev() {
            match found {
                Match::None => {}
                Match::Ambiguous => placement.ambiguous.push(keys[index].sha.clone()),
                Match::Found { changes, by } => {
                    for change in changes
                        .into_iter()
                        .filter_map(|change| unplaced[change].take())
                    {
                        placement.attribution.changes.push(change);
                        placement.found.push((index, by));
                    }
                }
            }
        }
        placement
    }

    pub fn work(&self) -> Work {
        let shares = self.changes().flat_map(|(change, _)| &change.shares);
        shares.map(|share| &share.work).sum()
    }

    fn changes(&self) -> impl Iterator<Item = (&Change, Option<(usize, MatchedBy)>)> {
        let changes = self.attribution.changes.iter().enumerate();
        changes.map(|(index, change)| (change, self.found.get(index).copied()))
    }

    /// One entry for each commit, newest first. A squash puts several changes under one.
    pub fn commits(
        &self,
        repo: &Repo,
        state: &State,
        settled: &SettledLinks,
        range: Option<&Range>,
    ) -> Result<Vec<CommitCost>> {
        let pulls = merged_pulls(state);
        let mut commits: BTreeMap<String, CommitCost> = BTreeMap::new();
        let whereabouts = match range {
            Some(_) => repo.whereabouts(&self.attribution)?,
            None => repo.cached_whereabouts(&self.attribution)?,
        };
        for ((change, found), now) in self.changes().zip(whereabouts) {
            let mut placed = CommitCost::of(change, now, &pulls);
            if let Some((range, (index, by))) = range.zip(found) {
                let in_range = &range.commits[index];
                placed.sha.clone_from(&in_range.keys.sha);
                placed.subject = Some(in_range.subject.clone());
                placed.authored = in_range.keys.authored;
                placed.matched_by = Some(by);
            }
            let commit = commits.entry(placed.sha.clone()).or_insert(placed);
            commit.shares.reserve_exact(change.shares.len());
            for share in &change.shares {
                let weight = &settled.weights[share.link];
                commit.work += &share.work;
                commit.has_unsure_link |= weight.is_unsure();
                commit.shares.push(SessionShare {
                    link: weight.link.clone(),
                    p: share.p,
                    ruled: weight.ruled,
                    work: share.work.clone(),
                });
            }
        }
        let mut commits: Vec<_> = commits.into_values().collect();
        commits.sort_by_key(|commit| std::cmp::Reverse(commit.authored));
        Ok(commits)
    }

    /// The unsure links of a placement that was made with all of them taken as true.
    pub fn unsure_links(&self, settled: &SettledLinks, range: Option<&Range>) -> Vec<UnsureLink> {
        let mut unsure = Vec::new();
        for (change, found) in self.changes() {
            let in_range = range
                .zip(found)
                .map(|(range, (index, _))| &range.commits[index].keys);
            for share in &change.shares {
                let weight = &settled.weights[share.link];
                if weight.is_unsure() {
                    unsure.push(UnsureLink {
                        link: weight.link.clone(),
                        sha: in_range.unwrap_or(&weight.link.commit).sha.clone(),
                        p: weight.p,
                        at_stake: share.work.usd(),
                    });
                }
            }
        }
        unsure.sort_by_key(|link| -link.at_stake);
        unsure
    }
}

impl CommitCost {
    /// The commit that holds a change, as yet with no work. `pulls` are those that CI saw merged.
    pub(super) fn of(change: &Change, now: Whereabouts, pulls: &HashMap<&str, u64>) -> Self {
        let copies = change.commits.iter().map(|keys| &keys.sha);
        let pull = (copies.chain([&now.sha])).find_map(|sha| pulls.get(sha.as_str()).copied());
        Self {
            fate: fate(&now),
            is_abandoned: now.is_abandoned && fate(&now) == Fate::Unmerged,
            sha: now.sha,
            subject: now.subject,
            authored: change
                .commits
                .first()
                .map(|it| it.authored)
                .unwrap_or_default(),
            branch: now.branch,
            pull: pull.or(now.pull),
            pull_title: now.pull_title,
            matched_by: None,
            work: Work::default(),
            has_unsure_link: false,
            shares: Vec::new(),
        }
    }
}

fn fate(now: &Whereabouts) -> Fate {
    match (now.reverted_by.is_some(), now.on_default_branch) {
        (true, _) => Fate::Reverted,
        (false, true) => Fate::Shipped,
        (false, false) => Fate::Unmerged,
    }
}

fn merged_pulls(state: &State) -> HashMap<&str, u64> {
    let merged = state.merged.values();
    let pulls = merged.flat_map(|it| it.shas().map(|sha| (sha.as_str(), it.pull)));
    pulls.collect()
}
