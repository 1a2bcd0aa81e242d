//! `status --json`. These types are a contract: fields are added, never changed.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::Status;
use super::model::{BranchStatus, SessionStatus};
use crate::usage::{AgentId, Usd};

/// What the work at hand has cost so far, in US dollars at list prices.
#[derive(Serialize, JsonSchema)]
pub struct Document {
    v: u32,
    /// The live or latest session.
    session: Option<Session>,
    /// Null outside a repository.
    branch: Option<Branch>,
}

#[derive(Serialize, JsonSchema)]
struct Session {
    session_id: String,
    harness: AgentId,
    /// Null if none of it has a price.
    usd: Option<Usd>,
    /// What unpriced models probably cost. It is not in `usd`.
    estimated_usd: Usd,
    #[schemars(with = "String")]
    last_active: Timestamp,
    /// Null if its size is not known, as just after a compaction.
    context: Option<Context>,
}

#[derive(Serialize, JsonSchema)]
struct Context {
    tokens: u64,
    /// The largest, largest first.
    sources: Vec<Source>,
    /// What the next request pays for it, if the cache is warm. Null if the model has no price.
    warm_usd: Option<Usd>,
    cold_usd: Option<Usd>,
    #[schemars(with = "String")]
    cache_expires: Timestamp,
}

#[derive(Serialize, JsonSchema)]
struct Source {
    kind: &'static str,
    name: String,
    tokens: u64,
}

#[derive(Serialize, JsonSchema)]
struct Branch {
    /// Null on a detached head.
    name: Option<String>,
    /// The committed and the uncommitted together. Null if none of it is known.
    usd: Option<Usd>,
    /// The report's total for the commits that the default branch lacks.
    committed_usd: Option<Usd>,
    uncommitted_usd: Option<Usd>,
    /// What unpriced models probably cost. It is not in `usd`.
    estimated_usd: Usd,
    /// Sessions on it that made no commit and have nothing left to commit. It is not in `usd`.
    related_usd: Usd,
    /// Null with too little history.
    usual_usd: Option<Usd>,
    /// The guardrail's limit.
    limit_usd: Option<Usd>,
}

pub fn document(status: &Status) -> Document {
    Document {
        v: 1,
        session: status.session.as_ref().map(session),
        branch: status.branch.as_ref().map(branch),
    }
}

fn session(session: &SessionStatus) -> Session {
    let sources = session.sources.iter().map(|(id, tokens)| Source {
        kind: id.kind.id(),
        name: id.to_string(),
        tokens: *tokens,
    });
    let outlook = session.outlook.as_ref();
    Session {
        session_id: session.key.id.clone(),
        harness: session.key.agent,
        usd: session.cost.known(),
        estimated_usd: session.cost.estimated,
        last_active: session.last_active,
        context: outlook.map(|outlook| Context {
            tokens: outlook.tokens,
            sources: sources.collect(),
            warm_usd: outlook.price.map(|price| price.warm),
            cold_usd: outlook.price.map(|price| price.cold),
            cache_expires: outlook.cache_expires,
        }),
    }
}

fn branch(branch: &BranchStatus) -> Branch {
    Branch {
        name: branch.name.clone(),
        usd: branch.cost().known(),
        committed_usd: branch.committed.known(),
        uncommitted_usd: branch.uncommitted.known(),
        estimated_usd: branch.cost().estimated,
        related_usd: branch.related,
        usual_usd: branch.usual.as_ref().map(|usual| usual.usd),
        limit_usd: branch.limit,
    }
}
