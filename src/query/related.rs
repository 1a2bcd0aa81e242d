//! Finds the sessions that ran on some commits' branch and made none of them, such as planning and
//! review.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use jiff::civil::Date;

use super::scope::near;
use super::{CommitCost, Query, Range, Report, SettledLinks};
use crate::analysis::{Segment, SessionKey, Snapshot, Work, branch_key};
use crate::ledger::State;
use crate::link::Link;
use crate::usage::{Usd, day_of};

/// The work that led to no commit, by the key of its branch.
pub struct Uncommitted<'a> {
    state: &'a State,
    /// No pull request owns these branches.
    shared: [String; 2],
    by_branch: HashMap<&'a str, Vec<(&'a SessionKey, &'a Segment)>>,
}

impl<'a> Uncommitted<'a> {
    fn new(query: &Query, state: &'a State) -> Self {
        Self {
            state,
            shared: query.shared_branches(),
            by_branch: HashMap::new(),
        }
    }

    pub fn in_report(query: &'a Query, report: &Report) -> Self {
        let mut found = Self::new(query, &query.state);
        for cost in &report.sessions {
            if let Some(session) = query.state.sessions.get(&cost.key.to_string()) {
                found.add(query, session, &cost.uncommitted);
            }
        }
        found
    }

    /// `rest` is the session's unattributed work, which is always its last in the period.
    fn add(&mut self, query: &Query, session: &'a Snapshot, rest: &Work) {
        let mut left = rest.usd();
        let in_period = |segment: &&Segment| query.scope.period.holds(day_of(segment.end));
        for segment in session.segments.iter().rev().filter(in_period) {
            if left <= Usd::ZERO {
                break;
            }
            left = left - segment.work.usd();
            if let Some(branch) = &segment.branch {
                self.by_branch
                    .entry(branch)
                    .or_default()
                    .push((&session.session, segment));
            }
        }
    }

    /// The cost of other sessions on the branches of `commits`.
    pub fn beside(&self, commits: &[&CommitCost]) -> Usd {
        let days = near(commits.iter().map(|commit| day_of(commit.authored)));
        self.total(&self.branches(commits, None), commits, days)
    }

    fn branches(&self, commits: &[&CommitCost], named: Option<&String>) -> HashSet<String> {
        let shares = commits.iter().flat_map(|commit| &commit.shares);
        let worked_on = shares.filter_map(|share| branch_of(self.state, &share.link).cloned());
        let names = commits
            .iter()
            .flat_map(|commit| &commit.branch)
            .chain(named);
        let keys = names.map(|name| branch_key(name)).chain(worked_on);
        keys.filter(|key| !self.shared.contains(key)).collect()
    }

    fn total(
        &self,
        branches: &HashSet<String>,
        commits: &[&CommitCost],
        days: Option<RangeInclusive<Date>>,
    ) -> Usd {
        let shares = commits.iter().flat_map(|commit| &commit.shares);
        let own: HashSet<_> = shares.map(|share| &share.link.session).collect();
        let is_near = |segment: &Segment| {
            days.as_ref()
                .is_some_and(|it| it.contains(&day_of(segment.end)))
        };
        (branches.iter())
            .filter_map(|branch| self.by_branch.get(branch.as_str()))
            .flatten()
            .filter(|(session, segment)| !own.contains(session) && is_near(segment))
            .map(|(_, segment)| segment.work.usd())
            .sum()
    }
}

/// The cost of the sessions on the range's branches that made none of its commits.
pub fn of_range(
    query: &Query,
    state: &State,
    settled: &SettledLinks,
    range: &Range,
    commits: &[CommitCost],
) -> Usd {
    let mut found = Uncommitted::new(query, state);
    let commits = Vec::from_iter(commits);
    let branches = found.branches(&commits, range.branch.as_ref());
    let ran_there = |session: &&Snapshot| {
        let mut keys = session.segments.iter().flat_map(|segment| &segment.branch);
        keys.any(|key| branches.contains(key))
    };
    let sessions = Vec::from_iter(state.sessions.values().filter(ran_there));
    let rests = settled.attribute(&sessions).unattributed;
    for session in sessions {
        if let Some(rest) = rests.get(&session.session) {
            found.add(query, session, rest);
        }
    }
    found.total(&branches, &commits, near(range.days()))
}

/// The key of the branch that a session was on when its work went into the link's commit.
pub fn branch_of<'a>(state: &'a State, link: &Link) -> Option<&'a String> {
    let session = state.sessions.get(&link.session.to_string())?;
    let last = session.segments.iter().rfind(|it| it.end <= link.cut)?;
    last.branch.as_ref()
}

impl Query<'_> {
    /// The keys of the default branch and of a detached head.
    pub(super) fn shared_branches(&self) -> [String; 2] {
        let default = self.repo.default_branch().map(|(name, _)| name);
        [default.as_deref().unwrap_or("main"), "HEAD"].map(branch_key)
    }
}
