//! Chooses the work that a range or a branch is compared with.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::{Basis, CommitCost, Comparison, Period, Range, SettledLinks, load};
use crate::analysis::{SessionKey, Usual, Work};
use crate::ledger::State;

/// The team's commits of the last 30 days, whichever days a report covers.
pub struct RecentCommits<'a> {
    state: &'a State,
    settled: &'a SettledLinks<'a>,
    /// Each commit's sessions and work, gathered for the first comparison.
    commits: OnceCell<Vec<(Vec<SessionKey>, Work)>>,
}

impl<'a> RecentCommits<'a> {
    pub fn new(state: &'a State, settled: &'a SettledLinks<'a>) -> Self {
        let commits = OnceCell::new();
        Self {
            state,
            settled,
            commits,
        }
    }

    fn gather(&self) -> Vec<(Vec<SessionKey>, Work)> {
        let Self { state, settled, .. } = self;
        let period = Period {
            since: load::recent_days(state).map(|days| *days.start()),
            until: None,
        };
        let sessions = load::recent_sessions(state).into_iter();
        let parts = Vec::from_iter(sessions.filter_map(|session| period.clip(session)));
        let changes = settled
            .attribute(&Vec::from_iter(parts.iter().map(AsRef::as_ref)))
            .changes;
        let commits = changes.into_iter().map(|change| {
            let mut work: Work = change.shares.iter().map(|share| &share.work).sum();
            // Every comparison adds these up again, and has no use for their sources.
            work.sources.clear();
            let sessions = change.shares.into_iter().map(|share| share.session);
            (sessions.collect(), work)
        });
        commits.filter(|(_, work)| Work::is_priced(work)).collect()
    }

    /// Compares with as many usual commits, learnt from those that other sessions made.
    pub fn compare(&self, commits: &[&CommitCost], work: &Work) -> Option<Comparison> {
        if !work.is_priced() {
            return None;
        }
        let shares = commits.iter().flat_map(|commit| &commit.shares);
        let own: HashSet<_> = shares.map(|share| &share.link.session).collect();
        let others: Vec<&Work> = (self.commits.get_or_init(|| self.gather()).iter())
            .filter(|(sessions, _)| !sessions.iter().any(|session| own.contains(session)))
            .map(|(_, work)| work)
            .collect();
        let usual = Usual::of_several(others.iter().copied(), commits.len())?;
        let basis = Basis::Commits(commits.len());
        Some(Comparison::new(basis, others.len(), work, &usual))
    }
}

/// Compares with the usual merged pull request, if enough are recorded.
pub fn compare_with_pulls(state: &State, range: &Range, work: &Work) -> Option<Comparison> {
    let recent = load::recent_days(state).filter(|_| work.is_priced())?;
    let since = load::merged_since(state, *recent.start());
    let commits = range.commits.iter();
    let own: HashSet<&String> = commits.map(|commit| &commit.keys.sha).collect();
    let pulls: Vec<&Work> = (state.merged.values())
        .filter(|merged| merged.day >= since && merged.work.is_priced())
        .filter(|merged| Some(merged.pull) != range.pull)
        .filter(|merged| !merged.commits.iter().any(|keys| own.contains(&keys.sha)))
        .map(|merged| &merged.work)
        .collect();
    let usual = Usual::of(pulls.iter().copied())?;
    Some(Comparison::new(
        Basis::MergedPulls,
        pulls.len(),
        work,
        &usual,
    ))
}
