//! What agents did and what it cost, in one model that every agent is read into.

mod commit_call;
mod effort;
pub mod fingerprint;
mod model_family;
mod model_id;
mod money;
mod prices;
mod session;
pub mod shell;
mod source;
mod summary;
mod tariff;
mod tokens;
mod unpriced;

pub use crate::agents::AgentId;
pub use commit_call::CommitCall;
pub use effort::Effort;
pub use model_family::least_cache_lifetime;
pub use model_id::plain_model_id;
pub use money::{Usd, apportion};
pub use prices::Prices;
pub use session::{
    Compaction, Edit, Gaps, PullRequestLink, Reasoning, Request, RequestKind, Session, StatedCost,
    Thread, ToolCall, day_of,
};
pub use source::{Passage, SourceId, SourceKind, join_path};
pub use summary::{CostBasis, McpUse, Summary, SummaryCost, SummaryTokens};
pub use tariff::{Extras, Rates, Tariff, Tier};
pub use tokens::{Cost, Tokens};
pub use unpriced::Unpriced;
