//! What a report covers: some commits or all work, in some days or all.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::RangeInclusive;

use git2::Oid;
use jiff::ToSpan;
use jiff::civil::Date;

use super::Grouping;
use crate::analysis::{Snapshot, Work};
use crate::error::Result;
use crate::git::{Commit, Repo};
use crate::ledger::{Merged, State};
use crate::link::{ACCEPTED_FROM, CommitKeys};
use crate::usage::{AgentId, day_of};

/// The default covers everything.
#[derive(Debug, Clone, Default)]
pub struct Scope {
    pub range: Option<Range>,
    pub period: Period,
    pub agent: Option<AgentId>,
    /// The ways to split the total into rows.
    pub by: Vec<Grouping>,
}

#[derive(Debug, Clone)]
pub struct Range {
    /// As the user wrote it, such as `main..HEAD`.
    pub name: String,
    /// The pull request that these commits make up. It is left out of "the usual PR".
    pub pull: Option<u64>,
    /// What they would be merged into, if the range says.
    pub base: Option<Oid>,
    /// The newest of them, which may be a merge.
    pub tip: Option<Oid>,
    /// The newest commit under them that another pull request has merged as a copy.
    pub stacked_on: Option<Oid>,
    /// The branch that they were made on, if the range says.
    pub branch: Option<String>,
    /// The day on which they were merged, if the range says.
    pub landed: Option<Date>,
    /// What the name was taken to mean, where a reader could expect something else.
    pub note: Option<String>,
    /// Newest first, without merges.
    pub commits: Vec<Commit>,
}

/// UTC days, both ends included.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Period {
    pub since: Option<Date>,
    pub until: Option<Date>,
}

impl Scope {
    /// The commits that `git log SPEC` lists.
    pub fn range(repo: &Repo, spec: &str) -> Result<Self> {
        let scope = Self::commits(repo, spec, &repo.range(spec)?, None)?;
        let tip = spec.rsplit_once("..").map(|(_, tip)| tip);
        let branch = tip.and_then(|tip| repo.branch_named(tip));
        Ok(scope.onto(repo.base_of(spec), branch))
    }

    /// The last day whose work may shape "the usual", so that old figures hold still.
    pub fn as_of(&self) -> Option<Date> {
        let landed = self.range.as_ref().and_then(|range| range.landed);
        self.period.until.into_iter().chain(landed).min()
    }

    pub fn period(period: Period) -> Self {
        Self {
            period,
            ..Self::default()
        }
    }

    #[must_use]
    pub fn onto(self, base: Option<Oid>, branch: Option<String>) -> Self {
        let range = self.range.map(|range| Range {
            base,
            branch,
            ..range
        });
        Self { range, ..self }
    }

    pub fn commits(repo: &Repo, name: &str, ids: &[Oid], pull: Option<u64>) -> Result<Self> {
        let commits = repo.describe_all(ids)?;
        let range = Range {
            name: name.to_owned(),
            pull,
            base: None,
            tip: ids.first().copied(),
            stacked_on: None,
            branch: None,
            landed: None,
            note: None,
            commits,
        };
        Ok(Self {
            range: Some(range),
            ..Self::default()
        })
    }
}

/// Branch names are used again, so only work this near to a branch's commits is related to them.
const NEAR_DAYS: i64 = 14;

/// The days on which work may be related to commits of these days.
pub(super) fn near(days: impl Iterator<Item = Date> + Clone) -> Option<RangeInclusive<Date>> {
    let first = days.clone().min()?.saturating_sub(NEAR_DAYS.days());
    Some(first..=days.max()?.saturating_add(NEAR_DAYS.days()))
}

impl Range {
    /// The author day of each commit.
    pub fn days(&self) -> impl Iterator<Item = Date> + Clone {
        self.commits
            .iter()
            .map(|commit| day_of(commit.keys.authored))
    }

    /// The two commits between which its whole change lies. A whole history has none.
    pub fn ends(&self, repo: &Repo) -> Option<[Oid; 2]> {
        let tip = self.tip.filter(|_| self.note.is_none())?;
        let git = repo.raw();
        let fork = self.base.and_then(|base| git.merge_base(base, tip).ok());
        let start = match (fork.filter(|&fork| fork != tip), self.stacked_on) {
            (Some(fork), Some(under)) if git.graph_descendant_of(under, fork) == Ok(true) => under,
            (Some(fork), _) => fork,
            (None, _) => git
                .find_commit(self.commits.last()?.id)
                .ok()?
                .parent_id(0)
                .ok()?,
        };
        Some([start, tip])
    }

    /// Drops the merges that no session resolved, and the commits that another pull request has
    /// brought to the base already. After a squash or a rebase, git still lists those for a branch
    /// that was built on them.
    pub(super) fn drop_merged(&mut self, repo: &Repo, state: &State) {
        let accepted = state.links.values().filter(|link| link.p >= ACCEPTED_FROM);
        let linked: HashSet<&String> = accepted.map(|link| &link.commit.sha).collect();
        (self.commits).retain(|commit| !commit.is_merge || linked.contains(&commit.keys.sha));
        let Some(base) = self.base else { return };
        let keys = || self.commits.iter().map(|commit| &commit.keys);
        let ids: HashSet<_> = keys().map(|keys| &keys.sha).collect();
        let changes: HashSet<_> = keys().map(change).collect();
        let is_in_base = |sha: &String| {
            Oid::from_str(sha)
                .is_ok_and(|id| id == base || repo.raw().graph_descendant_of(base, id) == Ok(true))
        };
        let is_beneath = |merged: &&Merged| {
            Some(merged.pull) != self.pull
                && merged
                    .commits
                    .iter()
                    .any(|keys| changes.contains(&change(keys)))
                && !merged.landed.iter().any(|sha| ids.contains(sha))
                && merged.landed.first().is_some_and(is_in_base)
        };
        let beneath = state.merged.values().filter(is_beneath);
        let paid: HashSet<_> = beneath
            .flat_map(|merged| &merged.commits)
            .map(change)
            .collect();
        // With nothing else in it, the range is that pull request itself, or lands it again.
        if !changes.is_subset(&paid) {
            let is_paid = |commit: &Commit| paid.contains(&change(&commit.keys));
            self.stacked_on = self.commits.iter().find(|it| is_paid(it)).map(|it| it.id);
            self.commits.retain(|commit| !is_paid(commit));
        }
    }
}

/// Identifies a commit together with its rebased copies.
fn change(keys: &CommitKeys) -> (&str, &str) {
    (
        &keys.author_key,
        keys.patch_id.as_ref().unwrap_or(&keys.sha),
    )
}

impl Period {
    pub fn holds(&self, day: Date) -> bool {
        self.since.is_none_or(|since| since <= day) && self.until.is_none_or(|until| day <= until)
    }

    pub fn overlaps(&self, session: &Snapshot) -> bool {
        session
            .segments
            .iter()
            .any(|segment| self.holds(day_of(segment.end)))
    }

    /// The part of a session that lies in it. Other segments are emptied, not removed, so that
    /// the rest go to the same commits as in any other view.
    pub fn clip<'a>(&self, session: &'a Snapshot) -> Option<Cow<'a, Snapshot>> {
        let mut part = self.overlaps(session).then_some(Cow::Borrowed(session))?;
        for (index, segment) in session.segments.iter().enumerate() {
            if !self.holds(day_of(segment.end)) {
                part.to_mut().segments[index].work = Work::default();
            }
        }
        Some(part)
    }

    /// The session as it stood at the end of the period, if it had begun by then.
    pub fn cut_off<'a>(&self, session: &'a Snapshot) -> Option<Cow<'a, Snapshot>> {
        let Some(until) = self.until.filter(|&until| until < session.last_day()) else {
            return Some(Cow::Borrowed(session));
        };
        let mut part = session.clone();
        part.segments.retain(|segment| day_of(segment.end) <= until);
        part.end = part.segments.last()?.end;
        Some(Cow::Owned(part))
    }

    pub fn is_open(&self) -> bool {
        *self == Self::default()
    }
}
