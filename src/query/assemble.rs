//! Builds a report from the loaded rows.

use std::collections::{BTreeMap, HashSet};

use jiff::Timestamp;
use jiff::civil::Date;

use super::commits::Placement;
use super::completeness::Recorded;
use super::gaps;
use super::peers::Peers;
use super::questions::{self, Fallback};
use super::trend::Days;
use super::{
    BranchCost, Caveats, CommitCost, ExplainedOutlier, Fate, Query, Range, RangeFacts, Report,
    SessionCost, SettledLinks, Weight, advice, load,
};
use super::{Completeness, Forecast, Repository, plans, related};
use crate::analysis::{self, CommitOutcome, SessionKey, Snapshot, Source, Work};
use crate::error::Result;
use crate::ledger::State;
use crate::link::ACCEPTED_FROM;
use crate::usage::{AgentId, Usd, day_of};

/// Each comparison goes over all recent commits, so only the dearest branches get one.
const COMPARED_BRANCHES: usize = 100;

impl Query<'_> {
    pub fn report(&self) -> Result<Report> {
        self.report_on(&self.state)
    }

    /// The work behind the range's commits. It reads nothing from git, unlike a whole report.
    pub fn work(&self) -> Work {
        let clipped = load::sessions_in(&self.state, &self.scope);
        let sessions = Vec::from_iter(clipped.iter().map(AsRef::as_ref));
        let attribution = SettledLinks::new(&self.state, &self.fallback).attribute(&sessions);
        Placement::of(attribution, self.scope.range.as_ref()).work()
    }

    /// The report from an altered copy of the rows, such as one without some rulings.
    pub fn report_on(&self, state: &State) -> Result<Report> {
        let Self {
            repo,
            scope,
            fallback,
            ..
        } = self;
        let range = scope.range.as_ref();
        let settled = SettledLinks::new(state, fallback);
        let names = self.source_names();
        names.prepare(
            state
                .sessions
                .values()
                .filter(|it| range.is_none() && scope.period.overlaps(it)),
        );
        let clipped = load::sessions_in(state, scope).into_iter();
        let clipped = Vec::from_iter(clipped.map(|session| names.apply(session)));
        let in_scope: Vec<&Snapshot> = clipped.iter().map(AsRef::as_ref).collect();

        let placement = Placement::of(settled.attribute(&in_scope), range);
        let mut commits = placement.commits(repo, state, &settled, range)?;
        if !scope.period.is_open() {
            commits.retain(|commit| commit.work != Work::default());
        }
        let unattributed = &placement.attribution.unattributed;
        let sessions = session_costs(state, &commits, unattributed);
        let work: Work = sessions.iter().map(|session| &session.work).sum();

        let if_unsure = |p: f64| {
            let settle = |weight: &Weight| if weight.is_unsure() { p } else { weight.p };
            let any_unsure = settled.weights.iter().any(Weight::is_unsure);
            any_unsure.then(|| Placement::of(settled.attribute_if(&in_scope, settle), range))
        };
        let peers = Peers::new(self, state, &settled);
        let if_true = if_unsure(ACCEPTED_FROM);
        let range_facts = range.map(|range| {
            let costs = [&if_true, &if_unsure(0.0)]
                .map(|case| case.as_ref().map_or(work.usd(), |case| case.work().usd()));
            RangeFacts {
                name: range.name.clone(),
                note: range.note.clone(),
                related: related::of_range(self, state, &settled, range, &commits),
                commits: range.commits.len(),
                unrecorded: unrecorded(range, &commits, &placement),
                ambiguous: placement.ambiguous.clone(),
                lacks_rows: self.lacks_rows,
                comparison: peers.compare_range(range, &commits, &work),
                low: costs.into_iter().fold(work.usd(), Usd::min),
                high: costs.into_iter().fold(work.usd(), Usd::max),
            }
        });

        let covered: Vec<_> = sessions
            .iter()
            .filter_map(|s| state.sessions.get(&s.key.to_string()))
            .collect();
        let daily = match range {
            Some(_) => by_day(
                commits
                    .iter()
                    .map(|commit| (day_of(commit.authored), &commit.work)),
            ),
            None => by_day(
                in_scope
                    .iter()
                    .flat_map(|s| &s.segments)
                    .map(|s| (day_of(s.end), &s.work)),
            ),
        };
        let mut by_agent: BTreeMap<AgentId, Work> = BTreeMap::new();
        for session in &sessions {
            *by_agent.entry(session.key.agent).or_default() += &session.work;
        }
        let outcomes = |agent| outcomes(&commits, agent);
        let recommendations = advice::recommendations(self, state, &names, &by_agent, &outcomes);
        let mut report = Report {
            range: range_facts,
            is_dated: !scope.period.is_open(),
            days: daily
                .first()
                .zip(daily.last())
                .map(|(first, last)| (first.0, last.0)),
            unattributed: unattributed.values().map(Work::usd).sum(),
            branches: branch_costs(self, &commits, &peers),
            unsure_links: if_true
                .map(|case| case.unsure_links(&settled, range))
                .unwrap_or_default(),
            outliers: outliers(state, &covered, fallback),
            sources: names.sum_up(state, &in_scope, &sessions, scope),
            forecast: Forecast::of(self, state),
            caveats: caveats(self, state, &covered),
            plan: advice::plan(state, scope.period, &recommendations),
            recommendations,
            work,
            commits,
            sessions,
            unlisted: Default::default(),
            daily,
            repository: Repository::of(repo),
            groups: Vec::new(),
            completeness: None,
            trend: None,
            month_end: None,
            plans: Vec::new(),
            limits: Vec::new(),
        };
        let is_unknown = report.is_mostly_unlinked();
        if let Some(range) = report.range.as_mut().filter(|_| is_unknown) {
            range.comparison = None;
        }
        if range.is_none() {
            let days = Days::of(state, scope, &names);
            let newest = load::newest_day(state);
            report.trend = newest.and_then(|newest| days.trend(scope.period, newest));
            report.month_end = newest.and_then(|newest| days.month_end(scope.period, newest));
            let counted = settled.weights.iter().filter(|weight| weight.counts());
            let linked: HashSet<&str> = counted.map(|it| &*it.link.commit.author_key).collect();
            let in_period = state
                .sessions
                .values()
                .filter(|it| scope.period.overlaps(it));
            let recorded = Recorded {
                is_linked: &|author_key| linked.contains(author_key),
                rewritten: state.rewrites.values().map(|it| &*it.new).collect(),
                pulls: report.commits.iter().filter_map(|it| it.pull).collect(),
                users: in_period.flat_map(|session| &session.user).collect(),
            };
            report.completeness = Some(Completeness::of(self, &recorded, &report)?);
            report.plans = plans::of(self, &report, &by_agent);
            report.limits = plans::limits(&covered);
        }
        let groups = scope.by.iter().map(|by| by.apply(self, &report));
        report.groups = groups.collect::<Result<_>>()?;
        report.caveats.unread_agents = gaps::unread(self, &report);
        Ok(report)
    }
}

fn session_costs(
    state: &State,
    commits: &[CommitCost],
    unattributed: &BTreeMap<SessionKey, Work>,
) -> Vec<SessionCost> {
    let mut parts: BTreeMap<&SessionKey, Work> = BTreeMap::new();
    for (key, work) in unattributed {
        *parts.entry(key).or_default() += work;
    }
    for share in commits.iter().flat_map(|commit| &commit.shares) {
        *parts.entry(&share.link.session).or_default() += &share.work;
    }
    let mut sessions: Vec<_> = (parts.into_iter())
        .filter_map(|(key, work)| {
            let session = state.sessions.get(&key.to_string())?;
            let uncommitted = unattributed.get(key).cloned().unwrap_or_default();
            Some(SessionCost::of(session, work, uncommitted))
        })
        .collect();
    sessions.sort_by_key(|session| -session.work.usd());
    sessions
}

/// What became of an agent's commits, each with the time when it was written.
fn outcomes(commits: &[CommitCost], agent: AgentId) -> Vec<(Timestamp, CommitOutcome)> {
    let is_its = |it: &&CommitCost| it.shares.iter().any(|it| it.link.session.agent == agent);
    let outcome = |commit: &CommitCost| CommitOutcome {
        is_reverted: commit.fate == Fate::Reverted,
        requests: commit.work.requests,
    };
    let own = commits.iter().filter(is_its);
    own.map(|it| (it.authored, outcome(it))).collect()
}

pub(super) fn by_day<'a>(parts: impl Iterator<Item = (Date, &'a Work)>) -> Vec<(Date, Work)> {
    let mut days: BTreeMap<Date, Work> = BTreeMap::new();
    for (day, work) in parts.filter(|(_, work)| **work != Work::default()) {
        *days.entry(day).or_default() += work;
    }
    days.into_iter().collect()
}

fn branch_costs(query: &Query, commits: &[CommitCost], peers: &Peers) -> Vec<BranchCost> {
    let default = query.repo.default_branch().map(|(name, _)| name);
    let mut groups: BTreeMap<String, Vec<&CommitCost>> = BTreeMap::new();
    for commit in commits {
        let is_recorded = |pull: u64| query.state.merged.get(&pull.to_string()).is_some();
        if let Some(name) = commit.branch_name(default.as_deref(), is_recorded) {
            groups.entry(name).or_default().push(commit);
        }
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_cached_key(|(_, own)| -own.iter().map(|it| it.work.usd()).sum::<Usd>());
    let branch = |(rank, (name, own)): (usize, (String, Vec<&CommitCost>))| {
        let work: Work = own.iter().map(|commit| &commit.work).sum();
        let shipped = own.iter().filter(|commit| commit.fate == Fate::Shipped);
        let comparison = (rank < COMPARED_BRANCHES && Some(&name) != default.as_ref())
            .then(|| peers.compare_branch(&own, &work));
        BranchCost {
            name,
            pull: own[0].pull,
            commits: own.len(),
            shipped: shipped.map(|commit| commit.work.usd()).sum(),
            comparison: comparison.flatten(),
            work,
        }
    };
    groups.into_iter().enumerate().map(branch).collect()
}

fn unrecorded(range: &Range, commits: &[CommitCost], placement: &Placement) -> Vec<String> {
    let known = commits
        .iter()
        .map(|commit| &commit.sha)
        .chain(&placement.ambiguous);
    let known: HashSet<&String> = known.collect();
    (range.commits.iter())
        .filter(|commit| commit.agent_trailer.is_some() && !known.contains(&commit.keys.sha))
        .map(|commit| commit.keys.sha.clone())
        .collect()
}

pub(super) fn outliers(
    state: &State,
    covered: &[&Snapshot],
    fallback: &Fallback,
) -> Vec<ExplainedOutlier> {
    let all: Vec<_> = state.sessions.values().collect();
    let mut outliers = analysis::outliers(covered, &all);
    outliers.sort_by_key(|outlier| -outlier.usd);
    let explain = |outlier| ExplainedOutlier {
        answer: fallback.answer(state, &questions::about_outlier(&outlier)),
        outlier,
    };
    outliers.into_iter().map(explain).collect()
}

fn caveats(query: &Query, state: &State, covered: &[&Snapshot]) -> Caveats {
    let (coarse, exact): (Vec<&Snapshot>, _) =
        covered.iter().partition(|s| s.source == Source::Analyze);
    Caveats {
        prices: exact.iter().map(|session| session.prices.clone()).collect(),
        unpriced_models: gaps::unpriced(query, covered),
        unread_agents: BTreeMap::new(),
        coarse_sessions: coarse.len(),
        skipped: state.skipped.clone(),
        retracted: state.retracted(),
    }
}
