//! The profile of Qwen Code.

pub mod reader;

use super::action::{ASK_FOR_BRIEF_REPLIES, ASK_FOR_FEWER_SUBAGENTS, Action::Habit, Lever};
use super::id::AgentId;
use super::profile::{InstructionLoading, Profile};

impl AgentId {
    pub const QWEN: Self = Self::new("qwen");
}

pub const PROFILE: Profile = Profile {
    id: AgentId::QWEN,
    title: "Qwen Code",
    co_author_words: &["qwen"],
    instruction_files: &["QWEN.md"],
    instruction_loading: InstructionLoading {
        also: &["AGENTS.md"],
        follows_imports: true,
        ..InstructionLoading::VERBATIM
    },
    actions: &[
        (
            Lever::Compaction,
            Habit("Run `/compress` when the context passes 120k tokens."),
        ),
        (
            Lever::FailingServers,
            Habit("Check each server in `/mcp`, and disable a broken one there."),
        ),
        (
            Lever::FreshStart,
            Habit(
                "Above 80k tokens, run `/compress` before you step away, or `/clear` when you return.",
            ),
        ),
        (Lever::ReplyLength, ASK_FOR_BRIEF_REPLIES),
        (
            Lever::SmallJobModel,
            Habit("Pick a smaller model with `/model` before a small job."),
        ),
        (
            Lever::SubagentModel,
            Habit("Name a smaller `model` in each agent's file under `.qwen/agents`."),
        ),
        (Lever::SubagentUse, ASK_FOR_FEWER_SUBAGENTS),
        (
            Lever::ToolOutput,
            Habit("Set `tools.truncateToolOutputThreshold` to `15000` in `.qwen/settings.json`."),
        ),
    ],
    ..Profile::DEFAULT
};
