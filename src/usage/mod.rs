//! What agents did and what it cost, in one model that every agent is read into.

mod commit_call;
pub mod fingerprint;
mod model_id;
mod money;
mod prices;
mod session;
mod summary;
mod tokens;

pub use crate::agents::AgentId;
pub use commit_call::CommitCall;
pub use model_id::plain_model_id;
pub use money::{Usd, apportion};
pub use prices::{Extras, Prices, Rates, Tariff};
pub use session::{Compaction, Edit, PullRequestLink, Request, Session, Thread, ToolCall, day_of};
pub use summary::{CostBasis, McpUse, Summary, SummaryCost, SummaryTokens};
pub use tokens::{Cost, Tokens};
