//! How a piece of advice is followed in one agent.

use super::setting::Setting;

/// A thing that advice can change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lever {
    CacheLifetime,
    Compaction,
    Effort,
    FailingServers,
    FreshStart,
    ReplyLength,
    ShortCache,
    SmallJobModel,
    SubagentModel,
    SubagentUse,
    ToolOutput,
}

pub enum Action {
    /// Keys of the agent's project settings, which `apply` can write.
    Set(Setting),
    /// What to ask of the model, in the agent's first instruction file.
    Instruct(&'static str),
    /// Something that only a person can do.
    Habit(&'static str),
}

pub const ASK_FOR_BRIEF_REPLIES: Action = Action::Instruct("brief replies with no closing summary");
pub const ASK_FOR_FEWER_SUBAGENTS: Action =
    Action::Instruct("single look-ups to be done without a subagent");
pub const COMPACT_OR_NEW: Action = Action::Habit(
    "Above 80k tokens, run `/compact` before you step away, or `/new` when you return.",
);
