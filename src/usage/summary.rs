//! A session in totals: one row of `sessions.jsonl`.

use indexmap::IndexMap;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Harness, Session, Usd};

/// One row of `sessions.jsonl`. The keys of its maps are in order of first use.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Summary {
    pub v: u32,
    pub session_id: String,
    pub harness: Harness,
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
    pub fn of(_session: &Session) -> Self {
        todo!()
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
