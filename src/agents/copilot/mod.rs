//! The profile of GitHub Copilot CLI.

pub mod reader;

use super::action::{ASK_FOR_BRIEF_REPLIES, ASK_FOR_FEWER_SUBAGENTS, Action::Habit};
use super::action::{COMPACT_OR_NEW, Lever};
use super::id::AgentId;
use super::profile::{InstructionLoading, Profile};

impl AgentId {
    pub const COPILOT: Self = Self::new("copilot");
}

pub const PROFILE: Profile = Profile {
    id: AgentId::COPILOT,
    title: "Copilot CLI",
    // A plain `Copilot` as co-author is often only a review's suggestion. This is the CLI's own.
    has_signed: |message| message.contains("<223556219+Copilot@"),
    instruction_files: &["AGENTS.md"],
    instruction_loading: InstructionLoading {
        also: &[".github/copilot-instructions.md", "CLAUDE.md"],
        ..InstructionLoading::VERBATIM
    },
    actions: &[
        (
            Lever::Compaction,
            Habit("Run `/compact` when `/context` shows over 120k tokens."),
        ),
        (
            Lever::FailingServers,
            Habit(
                "Check each server with `/mcp show`; turn a broken one off with `/mcp disable NAME`.",
            ),
        ),
        (Lever::FreshStart, COMPACT_OR_NEW),
        (Lever::ReplyLength, ASK_FOR_BRIEF_REPLIES),
        (
            Lever::SmallJobModel,
            Habit("Pick a smaller model with `/model` before a small job."),
        ),
        (
            Lever::SubagentModel,
            Habit("Name a smaller `model` in each agent's file under `.github/agents`."),
        ),
        (Lever::SubagentUse, ASK_FOR_FEWER_SUBAGENTS),
    ],
    ..Profile::DEFAULT
};
