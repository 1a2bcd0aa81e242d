//! A session in totals: one row of `sessions.jsonl`.

use std::path::Path;

use indexmap::IndexMap;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{AgentId, Cost, Session, Thread, Tokens, Usd};

/// A longer pause between two events counts as this long.
const LONGEST_ACTIVE_GAP_MILLIS: i64 = 300_000;

/// One row of `sessions.jsonl`. The keys of its maps are in order of first use.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Summary {
    pub v: u32,
    pub session_id: String,
    #[serde(rename = "harness")]
    pub agent: AgentId,
    pub project: String,
    /// A local path, with the home folder written as `~`.
    pub repo: Option<String>,
    pub user: Option<String>,
    #[schemars(with = "String")]
    pub start: Timestamp,
    #[schemars(with = "String")]
    pub end: Timestamp,
    pub active_minutes: f64,
    pub calls: u64,
    pub turns: u64,
    pub errors: u64,
    pub retries: u64,
    #[serde(default)]
    pub subagent_cost: Usd,
    pub tokens: SummaryTokens,
    pub cost: SummaryCost,
    pub cost_basis: CostBasis,
    #[serde(default)]
    pub models: IndexMap<String, Usd>,
    #[serde(default)]
    pub tools: IndexMap<String, u64>,
    #[serde(default)]
    pub mcp: IndexMap<String, McpUse>,
    pub sources: Vec<String>,
}

impl Summary {
    /// `repo` and `user` are left for the caller, who can look at the disk.
    pub fn of(session: &Session) -> Self {
        let mut tokens = Tokens::default();
        let mut cost = Cost::default();
        let mut models: IndexMap<&str, Usd> = IndexMap::new();
        let mut tools: IndexMap<&str, u64> = IndexMap::new();
        let mut mcp: IndexMap<&str, McpUse> = IndexMap::new();
        for request in &session.requests {
            tokens += request.tokens;
            cost += request.cost;

            for tool in &request.tools {
                *tools.entry(&tool.name).or_default() += 1;
                if let Some(server) = &tool.mcp_server {
                    let used = mcp.entry(server).or_default();
                    used.calls += 1;
                    used.errors += u64::from(tool.failed);
                }
            }
        }
        for run in session.requests.chunk_by(|a, b| a.model == b.model) {
            *models.entry(&run[0].model).or_default() += run.iter().map(|it| it.cost.total()).sum();
        }
        let requests = || session.requests.iter();
        let delegated = requests().filter(|request| request.thread != Thread::Main);
        let priced = requests().all(|request| request.rates.is_some());
        Self {
            v: 1,
            session_id: session.id.clone(),
            agent: session.agent,
            project: Self::project(session, None),
            repo: None,
            user: None,
            start: session.start(),
            end: session.end(),
            active_minutes: active_minutes(session),
            calls: session.requests.len() as u64,
            turns: session.prompts.len() as u64,
            errors: requests().filter(|request| request.failed).count() as u64,
            retries: 0,
            subagent_cost: delegated.map(|request| request.cost.total()).sum(),
            tokens: tokens.into(),
            cost: cost.into(),
            cost_basis: if priced {
                CostBasis::ListPrice
            } else {
                CostBasis::Unknown
            },
            models: owned(models),
            tools: owned(tools),
            mcp: owned(mcp),
            sources: vec!["transcript".to_owned()],
        }
    }

    /// A short name for the session's first folder. It is never the name of a home folder:
    /// without `home`, one is known by its usual place.
    pub fn project(session: &Session, home: Option<&Path>) -> String {
        let folder = session
            .folders
            .first()
            .map_or(Path::new(""), |folder| folder);
        let in_home = home.and_then(|home| folder.strip_prefix(home).ok());
        let text = in_home.unwrap_or(folder).to_string_lossy();
        let is_name = |part: &&str| !part.is_empty() && !part.ends_with(':');
        let parts: Vec<&str> = text.split(['/', '\\']).filter(is_name).collect();
        let parts = match parts.as_slice() {
            ["home" | "Users", _, rest @ ..] | ["root", rest @ ..] if in_home.is_none() => rest,
            all => all,
        };
        match parts {
            [] => "(unknown)".to_owned(),
            ["tmp", ..] => "(scratch)".to_owned(),
            ["projects", .., group, name] => format!("{group}/{name}"),
            [.., name] => (*name).to_owned(),
        }
    }
}

fn owned<T>(map: IndexMap<&str, T>) -> IndexMap<String, T> {
    map.into_iter()
        .map(|(name, value)| (name.to_owned(), value))
        .collect()
}

fn active_minutes(session: &Session) -> f64 {
    let requests = session.requests.iter().map(|request| &request.time);
    let events = requests.chain(&session.prompts);
    let mut times: Vec<i64> = events.map(|time| time.as_millisecond()).collect();
    times.sort();
    let gaps = times
        .windows(2)
        .map(|pair| (pair[1] - pair[0]).min(LONGEST_ACTIVE_GAP_MILLIS));
    (gaps.sum::<i64>() as f64 / 6.0).round() / 1e4
}

impl From<Tokens> for SummaryTokens {
    fn from(tokens: Tokens) -> Self {
        Self {
            input: tokens.input,
            output: tokens.output,
            cache_read: tokens.cache_read,
            cache_write: tokens.cache_write(),
            reasoning: 0,
            cache_write_5m: Some(tokens.cache_write_5m),
            cache_write_1h: Some(tokens.cache_write_1h),
        }
    }
}

impl From<Cost> for SummaryCost {
    fn from(cost: Cost) -> Self {
        Self {
            input: cost.input,
            output: cost.output,
            cache_read: cost.cache_read,
            cache_write: cost.cache_write,
            total: cost.total(),
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SummaryTokens {
    pub input: u64,
    pub output: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    pub reasoning: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cache_write_5m: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cache_write_1h: Option<u64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SummaryCost {
    pub input: Usd,
    pub output: Usd,
    pub cache_read: Usd,
    pub cache_write: Usd,
    pub total: Usd,
}

/// Where a cost comes from, best first.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum CostBasis {
    Reported,
    ReportedTotalAllocated,
    ListPrice,
    /// At least one request is unpriced, so the cost is a floor.
    Unknown,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct McpUse {
    pub calls: u64,
    pub errors: u64,
}
