//! The `metrics` rows of `analysis.json`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::analysis::stats::{median, ratio};
use crate::analysis::{SessionKey, Snapshot, Source, Work};
use crate::usage::{AgentId, CostBasis, Usd};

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

/// The sums of some sessions.
#[derive(Default)]
pub struct Group {
    pub sessions: usize,
    pub work: Work,
    /// From the first start to the last end.
    span: Option<(Timestamp, Timestamp)>,
    costliest: BTreeSet<(Reverse<Usd>, SessionKey)>,
    /// Of the sessions that made a request.
    costs: Vec<f64>,
    errors: f64,
    retries: f64,
    mcp_calls: f64,
    mcp_errors: f64,
    models: BTreeMap<String, Usd>,
    pub requests_by_basis: BTreeMap<CostBasis, f64>,
    pub has_transcripts: bool,
}

/// Id, unit, name, definition and value.
type Definition = (
    &'static str,
    &'static str,
    &'static str,
    &'static str,
    fn(&Group) -> Option<f64>,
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
        |group| group.per_request(group.errors)),
    ("M-retries-per-call", "retries", "Retries", "retries over requests",
        |group| group.per_request(group.retries)),
    ("M-mcp-error-rate", "ratio", "Failed MCP calls", "failed MCP calls over MCP calls",
        |group| ratio(group.mcp_errors, group.mcp_calls)),
    ("M-approval-rate", "ratio", "Tool use approved", "not recorded in transcripts",
        |_| None),
    ("M-human-decision-share", "ratio", "Approved by hand", "not recorded in transcripts",
        |_| None),
];

impl Group {
    pub fn add(&mut self, session: &Snapshot) {
        let work = session.figures();
        self.sessions += 1;
        self.work += &work;
        let (from, to) = self.span.unwrap_or((session.start, session.end));
        self.span = Some((from.min(session.start), to.max(session.end)));
        self.costliest
            .insert((Reverse(work.usd()), session.session.clone()));
        if self.costliest.len() > LISTED_SESSIONS {
            self.costliest.pop_last();
        }
        self.costs
            .extend((work.requests > 0).then(|| work.usd().dollars()));
        self.errors += session.errors as f64;
        self.retries += session.retries as f64;
        for used in session.mcp.values() {
            self.mcp_calls += used.calls as f64;
            self.mcp_errors += used.errors as f64;
        }
        for (name, used) in &session.models {
            *self.models.entry(name.clone()).or_default() += used.usd.unwrap_or_default();
        }
        let priced = work.requests.saturating_sub(work.unpriced_requests);
        let basis = session.cost_basis.min(CostBasis::ListPrice);
        for (basis, requests) in [
            (basis, priced),
            (CostBasis::Unknown, work.unpriced_requests),
        ] {
            *self.requests_by_basis.entry(basis).or_default() += requests as f64;
        }
        self.has_transcripts |= session.source == Source::Transcript;
    }

    pub fn span(&self) -> (Timestamp, Timestamp) {
        self.span.unwrap_or_default()
    }

    pub fn metrics(&self, group: Option<AgentId>) -> Vec<Metric> {
        let session_ids = Vec::from_iter(self.costliest.iter().map(|(_, key)| key.id.clone()));
        let metric = |(id, unit, name, definition, value): Definition| Metric {
            id,
            name,
            definition,
            value: value(self).map(|value| value + 0.0),
            unit,
            group_by: group.map(|_| "harness"),
            group,
            n: self.sessions,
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

    /// Costliest first.
    fn costs(&self) -> Vec<f64> {
        let mut costs = self.costs.clone();
        costs.sort_by(|one, other| other.total_cmp(one));
        costs
    }

    fn top_model_cost(&self) -> Usd {
        self.models.values().copied().max().unwrap_or_default()
    }
}
