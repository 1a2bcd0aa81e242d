//! The profile of Gemini CLI.

pub mod reader;

use super::action::{
    ASK_FOR_BRIEF_REPLIES, ASK_FOR_FEWER_SUBAGENTS,
    Action::{Habit, Set},
    Lever, Place, Value,
};
use super::id::AgentId;
use super::profile::{InstructionLoading, Profile, Retention};

impl AgentId {
    pub const GEMINI: Self = Self::new("gemini");
}

const SETTINGS: Place = Place::file(".gemini/settings.json");

pub const PROFILE: Profile = Profile {
    id: AgentId::GEMINI,
    title: "Gemini CLI",
    co_author_words: &["gemini"],
    retention: Some(Retention {
        file: "settings.json",
        key: "general.sessionRetention",
        hours: hours_kept,
        session_id: |file| {
            let name = file.file_stem()?.to_str()?.strip_prefix("session-")?;
            name.rsplit('-').next()
        },
    }),
    instruction_files: &["GEMINI.md"],
    instruction_loading: InstructionLoading {
        follows_imports: true,
        ..InstructionLoading::VERBATIM
    },
    actions: &[
        (
            Lever::Compaction,
            Set(
                &[SETTINGS.set_to(
                    "model.compressionThreshold",
                    Value::Literal("0.12", " (of a 1M window)"),
                )],
                "",
            ),
        ),
        (
            Lever::FailingServers,
            Habit("Check each server in `/mcp`; drop a broken one with `gemini mcp remove NAME`."),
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
            Habit("Start a small job with `gemini --model flash`."),
        ),
        (
            Lever::SubagentModel,
            Set(
                &[SETTINGS.set_to(
                    "agents.overrides.NAME.modelConfig.model",
                    Value::Described("a Flash model"),
                )],
                ", for `generalist`, `codebase_investigator` and your own agents",
            ),
        ),
        (Lever::SubagentUse, ASK_FOR_FEWER_SUBAGENTS),
        (
            Lever::ToolOutput,
            Set(
                &[SETTINGS.set("tools.truncateToolOutputThreshold", "15000")],
                "; it caps only shell and MCP results",
            ),
        ),
    ],
    ..Profile::DEFAULT
};

/// Gemini CLI deletes nothing if the period is not one that it understands.
fn hours_kept(settings: &serde_json::Value) -> Option<i64> {
    let retention = &settings["general"]["sessionRetention"];
    let age = retention["maxAge"].as_str().unwrap_or("30d");
    let units = [('h', 1), ('d', 24), ('w', 7 * 24), ('m', 30 * 24)];
    let in_hours = |(unit, hours)| {
        age.strip_suffix(unit)?
            .parse::<i64>()
            .ok()?
            .checked_mul(hours)
    };
    let hours = units.into_iter().find_map(in_hours)?;
    (retention["enabled"] != false).then_some(hours)
}
