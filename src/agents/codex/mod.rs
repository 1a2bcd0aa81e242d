//! The profile of Codex CLI.

pub mod reader;

use super::action::{
    ASK_FOR_FEWER_SUBAGENTS,
    Action::{Habit, Instruct, Set},
    COMPACT_OR_NEW, Lever, Place, Value,
};
use super::id::AgentId;
use super::profile::{InstructionLoading, Profile};

impl AgentId {
    pub const CODEX: Self = Self::new("codex");
}

const CONFIG: Place = Place::File("~/.codex/config.toml", ["", " = "]);

pub const PROFILE: Profile = Profile {
    id: AgentId::CODEX,
    title: "Codex CLI",
    co_author_words: &["codex"],
    instruction_files: &["AGENTS.md"],
    instruction_loading: InstructionLoading {
        max_bytes: 32 * 1024,
        ..InstructionLoading::VERBATIM
    },
    actions: &[
        (
            Lever::Compaction,
            Set(
                &[CONFIG.set("model_auto_compact_token_limit", "120000")],
                "",
            ),
        ),
        (
            Lever::FailingServers,
            Habit("Check each server in `/mcp`; drop a broken one with `codex mcp remove NAME`."),
        ),
        (Lever::FreshStart, COMPACT_OR_NEW),
        (
            Lever::ReplyLength,
            Instruct("brief replies with no closing summary, and leave `model_verbosity` at `low`"),
        ),
        (
            Lever::SmallJobModel,
            Habit("Start a small job with `codex --model gpt-6.1-terra`."),
        ),
        (
            Lever::SubagentModel,
            Set(
                &[CONFIG.set_to(
                    "agents.default_subagent_model",
                    Value::Described("a smaller model, such as `gpt-6-luna`,"),
                )],
                "",
            ),
        ),
        (Lever::SubagentUse, ASK_FOR_FEWER_SUBAGENTS),
        (
            Lever::ToolOutput,
            Set(&[CONFIG.set("tool_output_token_limit", "5000")], ""),
        ),
    ],
    ..Profile::DEFAULT
};
