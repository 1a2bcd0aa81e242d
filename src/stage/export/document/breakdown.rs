//! The `coverage` and `by` tables of `analysis.json`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use super::metrics::Group;
use crate::analysis::stats::ratio;
use crate::analysis::{Snapshot, Source};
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
    pub fn of(group: &Group<'_>) -> Self {
        let mut requests: BTreeMap<CostBasis, f64> = BTreeMap::new();
        for session in &group.sessions {
            let work = session.work();
            let priced = work.requests.saturating_sub(work.unpriced_requests);
            let basis = session.cost_basis.min(CostBasis::ListPrice);
            *requests.entry(basis).or_default() += priced as f64;
            *requests.entry(CostBasis::Unknown).or_default() += work.unpriced_requests as f64;
        }
        requests.retain(|_, count| *count > 0.0);
        requests
            .values_mut()
            .for_each(|count| *count /= group.work.requests.max(1) as f64);
        let (first_ts, last_ts) = group.span();
        let transcripts = group
            .sessions
            .iter()
            .any(|s| s.source == Source::Transcript);
        Self {
            events: group.work.prompts.saturating_add(group.work.requests),
            sessions: group.sessions.len(),
            first_ts,
            last_ts,
            sources: transcripts.then_some("transcript").into_iter().collect(),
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

impl Breakdowns {
    pub fn of<'a>(sessions: &[&'a Snapshot], project: &'a str) -> Self {
        let whole =
            |name: &'a str, session: &Snapshot| (name, session.usd(), session.work().requests);
        let models = sessions.iter().flat_map(|session| &session.models);
        Self {
            day: days(sessions),
            agent: parts(sessions.iter().map(|s| whole(s.session.agent.as_str(), s))),
            model: parts(
                models.map(|(name, used)| {
                    (name.as_str(), used.usd.unwrap_or_default(), used.requests)
                }),
            ),
            project: parts(sessions.iter().map(|session| whole(project, session))),
            tool: parts(sessions.iter().flat_map(|session| tools(session))),
            mcp: servers(sessions),
        }
    }
}

fn days(sessions: &[&Snapshot]) -> Vec<Day> {
    let mut days: BTreeMap<Date, BTreeMap<AgentId, Usd>> = BTreeMap::new();
    for session in sessions {
        for segment in &session.segments {
            let day = days.entry(day_of(segment.end)).or_default();
            *day.entry(session.session.agent).or_default() += segment.work.usd();
        }
    }
    days.into_iter()
        .map(|(day, cost)| Day { day, cost })
        .collect()
}

fn tools(session: &Snapshot) -> impl Iterator<Item = (&str, Usd, u64)> {
    let calls: Vec<u64> = session.tools.values().copied().collect();
    let tools = session.tools.iter().zip(session.usd().split(&calls));
    tools.map(|((name, &calls), cost)| (name.as_str(), cost, calls))
}

/// Sums one entry of name, cost and calls for each session. The costliest name comes first.
fn parts<'a>(entries: impl Iterator<Item = (&'a str, Usd, u64)>) -> Vec<Part> {
    let mut parts: BTreeMap<&str, Part> = BTreeMap::new();
    for (name, cost, calls) in entries {
        let part = parts.entry(name).or_insert_with(|| Part {
            name: name.to_owned(),
            ..Part::default()
        });
        part.cost += cost;
        part.sessions += 1;
        part.calls = part.calls.saturating_add(calls);
    }
    let mut parts: Vec<Part> = parts.into_values().collect();
    parts.sort_by_key(|part| Reverse(part.cost));
    parts
}

fn servers(sessions: &[&Snapshot]) -> Vec<Server> {
    let mut servers: BTreeMap<&str, Server> = BTreeMap::new();
    for (name, used) in sessions.iter().flat_map(|session| &session.mcp) {
        let server = servers.entry(name).or_insert_with(|| Server {
            server: name.clone(),
            ..Server::default()
        });
        server.calls = server.calls.saturating_add(used.calls);
        server.errors = server.errors.saturating_add(used.errors);
        server.error_rate = ratio(server.errors.min(server.calls) as f64, server.calls as f64);
    }
    servers.into_values().collect()
}
