//! The `coverage` and `by` tables of `analysis.json`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use super::metrics::Group;
use crate::analysis::Snapshot;
use crate::analysis::stats::ratio;
use crate::usage::{AgentId, CostBasis, Usd, day_of};

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Coverage {
    /// Prompts and requests.
    events: u64,
    sessions: usize,
    #[schemars(with = "String")]
    first_ts: Timestamp,
    #[schemars(with = "String")]
    last_ts: Timestamp,
    sources: Vec<&'static str>,
    /// Shares of the requests.
    cost_basis_share: BTreeMap<CostBasis, f64>,
    unpriced_calls: u64,
}

impl Coverage {
    pub fn of(group: &Group) -> Self {
        let mut requests = group.requests_by_basis.clone();
        requests.retain(|_, count| *count > 0.0);
        requests
            .values_mut()
            .for_each(|count| *count /= group.work.requests.max(1) as f64);
        let (first_ts, last_ts) = group.span();
        Self {
            events: group.work.prompts.saturating_add(group.work.requests),
            sessions: group.sessions,
            first_ts,
            last_ts,
            sources: group
                .has_transcripts
                .then_some("transcript")
                .into_iter()
                .collect(),
            cost_basis_share: requests,
            unpriced_calls: group.work.unpriced_requests,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Breakdowns {
    day: Vec<Day>,
    #[serde(rename = "harness")]
    agent: Vec<Part>,
    model: Vec<Part>,
    project: Vec<Part>,
    /// A session's cost is shared evenly among its tool calls.
    tool: Vec<Part>,
    mcp: Vec<Server>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
struct Day {
    #[schemars(with = "String")]
    day: Date,
    #[serde(flatten)]
    cost: BTreeMap<AgentId, Usd>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, JsonSchema)]
struct Part {
    name: String,
    cost: Usd,
    sessions: usize,
    calls: u64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, JsonSchema)]
struct Server {
    server: String,
    calls: u64,
    errors: u64,
    error_rate: Option<f64>,
}

/// The tables while they are added up.
#[derive(Default)]
pub struct Tally {
    days: BTreeMap<Date, BTreeMap<AgentId, Usd>>,
    agents: Parts,
    models: Parts,
    projects: Parts,
    tools: Parts,
    servers: BTreeMap<String, Server>,
}

impl Tally {
    pub fn add(&mut self, session: &Snapshot, project: &str) {
        let agent = session.session.agent;
        for segment in &session.segments {
            let day = self.days.entry(day_of(segment.end)).or_default();
            *day.entry(agent).or_default() += segment.work.usd();
        }
        let work = session.figures();
        self.agents.add(agent.as_str(), work.usd(), work.requests);
        self.projects.add(project, work.usd(), work.requests);
        for (name, used) in &session.models {
            self.models
                .add(name, used.usd.unwrap_or_default(), used.requests);
        }
        let calls: Vec<u64> = session.tools.values().copied().collect();
        for ((name, &calls), cost) in session.tools.iter().zip(work.usd().split(&calls)) {
            self.tools.add(name, cost, calls);
        }
        for (name, used) in &session.mcp {
            let server = self.servers.entry(name.clone()).or_default();
            server.server.clone_from(name);
            server.calls = server.calls.saturating_add(used.calls);
            server.errors = server.errors.saturating_add(used.errors);
            server.error_rate = ratio(server.errors.min(server.calls) as f64, server.calls as f64);
        }
    }

    pub fn finish(self) -> Breakdowns {
        let days = self.days.into_iter();
        Breakdowns {
            day: days.map(|(day, cost)| Day { day, cost }).collect(),
            agent: self.agents.costliest_first(),
            model: self.models.costliest_first(),
            project: self.projects.costliest_first(),
            tool: self.tools.costliest_first(),
            mcp: self.servers.into_values().collect(),
        }
    }
}

#[derive(Default)]
struct Parts(BTreeMap<String, Part>);

impl Parts {
    /// Adds one session's use of `name`.
    fn add(&mut self, name: &str, cost: Usd, calls: u64) {
        let part = self.0.entry(name.to_owned()).or_default();
        name.clone_into(&mut part.name);
        part.cost += cost;
        part.sessions += 1;
        part.calls = part.calls.saturating_add(calls);
    }

    fn costliest_first(self) -> Vec<Part> {
        let mut parts: Vec<Part> = self.0.into_values().collect();
        parts.sort_by_key(|part| Reverse(part.cost));
        parts
    }
}
