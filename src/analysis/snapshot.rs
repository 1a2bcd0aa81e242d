//! A session as the ledger keeps it: figures, ids, and model, tool and server names.

use std::fmt;
use std::ops::RangeInclusive;

use jiff::Timestamp;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::unpriced::UnpricedUse;
use super::{Coverage, Observed, Saving, SmallMap, SourceUse, Work};
use crate::usage::{AgentId, CostBasis, McpUse, Session, SourceId, Tokens, Usd, day_of};

/// Names a session across machines.
#[derive(
    Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
pub struct SessionKey {
    #[serde(rename = "harness")]
    pub agent: AgentId,
    pub id: String,
}

impl SessionKey {
    pub fn of(session: &Session) -> Self {
        Self {
            agent: session.agent,
            id: session.id.clone(),
        }
    }
}

impl fmt::Display for SessionKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.agent, self.id)
    }
}

/// Where a snapshot's figures come from, coarsest first.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// An analyze stage's totals, which have no single requests.
    Analyze,
    Transcript,
}

/// A cumulative record of a session, or of the part of one that its `coverage` names.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Snapshot {
    pub session: SessionKey,
    pub source: Source,
    /// Source records read. Of two sightings, the one that read more is the later.
    pub records: u64,
    /// The version of the code that derived these figures.
    pub parser: u32,
    /// The date of the price table.
    pub prices: String,
    pub cost_basis: CostBasis,
    /// A pseudonym.
    pub user: Option<String>,
    /// Where the session's own work begins: anything earlier in its transcript is a replay.
    #[schemars(with = "String")]
    pub start: Timestamp,
    #[schemars(with = "String")]
    pub end: Timestamp,
    /// Hashes of the last request of each turn, by which a copy of this session is recognised.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub marks: Vec<String>,
    #[serde(default, skip_serializing_if = "Coverage::is_empty")]
    pub coverage: Coverage,
    pub active_minutes: f64,
    /// Absent from an analyze stage's totals, and from rows of the first release.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observed: Option<Observed>,
    pub errors: u64,
    pub retries: u64,
    pub models: SmallMap<String, ModelUse>,
    #[serde(default, skip_serializing_if = "SmallMap::is_empty")]
    pub tools: SmallMap<String, u64>,
    #[serde(default, skip_serializing_if = "SmallMap::is_empty")]
    pub mcp: SmallMap<String, McpUse>,
    /// What its contexts were made of: a source, how often it came in, and its tokens in all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<SourceUse>,
    /// The highest percentage seen of each of the plan's limits, by the limit's minutes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub limits: Vec<(u64, f64)>,
    /// The session, cut at every candidate commit, change of branch and UTC midnight.
    pub segments: Vec<Segment>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ModelUse {
    pub requests: u64,
    pub tokens: Tokens,
    /// Absent when the model is unpriced.
    pub usd: Option<Usd>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Segment {
    /// The time of its last prompt or request. It belongs to a commit whose cut is no earlier.
    #[schemars(with = "String")]
    pub end: Timestamp,
    /// A hash of the name of the branch that it ran on. Readers find the name in git.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    pub work: Work,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unpriced: Vec<UnpricedUse>,
    /// Each of the session's `sources`' share of what this segment paid for context, in 10,000ths.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<u64>,
}

/// What the ledger holds in place of a branch's name.
pub fn branch_key(name: &str) -> String {
    crate::digest::sha256_hex(name, 12)
}

impl Snapshot {
    pub fn day(&self) -> Date {
        day_of(self.start)
    }

    pub fn last_day(&self) -> Date {
        day_of(self.end)
    }

    pub fn days(&self) -> RangeInclusive<Date> {
        self.day()..=self.last_day()
    }

    pub fn usd(&self) -> Usd {
        self.segments.iter().map(|segment| segment.work.usd()).sum()
    }

    pub fn work(&self) -> Work {
        self.segments.iter().map(|segment| &segment.work).sum()
    }

    /// Like `work`, without what is kept by name.
    pub fn figures(&self) -> Work {
        let mut figures = Work::default();
        self.segments
            .iter()
            .for_each(|it| figures += &it.work.figures());
        figures
    }

    /// What one piece of advice would have saved, by its key in [`Work::savings`].
    pub fn saving(&self, key: &str) -> Saving {
        let mut total = Saving::default();
        let savings = self
            .segments
            .iter()
            .filter_map(|it| it.work.savings.get(key));
        savings.for_each(|&saving| total += saving);
        total
    }

    pub fn usd_of(&self, source: &SourceId) -> Usd {
        let parts = self
            .segments
            .iter()
            .filter_map(|it| it.work.sources.get(source));
        parts.copied().sum()
    }

    /// The model that cost most.
    pub fn main_model(&self) -> Option<&str> {
        let models = self.models.iter().rev();
        let (name, _) = models.max_by_key(|(_, model)| (model.usd, model.requests))?;
        Some(name)
    }
}
