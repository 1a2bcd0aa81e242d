//! The profile of Kilo Code.

pub mod reader;

use super::action::{ASK_FOR_BRIEF_REPLIES, ASK_FOR_FEWER_SUBAGENTS, Action::Habit};
use super::action::{COMPACT_OR_NEW, Lever};
use super::id::AgentId;
use super::profile::Profile;

impl AgentId {
    pub const KILO: Self = Self::new("kilo");
}

pub const PROFILE: Profile = Profile {
    id: AgentId::KILO,
    title: "Kilo Code",
    co_author_words: &["kilocode", "kiloconnect"],
    instruction_files: &["AGENTS.md", "CLAUDE.md"],
    actions: &[
        (
            Lever::Compaction,
            Habit("Run `/compact` when the context passes 120k tokens."),
        ),
        (
            Lever::FailingServers,
            Habit(
                "Run `kilo mcp list`; set `mcp.NAME.enabled` to `false` in `kilo.json` for a broken one.",
            ),
        ),
        (Lever::FreshStart, COMPACT_OR_NEW),
        (Lever::ReplyLength, ASK_FOR_BRIEF_REPLIES),
        (
            Lever::SmallJobModel,
            Habit("Pick a smaller model with `/models` before a small job."),
        ),
        (
            Lever::SubagentModel,
            Habit(
                "Set `agent.general.model` and `agent.explore.model` to a smaller model in `kilo.json`.",
            ),
        ),
        (Lever::SubagentUse, ASK_FOR_FEWER_SUBAGENTS),
    ],
    ..Profile::DEFAULT
};
