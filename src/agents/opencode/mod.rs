//! The profile of OpenCode.

pub mod reader;

use super::action::{
    ASK_FOR_BRIEF_REPLIES, ASK_FOR_FEWER_SUBAGENTS,
    Action::{Habit, Set},
    COMPACT_OR_NEW, Lever, Place, Value,
};
use super::id::AgentId;
use super::profile::Profile;

impl AgentId {
    pub const OPENCODE: Self = Self::new("opencode");
}

const CONFIG: Place = Place::file("opencode.json");
const SMALLER: Value = Value::Described("a smaller model");

pub const PROFILE: Profile = Profile {
    id: AgentId::OPENCODE,
    title: "OpenCode",
    co_author_words: &["opencode"],
    instruction_files: &["AGENTS.md", "CLAUDE.md"],
    actions: &[
        (
            Lever::Compaction,
            Habit("Run `/compact` when the context passes 120k tokens."),
        ),
        (
            Lever::FailingServers,
            Habit(
                "Run `opencode mcp list`; set `mcp.NAME.enabled` to `false` in `opencode.json` for \
                 a broken one.",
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
            Set(
                &[
                    CONFIG.set_to("agent.general.model", SMALLER),
                    CONFIG.set_to("agent.explore.model", SMALLER),
                ],
                "",
            ),
        ),
        (Lever::SubagentUse, ASK_FOR_FEWER_SUBAGENTS),
        (
            Lever::ToolOutput,
            Set(
                &[CONFIG.set("tool_output.max_bytes", "15000")],
                "; file reads may keep their own limit",
            ),
        ),
    ],
    ..Profile::DEFAULT
};
