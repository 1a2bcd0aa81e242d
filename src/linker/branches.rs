//! Which commits lie on the branches, and in the pull requests, that sessions name.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use foldhash::HashSet;
use git2::Oid;
use jiff::Timestamp;

use super::changes::Change;
use super::footprint::Footprint;
use super::waits::{CLOCK_SKEW, HORIZON};
use crate::cache;
use crate::git::History;

pub struct Branches {
    by_name: BTreeMap<String, Held>,
    by_pull: BTreeMap<u64, Held>,
}

struct Held {
    /// The changes that could be the work of a session that names it.
    changes: Vec<usize>,
    /// `None` if there is no such branch.
    commits: Option<HashSet<Oid>>,
}

impl Held {
    fn holds(&self, change: &Change) -> Option<bool> {
        let commits = self.commits.as_ref()?;
        Some(change.copies.iter().any(|it| commits.contains(&it.id)))
    }
}

impl Branches {
    pub fn new(history: &History, changes: &[Change], sessions: &[&Footprint]) -> Self {
        let held = |period: RangeInclusive<Timestamp>, find: &dyn Fn(Timestamp) -> _| {
            let is_within = |&index: &usize| {
                let change: &Change = &changes[index];
                period.start().duration_since(change.newest().committed) <= CLOCK_SKEW
                    && change.authored().duration_since(*period.end()) <= HORIZON
            };
            let within = Vec::from_iter((0..changes.len()).filter(is_within));
            let first = within.iter().map(|&it| changes[it].copies[0].committed);
            Held {
                commits: find(first.fold(*period.start(), Timestamp::min)),
                changes: within,
            }
        };
        let branch = |(name, period): (&String, _)| {
            let find = |since| history.on_branch(name, since);
            (name.clone(), held(period, &find))
        };
        let pull = |(&number, period): (&u64, _)| {
            let find = |since| Some(history.in_pull_request(number, since));
            (number, held(period, &find))
        };
        Self {
            by_name: periods(sessions, |it| &it.branches).map(branch).collect(),
            by_pull: periods(sessions, |it| &it.pulls).map(pull).collect(),
        }
    }

    /// `None` if there is no such branch.
    pub fn is_on(&self, branch: &str, change: &Change) -> Option<bool> {
        self.by_name.get(branch)?.holds(change)
    }

    pub fn is_in_pull(&self, number: u64, change: &Change) -> bool {
        self.by_pull.get(&number).and_then(|it| it.holds(change)) == Some(true)
    }

    /// For each change, a hash of all that sessions could ask about it here.
    pub fn hashes(&self, changes: &[Change]) -> Vec<u64> {
        let named = self.by_name.iter().map(|(name, it)| (cache::key(name), it));
        let pulls = self.by_pull.iter().map(|(&number, it)| (number, it));
        let mut hashes = vec![0u64; changes.len()];
        for (label, held) in named.chain(pulls) {
            let answers = [0, 1, 2].map(|answer| cache::key((label, answer)));
            for &index in &held.changes {
                let answer = held.holds(&changes[index]).map_or(2, usize::from);
                hashes[index] = hashes[index].wrapping_add(answers[answer]);
            }
        }
        hashes
    }
}

/// Each name, with the time from the start of its first session to the end of its last.
fn periods<'a, Name: Ord + 'a, Names: IntoIterator<Item = &'a Name>>(
    sessions: &[&'a Footprint],
    names: impl Fn(&'a Footprint) -> Names,
) -> impl Iterator<Item = (&'a Name, RangeInclusive<Timestamp>)> {
    let mut periods = BTreeMap::new();
    for session in sessions {
        for name in names(session) {
            let period = periods.entry(name).or_insert(session.start..=session.end);
            *period = session.start.min(*period.start())..=session.end.max(*period.end());
        }
    }
    periods.into_iter()
}
