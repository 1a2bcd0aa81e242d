//! Splits a report's total into rows, as `--by` asks. A grouping is one file and one line here.

mod agent;
mod branch;
mod folder;
mod model;
mod pull;
mod session;
mod source;
mod ticket;
mod time;

use std::collections::BTreeMap;

use super::{CommitCost, Comparison, Query, Report, SourceCost};
use crate::analysis::Work;
use crate::error::Result;
use crate::usage::{AgentId, Usd};

pub const GROUPINGS: &[Grouping] = &[
    time::DAY,
    time::WEEK,
    time::MONTH,
    model::GROUPING,
    agent::GROUPING,
    pull::GROUPING,
    branch::GROUPING,
    ticket::GROUPING,
    folder::GROUPING,
    session::GROUPING,
    source::GROUPING,
];

/// The row of the work that has led to no commit.
const NO_COMMIT: &str = "(no commit)";

#[derive(Debug, Clone, Copy)]
pub struct Grouping {
    /// The word after `--by`.
    pub key: &'static str,
    /// What one row is, in words.
    pub noun: &'static str,
    /// Rows go in order of name, and not dearest first.
    pub is_time: bool,
    /// Must put all of the report's cost into the tally, each part once.
    tally: fn(&Query, &Report, &mut Tally) -> Result<()>,
}

/// Rows that add up to the report's total, exactly.
#[derive(Debug)]
pub struct Groups {
    pub by: Grouping,
    pub rows: Vec<Group>,
}

#[derive(Debug, Default)]
pub struct Group {
    pub name: String,
    pub usd: Usd,
    pub unpriced_requests: u64,
    /// Further columns by their field name, such as a session's day.
    pub details: Vec<(&'static str, String)>,
    /// Sessions on its branches that made no commit. They are in another row's `usd`.
    pub related: Usd,
    /// Its share of the plans' fees, if plans are set.
    pub fee: Option<Usd>,
    pub comparison: Option<Comparison>,
    pub source: Option<SourceCost>,
    by_agent: BTreeMap<AgentId, Usd>,
}

impl Grouping {
    pub fn named(key: &str) -> Option<Self> {
        let mut all = GROUPINGS.iter().copied();
        all.find(|grouping| grouping.key.eq_ignore_ascii_case(key))
    }

    pub(super) fn apply(self, query: &Query, report: &Report) -> Result<Groups> {
        let mut tally = Tally::default();
        (self.tally)(query, report, &mut tally)?;
        tally.share_fees(report);
        let mut rows = Vec::from_iter(tally.0.into_values());
        rows.sort_by_key(|row| (row.is_rest(), (!self.is_time).then_some(-row.usd)));
        Ok(Groups { by: self, rows })
    }
}

impl Group {
    /// Whether it holds what fits no group, as `(no commit)` does.
    pub fn is_rest(&self) -> bool {
        self.name.starts_with('(') && self.name.ends_with(')') && self.name.contains(' ')
    }

    pub fn detail(&self, field: &str) -> Option<&str> {
        let (_, value) = self.details.iter().find(|(name, _)| *name == field)?;
        Some(value)
    }
}

/// The rows while they are added up.
#[derive(Default)]
struct Tally(BTreeMap<String, Group>);

impl Tally {
    fn row(&mut self, name: &str) -> &mut Group {
        self.0.entry(name.to_owned()).or_insert_with(|| Group {
            name: name.to_owned(),
            ..Group::default()
        })
    }

    fn add_usd(&mut self, name: &str, agent: AgentId, usd: Usd) -> &mut Group {
        let row = self.row(name);
        row.usd += usd;
        *row.by_agent.entry(agent).or_default() += usd;
        row
    }

    fn add(&mut self, name: &str, agent: AgentId, work: &Work) -> &mut Group {
        let row = self.add_usd(name, agent, work.usd());
        row.unpriced_requests += work.unpriced_requests;
        row
    }

    /// Shares a commit's cost among rows, by their weights.
    fn add_commit(&mut self, commit: &CommitCost, rows: &[(impl AsRef<str>, u64)]) {
        let weights = Vec::from_iter(rows.iter().map(|(_, weight)| *weight));
        for share in &commit.shares {
            for ((name, _), part) in rows.iter().zip(share.work.split(&weights)) {
                self.add(name.as_ref(), share.link.session.agent, &part);
            }
        }
    }

    fn add_uncommitted(&mut self, report: &Report) {
        for session in report
            .sessions
            .iter()
            .filter(|it| it.uncommitted.requests > 0 || !it.uncommitted.usd().is_zero())
        {
            self.add(NO_COMMIT, session.key.agent, &session.uncommitted);
        }
    }

    /// Each agent's fee goes to the rows by what they cost on that agent.
    fn share_fees(&mut self, report: &Report) {
        for plan in &report.plans {
            let cost = |row: &Group| row.by_agent.get(&plan.agent).copied().unwrap_or_default();
            let mut weights = Vec::from_iter(self.0.values().map(|row| weight(cost(row))));
            if weights.iter().all(|&weight| weight == 0) {
                const UNUSED: &str = "(plans with no priced work)";
                self.row(UNUSED);
                weights = self
                    .0
                    .keys()
                    .map(|name| u64::from(name == UNUSED))
                    .collect();
            }
            for (row, fee) in self.0.values_mut().zip(plan.fee.split(&weights)) {
                *row.fee.get_or_insert_default() += fee;
            }
        }
        if !report.plans.is_empty() {
            self.0
                .values_mut()
                .for_each(|row| row.fee = row.fee.or(Some(Usd::ZERO)));
        }
    }
}

/// An amount as a weight for `Usd::split`.
fn weight(usd: Usd) -> u64 {
    (usd.dollars() * 1e9).round() as u64
}

/// Gathers the commits under the names that `name_of` gives them, and tallies them whole.
fn by_commit<'a>(
    query: &Query,
    report: &'a Report,
    tally: &mut Tally,
    name_of: impl Fn(&CommitCost) -> String,
) -> BTreeMap<String, Vec<&'a CommitCost>> {
    let mut named: BTreeMap<String, Vec<&CommitCost>> = BTreeMap::new();
    for commit in &report.commits {
        let name = name_of(commit);
        tally.add_commit(commit, &[(&name, 1)]);
        named.entry(name).or_default().push(commit);
    }
    tally.add_uncommitted(report);
    let uncommitted = super::related::Uncommitted::in_report(query, report);
    for (name, commits) in &named {
        let row = tally.row(name);
        if !row.is_rest() {
            row.related = uncommitted.beside(commits);
        }
    }
    named
}

/// The fate of most of the commits' cost, as a word.
fn status(commits: &[&CommitCost]) -> String {
    let mut costs: BTreeMap<&str, Usd> = BTreeMap::new();
    for commit in commits {
        *costs.entry(commit.status()).or_default() += commit.work.usd();
    }
    let most = costs.into_iter().max_by_key(|&(_, usd)| usd);
    most.map_or("", |(status, _)| status).to_owned()
}
