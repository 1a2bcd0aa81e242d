//! The rows of `sessions.jsonl` and `impact.jsonl`, as far as the stage reads them.

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize};

use super::number::Amount;

/// A JSON object's entries. Their order is data: it breaks ties.
pub type Entries<T> = Box<[(String, T)]>;

#[derive(Debug, Deserialize)]
#[serde(expecting = "a session")]
pub struct Session {
    pub session_id: String,
    pub harness: String,
    pub start: String,
    pub end: String,
    pub active_minutes: Amount,
    pub calls: Amount,
    pub turns: Amount,
    pub errors: Amount,
    pub retries: Amount,
    #[serde(default)]
    pub subagent_cost: Amount,
    pub tokens: PromptTokens,
    pub cost: Cost,
    #[serde(default, deserialize_with = "entries")]
    pub models: Entries<Amount>,
    #[serde(default, deserialize_with = "entries")]
    pub tools: Entries<Amount>,
    #[serde(default, deserialize_with = "entries")]
    pub mcp: Entries<McpUse>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
pub struct PromptTokens {
    pub input: Amount,
    pub cache_read: Amount,
    pub cache_write: Amount,
}

#[derive(Debug, Clone, Copy, Deserialize)]
pub struct Cost {
    pub input: Amount,
    pub output: Amount,
    pub cache_read: Amount,
    pub cache_write: Amount,
    pub total: Amount,
}

#[derive(Debug, Clone, Copy, Default, Deserialize)]
pub struct McpUse {
    pub calls: Amount,
    pub errors: Amount,
}

#[derive(Debug, Deserialize)]
#[serde(expecting = "a session's commits")]
pub struct Impact {
    pub session_id: String,
    pub link: Link,
    pub link_p: Option<f64>,
    pub commits: Vec<Commit>,
}

#[derive(Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Link {
    Trailer,
    Window,
}

/// A vendor is shown this as it is serialised.
#[derive(Debug, Serialize, Deserialize)]
pub struct Commit {
    #[serde(skip_serializing)]
    pub sha: String,
    ts: String,
    files: Amount,
    added: Amount,
    deleted: Amount,
    agent_trailer: Option<String>,
    on_default_branch: bool,
}

impl Session {
    /// The costliest; of several, the first.
    pub fn main_model(&self) -> Option<&str> {
        let costliest = self.models.iter().reduce(|best, next| {
            if next.1.get() > best.1.get() {
                next
            } else {
                best
            }
        });
        costliest.map(|(model, _)| model.as_str())
    }
}

impl Impact {
    pub fn is_pending(&self) -> bool {
        self.link == Link::Window && self.link_p.is_none() && !self.commits.is_empty()
    }
}

/// A list takes half the memory of a map, and there is one for each session.
fn entries<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    from: D,
) -> Result<Entries<T>, D::Error> {
    let map = Option::<IndexMap<String, T>>::deserialize(from)?;
    Ok(map.into_iter().flatten().collect())
}
