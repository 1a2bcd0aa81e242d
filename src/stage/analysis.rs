//! `analysis.json`: its shape, and the whole of it, to be written back.
//!
//! Questions are made from the public fields alone. Later stages refuse a file that breaks the
//! others, and it is better to hear so before paying for answers.
#![expect(dead_code, reason = "the private fields are only checked")]

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Number, Value};

use super::files;
use super::number::{Amount, Count, UpToOne};
use crate::error::Result;
use crate::points::Verdict;

type Share = UpToOne<0>;

pub struct Analysis {
    /// With its key order and number types.
    pub document: Value,
    pub parts: Parts,
}

#[derive(Deserialize)]
#[serde(expecting = "an analysis", deny_unknown_fields)]
pub struct Parts {
    v: UpToOne<1>,
    generated: String,
    pub period: Period,
    filters: HashMap<String, IgnoredAny>,
    totals: Totals,
    coverage: HashMap<String, Coverage>,
    by: Breakdowns,
    pub metrics: Vec<Metric>,
    pub outliers: Vec<Outlier>,
    pub recommendations: Vec<Recommendation>,
}

#[derive(Deserialize)]
pub struct Period {
    from: String,
    to: String,
    pub days: Number,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Totals {
    cost: Cost,
    tokens: Tokens,
    calls: Count,
    sessions: Count,
    turns: Count,
    projects: Count,
    subagent_cost: Amount,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Cost {
    input: Amount,
    output: Amount,
    cache_read: Amount,
    cache_write: Amount,
    total: Amount,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Tokens {
    input: Count,
    output: Count,
    cache_read: Count,
    cache_write: Count,
    reasoning: Count,
    cache_write_5m: Option<Count>,
    cache_write_1h: Option<Count>,
}

#[derive(Deserialize)]
struct Coverage {
    events: Count,
    sessions: Count,
    sources: Vec<String>,
    cost_basis_share: HashMap<String, Share>,
    unpriced_calls: Count,
}

#[derive(Deserialize)]
struct Breakdowns {
    day: Vec<Day>,
    harness: Vec<Part>,
    model: Vec<Part>,
    project: Vec<Part>,
    tool: Vec<Part>,
    mcp: Vec<Server>,
}

#[derive(Deserialize)]
struct Day {
    day: String,
}

#[derive(Deserialize)]
struct Part {
    name: String,
    cost: Amount,
    calls: Count,
}

#[derive(Deserialize)]
struct Server {
    server: String,
    calls: Count,
    errors: Count,
    #[serde(deserialize_with = "Option::deserialize")]
    error_rate: Option<Share>,
}

#[derive(Deserialize)]
pub struct Metric {
    pub id: String,
    pub definition: String,
    name: String,
    #[serde(deserialize_with = "Option::deserialize")]
    value: Option<Number>,
    unit: String,
    n: Count,
    session_ids: Vec<String>,
}

#[derive(Deserialize)]
pub struct Outlier {
    pub metric: String,
    pub group: Option<String>,
    pub session_id: Option<String>,
    pub value: Number,
    pub baseline: Number,
    pub score: Number,
    pub n: Number,
    method: Method,
    session_ids: Vec<String>,
    flagged: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Method {
    RobustZ,
}

#[derive(Deserialize)]
pub struct Recommendation {
    pub id: String,
    pub candidate: String,
    pub harness: Option<String>,
    pub evidence: Vec<Evidence>,
    #[serde(deserialize_with = "Option::deserialize")]
    p_yes: Option<Share>,
    #[serde(deserialize_with = "Option::deserialize")]
    verdict: Option<Verdict>,
}

#[derive(Deserialize)]
pub struct Evidence {
    pub metric: String,
    pub value: Value,
}

impl Analysis {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = files::read(path).map_err(|error| {
            error.with_hint("run the analyze stage first, or name its folder with --in")
        })?;
        let parts = files::parse(&bytes, path)?;
        let document = files::parse(&bytes, path)?;
        Ok(Self { document, parts })
    }
}
