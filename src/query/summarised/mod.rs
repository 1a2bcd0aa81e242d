//! The report on a whole long ledger, added up from a summary of each day.
//!
//! It has every total that `Query::report` gives, but lists only the dearest commits, branches and
//! outliers, as a screen does. Only the rows that advice rests on are held all at once.

mod commits;
mod day;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use jiff::civil::Date;

use self::commits::Commits;
use self::day::{DaySummary, Summaries};
use super::completeness::Recorded;
use super::peers::Peers;
use super::trend::Days;
use super::{
    Caveats, Completeness, ExplainedOutlier, Period, Query, Report, Repository, Scope, SessionCost,
    SettledLinks, Sources, advice, assemble, gaps, load, plans,
};
use crate::analysis::{self, Profile, Work};
use crate::cache;
use crate::config::Config;
use crate::error::Result;
use crate::git::Repo;
use crate::ledger::{Index, Ledger, State, session_hash};
use crate::usage::{AgentId, Tokens, Usd};

/// A ledger with rows on fewer days than this is as soon read whole.
const MIN_DAYS: usize = 90;

/// What the summaries add up to, but for their changes.
#[derive(Default)]
struct Totals {
    work: BTreeMap<(Date, AgentId), Work>,
    unattributed: Usd,
    /// In order of start, each with its day's place in the index, and its `session_hash`.
    sessions: Vec<(Profile, (usize, u64))>,
    users: BTreeSet<String>,
    unpriced: BTreeMap<String, Tokens>,
    limits: Vec<(AgentId, u64, f64)>,
    counted_sessions: usize,
    caveats: Caveats,
}

impl Totals {
    fn add(&mut self, place: usize, summary: DaySummary) {
        for (model, tokens) in summary.unpriced() {
            *self.unpriced.entry(model).or_default() += tokens;
        }
        for (day, agent, work) in summary.work {
            *self.work.entry((day, agent)).or_default() += &Work::unpack(&work).unwrap_or_default();
        }
        self.unattributed += summary.unattributed;
        let sessions = summary.sessions.into_iter();
        (self.sessions).extend(sessions.map(|(hash, profile)| (profile, (place, hash))));
        self.users.extend(summary.users);
        self.limits.extend(summary.limits);
        self.counted_sessions += summary.counted_sessions;
        self.caveats.prices.extend(summary.prices);
        self.caveats.coarse_sessions += summary.coarse_sessions;
    }

    fn work_by<Key: Ord>(&self, key: impl Fn(&(Date, AgentId)) -> Key) -> BTreeMap<Key, Work> {
        let mut sums: BTreeMap<Key, Work> = BTreeMap::new();
        for (place, work) in &self.work {
            *sums.entry(key(place)).or_default() += work;
        }
        sums
    }
}

/// It lists `rows` of each kind. `None` if the ledger is short.
pub fn summarised(repo: &Repo, config: &Config, rows: usize) -> Result<Option<Report>> {
    let ledger = Ledger::open(repo, config)?;
    if ledger.days()?.len() < MIN_DAYS {
        return Ok(None);
    }
    let index = ledger.index()?;
    let summaries = Summaries::new(repo, &ledger, &index);
    let mut totals = Totals::default();
    let mut commits = Commits::new(repo, &index);
    summaries.each(|place, mut summary| {
        let agents = Vec::from_iter(summary.sessions.iter().map(|(_, it)| it.agent));
        commits.add(place, std::mem::take(&mut summary.changes), &agents)?;
        totals.add(place, summary);
        Ok(())
    })?;
    commits.settle()?;
    if totals.counted_sessions == 0 {
        return Ok(None);
    }
    let (mut listed, mut unlisted) = commits.dearest(rows, &summaries)?;
    let mut branches = commits.dearest_branches(rows.max(2), &summaries)?;

    let mut query = Query::over(repo, config, Scope::default(), State::default());
    let (outliers, sessions) = outliers(&query, &ledger, &index, &mut totals.sessions, rows)?;
    unlisted.sessions = totals.counted_sessions - sessions.len();
    load::load_recent(&ledger, &mut query.state)?;
    advice::load_since_applied(repo, &ledger, &mut query.state, &query.scope)?;
    let state = &query.state;

    let names = query.source_names();
    let works = totals.work.values_mut();
    let works = works.chain(listed.iter_mut().map(|commit| &mut commit.work));
    let works = works.chain(branches.iter_mut().map(|(branch, _)| &mut branch.work));
    works.for_each(|work| names.name_files(work));
    let settled = SettledLinks::new(state, &query.fallback);
    let peers = Peers::new(&query, state, &settled);
    let default = repo.default_branch().map(|(name, _)| name);
    for (branch, own) in &mut branches {
        if Some(&branch.name) != default.as_ref() {
            let is_own = |key: &_| own.contains(&session_hash(key));
            branch.comparison = peers.compare_sessions(own.len(), &is_own, &branch.work);
        }
    }

    let by_agent = totals.work_by(|&(_, agent)| agent);
    let outcomes = |agent| commits.outcomes(agent);
    let recommendations = advice::recommendations(&query, state, &names, &by_agent, &outcomes);
    let by_day = totals.work_by(|&(day, _)| day);
    let daily = assemble::by_day(by_day.iter().map(|(&day, work)| (day, work)));
    let by_day = Days::from(by_day);
    let newest = load::newest_day(state);
    let period = Period::default();
    let recent = load::last_sessions_of(state, period);
    let unpriced = totals.unpriced.iter().map(|(model, &it)| (&**model, it));
    let mut report = Report {
        range: None,
        is_dated: false,
        days: (daily.first().zip(daily.last())).map(|(first, last)| (first.0, last.0)),
        work: by_agent.values().sum(),
        unattributed: totals.unattributed,
        commits: listed,
        sessions,
        unlisted,
        daily,
        branches: branches.into_iter().map(|(branch, _)| branch).collect(),
        unsure_links: Vec::new(),
        outliers,
        sources: Sources {
            usual: names.usual(recent.into_iter()),
            ..Sources::default()
        },
        plan: advice::plan(state, period, &recommendations),
        recommendations,
        forecast: Default::default(),
        caveats: Caveats {
            unpriced_models: gaps::describe_unpriced(&query, unpriced),
            unread_agents: gaps::recently_unread(repo, by_agent.keys().copied()),
            skipped: index.skipped.clone(),
            retracted: index.retracted,
            ..totals.caveats
        },
        repository: Repository::of(repo),
        groups: Vec::new(),
        completeness: None,
        trend: newest.and_then(|newest| by_day.trend(period, newest)),
        month_end: newest.and_then(|newest| by_day.month_end(period, newest)),
        plans: Vec::new(),
        limits: plans::highest(totals.limits.into_iter()),
    };
    let rewritten: HashSet<&str> = index.rewrites.iter().map(|it| &*it.new).collect();
    let recorded = Recorded {
        is_linked: &|author_key| commits.authors.contains(&cache::key(author_key)),
        rewritten,
        pulls: commits.costed_pulls.clone(),
        users: totals.users.iter().collect(),
    };
    report.completeness = Some(Completeness::of(&query, &recorded, &report)?);
    report.plans = plans::of(&query, &report, &by_agent);
    Ok(Some(report))
}

/// The dearest outliers, and their sessions.
fn outliers(
    query: &Query,
    ledger: &Ledger,
    index: &Index,
    sessions: &mut Vec<(Profile, (usize, u64))>,
    count: usize,
) -> Result<(Vec<ExplainedOutlier>, Vec<SessionCost>)> {
    let population = analysis::Population::of(std::mem::take(sessions));
    let mut dearest = Vec::from_iter(population.members());
    dearest.sort_by_key(|(profile, _)| Reverse(profile.usd));
    let standing_out = dearest.into_iter().filter_map(|subject| {
        let (_, peers) = population.standing(&subject.0)?;
        Some((subject.1, peers))
    });
    let names = query.source_names();
    let mut outliers = Vec::new();
    let mut costs = Vec::new();
    for ((place, hash), peers) in standing_out.take(count) {
        let places = BTreeSet::from_iter(peers.map(|&(place, _)| place).chain([place]));
        let days = Vec::from_iter(places.into_iter().map(|it| &index.days[it]));
        let state = index.load(ledger, &days)?;
        let mut all = state.sessions.values();
        let Some(session) = all.find(|it| session_hash(&it.session) == hash) else {
            continue;
        };
        outliers.extend(assemble::outliers(&state, &[session], &query.fallback));
        let work = names.apply(Cow::Borrowed(session)).work();
        costs.push(SessionCost::of(session, work, Work::default()));
    }
    Ok((outliers, costs))
}
