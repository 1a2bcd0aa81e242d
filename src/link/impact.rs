//! A session's commits: one row of `impact.jsonl`.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::usage::AgentId;

/// One row of `impact.jsonl`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ImpactRow {
    pub v: u32,
    pub session_id: String,
    #[serde(rename = "harness")]
    pub agent: AgentId,
    /// The name of the repository's folder.
    pub repo_label: String,
    pub link: ImpactLink,
    /// Null while the link is undecided.
    pub link_p: Option<f64>,
    pub commits: Vec<ImpactCommit>,
    pub added: u64,
    pub deleted: u64,
    pub commits_kept: u64,
    pub commits_reverted: u64,
}

/// What proposed a link.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ImpactLink {
    /// The commits' messages name the session's agent.
    Trailer,
    Window,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ImpactCommit {
    /// Whole, or cut to no fewer than 7 digits.
    pub sha: String,
    /// The author time.
    #[schemars(with = "String")]
    pub ts: Timestamp,
    /// A pseudonym.
    pub author: Option<String>,
    pub files: u64,
    pub added: u64,
    pub deleted: u64,
    pub agent_trailer: Option<String>,
    pub on_default_branch: bool,
    pub reverted_by: Option<String>,
}
