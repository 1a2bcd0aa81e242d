//! The `metrics` rows of `analysis.json`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::analysis::stats::{median, ratio};
use crate::analysis::{Snapshot, Work};
use crate::usage::{AgentId, Usd};

const LISTED_SESSIONS: usize = 5;

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Metric {
    id: &'static str,
    name: &'static str,
    definition: &'static str,
    value: Option<f64>,
    unit: &'static str,
    group_by: Option<&'static str>,
    group: Option<AgentId>,
    n: usize,
    /// The costliest sessions.
    session_ids: Vec<String>,
}

pub struct Group<'a> {
    /// Costliest first.
    pub sessions: Vec<&'a Snapshot>,
    pub work: Work,
}

/// Id, unit, name, definition and value.
type Definition = (
    &'static str,
    &'static str,
    &'static str,
    &'static str,
    fn(&Group<'_>) -> Option<f64>,
);

#[rustfmt::skip]
const DEFINITIONS: [Definition; 17] = [
    ("M-spend", "USD", "Total cost", "the cost of all requests",
        |group| Some(group.work.usd().dollars())),
    ("M-cost-share-input", "ratio", "Uncached input", "its share of the cost",
        |group| group.share(group.work.cost.input)),
    ("M-cost-share-output", "ratio", "Output", "its share of the cost, reasoning included",
        |group| group.share(group.work.cost.output)),
    ("M-cost-share-cache-read", "ratio", "Cache reads", "their share of the cost",
        |group| group.share(group.work.cost.cache_read)),
    ("M-cost-share-cache-write", "ratio", "Cache writes", "their share of the cost",
        |group| group.share(group.work.cost.cache_write)),
    ("M-cache-hit-rate", "ratio", "Cache hit rate", "the share of context read from the cache",
        |group| ratio(group.work.tokens.cache_read as f64, group.work.tokens.context() as f64)),
    ("M-cost-per-call", "USD", "Cost of a request", "cost over requests",
        |group| group.per_request(group.work.usd().dollars())),
    ("M-calls-per-turn", "calls", "Requests for each prompt", "requests over prompts",
        |group| ratio(group.work.requests as f64, group.work.prompts as f64)),
    ("M-subagent-share", "ratio", "Subagents", "their share of the cost",
        |group| group.share(group.work.subagents)),
    ("M-top-model-share", "ratio", "Costliest model", "its share of the cost",
        |group| group.share(group.top_model_cost())),
    ("M-session-cost-median", "USD", "Median session", "the cost that half of sessions pass",
        |group| median(&mut group.costs())),
    ("M-session-cost-p90", "USD", "Dear session", "the cost that a tenth of sessions pass",
        |group| { let costs = group.costs(); costs.get(costs.len() / 10).copied() }),
    ("M-error-rate", "ratio", "Failed requests", "failed requests over requests",
        |group| group.per_request(group.sum(|session| session.errors as f64))),
    ("M-retries-per-call", "retries", "Retries", "retries over requests",
        |group| group.per_request(group.sum(|session| session.retries as f64))),
    ("M-mcp-error-rate", "ratio", "Failed MCP calls", "failed MCP calls over MCP calls",
        |group| ratio(
            group.sum(|session| session.mcp.values().map(|used| used.errors as f64).sum()),
            group.sum(|session| session.mcp.values().map(|used| used.calls as f64).sum()),
        )),
    ("M-approval-rate", "ratio", "Tool use approved", "not recorded in transcripts",
        |_| None),
    ("M-human-decision-share", "ratio", "Approved by hand", "not recorded in transcripts",
        |_| None),
];

impl<'a> Group<'a> {
    pub fn of(mut sessions: Vec<&'a Snapshot>) -> Self {
        sessions.sort_by_cached_key(|&session| (Reverse(session.usd()), &session.session));
        let segments = sessions.iter().flat_map(|session| &session.segments);
        let work = segments.map(|segment| &segment.work).sum();
        Self { sessions, work }
    }

    pub fn span(&self) -> (Timestamp, Timestamp) {
        let from = self.sessions.iter().map(|session| session.start).min();
        let to = self.sessions.iter().map(|session| session.end).max();
        (from.unwrap_or_default(), to.unwrap_or_default())
    }

    pub fn metrics(&self, group: Option<AgentId>) -> Vec<Metric> {
        let listed = self.sessions.iter().take(LISTED_SESSIONS);
        let session_ids: Vec<String> = listed.map(|session| session.session.id.clone()).collect();
        let metric = |(id, unit, name, definition, value): Definition| Metric {
            id,
            name,
            definition,
            value: value(self).map(|value| value + 0.0),
            unit,
            group_by: group.map(|_| "harness"),
            group,
            n: self.sessions.len(),
            session_ids: session_ids.clone(),
        };
        DEFINITIONS.map(metric).into()
    }

    fn share(&self, part: Usd) -> Option<f64> {
        ratio(part.dollars(), self.work.usd().dollars())
    }

    fn per_request(&self, amount: f64) -> Option<f64> {
        ratio(amount, self.work.requests as f64)
    }

    fn sum(&self, figure: fn(&Snapshot) -> f64) -> f64 {
        self.sessions.iter().map(|session| figure(session)).sum()
    }

    /// Of the sessions that made a request, costliest first.
    fn costs(&self) -> Vec<f64> {
        let made_request = |s: &&&Snapshot| s.segments.iter().any(|part| part.work.requests > 0);
        let sessions = self.sessions.iter().filter(made_request);
        sessions.map(|session| session.usd().dollars()).collect()
    }

    fn top_model_cost(&self) -> Usd {
        let mut costs: BTreeMap<&str, Usd> = BTreeMap::new();
        for (name, used) in self.sessions.iter().flat_map(|session| &session.models) {
            *costs.entry(name).or_default() += used.usd.unwrap_or_default();
        }
        costs.into_values().max().unwrap_or_default()
    }
}
