//! Chooses the work that a range or a branch is compared with.
//!
//! No basis grows with the number of commits, so splitting work into many cannot make it look cheap.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashSet};

use jiff::civil::Date;

use super::{
    Basis, CommitCost, Comparison, Period, Query, Range, Report, SettledLinks, load, related,
};
use crate::analysis::{SessionKey, Usual, Work};
use crate::ledger::State;

/// A large team's sessions are attributed this many at a time, to save memory.
const SESSIONS_AT_ONCE: usize = 4000;

/// The team's committed work of the 30 days up to the scope's end, or up to the newest session.
pub struct Peers<'a> {
    query: &'a Query<'a>,
    state: &'a State,
    settled: &'a SettledLinks<'a>,
    /// They are gathered for the first comparison.
    recent: OnceCell<Recent<'a>>,
}

#[derive(Default)]
struct Recent<'a> {
    commits: Vec<Piece<'a>>,
    branches: Vec<Piece<'a>>,
    sessions: Vec<Piece<'a>>,
}

#[derive(Default)]
struct Piece<'a> {
    sessions: Vec<&'a SessionKey>,
    work: Work,
}

impl<'a> Piece<'a> {
    fn add(&mut self, session: &'a SessionKey, work: &Work) {
        if self.sessions.last() != Some(&session) {
            self.sessions.push(session);
        }
        self.work += work;
    }
}

impl Query<'_> {
    /// Compares `work` as if it were all the work of the range that `report` covers.
    pub fn compare_with_usual(&self, report: &Report, work: &Work) -> Option<Comparison> {
        let settled = SettledLinks::new(&self.state, &self.fallback);
        let peers = Peers::new(self, &self.state, &settled);
        peers.compare_range(self.scope.range.as_ref()?, &report.commits, work)
    }
}

/// Tells the sessions behind the work that is compared.
type IsOwn<'a> = &'a dyn Fn(&SessionKey) -> bool;

impl<'a> Peers<'a> {
    pub fn new(query: &'a Query<'a>, state: &'a State, settled: &'a SettledLinks<'a>) -> Self {
        Self {
            query,
            state,
            settled,
            recent: OnceCell::new(),
        }
    }

    /// A lone commit goes beside the usual commit, and other ranges beside the usual pull request.
    pub fn compare_range(
        &self,
        range: &Range,
        commits: &[CommitCost],
        work: &Work,
    ) -> Option<Comparison> {
        // A whole history is like no pull request.
        if range.note.is_some() {
            return None;
        }
        let commits = Vec::from_iter(commits);
        if range.base.is_none() && range.pull.is_none() && range.commits.len() == 1 {
            let own = sessions_of(&commits);
            let is_own = |key: &SessionKey| own.contains(key);
            return compare(Basis::Commits, &self.recent().commits, &is_own, work);
        }
        (self.compare_with_pulls(range, work)).or_else(|| self.compare_branch(&commits, work))
    }

    /// Where too few branches are recorded, the usual is that of as many sessions.
    pub fn compare_branch(&self, commits: &[&CommitCost], work: &Work) -> Option<Comparison> {
        let own = sessions_of(commits);
        self.compare_sessions(own.len(), &|key| own.contains(key), work)
    }

    /// The same for the work of `count` sessions.
    pub fn compare_sessions(&self, count: usize, is_own: IsOwn, work: &Work) -> Option<Comparison> {
        let recent = work.is_priced().then(|| self.recent())?;
        compare(Basis::Branches, &recent.branches, is_own, work)
            .or_else(|| compare(Basis::Sessions(count), &recent.sessions, is_own, work))
    }

    fn compare_with_pulls(&self, range: &Range, work: &Work) -> Option<Comparison> {
        let as_of = self.query.scope.as_of();
        let recent = load::recent_days(self.state, as_of).filter(|_| work.is_priced())?;
        let days =
            load::merged_since(self.state, *recent.start(), as_of)..=as_of.unwrap_or(Date::MAX);
        let own: HashSet<&String> = range.commits.iter().map(|it| &it.keys.sha).collect();
        let pulls: Vec<&Work> = (self.state.merged.values())
            .filter(|merged| days.contains(&merged.day) && merged.work.is_priced())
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

    fn recent(&self) -> &Recent<'a> {
        self.recent.get_or_init(|| self.gather())
    }

    fn gather(&self) -> Recent<'a> {
        let until = self.query.scope.as_of();
        let Some(days) = load::recent_days(self.state, until) else {
            return Recent::default();
        };
        let period = Period {
            since: Some(*days.start()),
            until: Some(*days.end()),
        };
        let parts = Vec::from_iter(
            self.state
                .sessions
                .values()
                .filter_map(|it| period.clip(it)),
        );
        let parts = Vec::from_iter(parts.iter().map(AsRef::as_ref));
        let shared = self.query.shared_branches();
        let mut commits = Vec::new();
        let mut branches: BTreeMap<&String, Piece> = BTreeMap::new();
        let mut sessions = Vec::with_capacity(parts.len());
        let is_lone_commit = |range: &Range| range.commits.len() == 1;
        let needs_commits = self.query.scope.range.as_ref().is_some_and(is_lone_commit);
        // Only a commit's piece needs all its sessions at once.
        let at_once = match needs_commits {
            true => usize::MAX,
            false => SESSIONS_AT_ONCE,
        };
        for parts in parts.chunks(at_once) {
            let mut by_session: BTreeMap<&SessionKey, Piece> = BTreeMap::new();
            for change in self.settled.attribute_figures(parts).changes {
                let mut commit = Piece::default();
                for share in &change.shares {
                    let link = self.settled.weights[share.link].link;
                    commit.add(&link.session, &share.work);
                    let session = by_session.entry(&link.session).or_default();
                    session.add(&link.session, &share.work);
                    let branch = related::branch_of(self.state, link);
                    if let Some(branch) = branch.filter(|branch| !shared.contains(branch)) {
                        let branch = branches.entry(branch).or_default();
                        branch.add(&link.session, &share.work);
                    }
                }
                commits.extend(needs_commits.then_some(commit));
            }
            sessions.extend(by_session.into_values());
        }
        Recent {
            commits,
            branches: branches.into_values().collect(),
            sessions,
        }
    }
}

/// The usual is learnt from the pieces that other sessions made.
fn compare(basis: Basis, pieces: &[Piece], is_own: IsOwn, work: &Work) -> Option<Comparison> {
    let others: Vec<&Work> = (pieces.iter())
        .filter(|piece| piece.work.is_priced() && !piece.sessions.iter().any(|it| is_own(it)))
        .map(|piece| &piece.work)
        .collect();
    let count = match basis {
        Basis::Sessions(count) => count,
        _ => 1,
    };
    let usual = Usual::of_several(others.iter().copied(), count).filter(|_| work.is_priced())?;
    Some(Comparison::new(basis, others.len(), work, &usual))
}

fn sessions_of<'a>(commits: &[&'a CommitCost]) -> HashSet<&'a SessionKey> {
    let shares = commits.iter().flat_map(|commit| &commit.shares);
    shares.map(|share| &share.link.session).collect()
}
