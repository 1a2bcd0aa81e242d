//! The profile of Claude Code.

pub mod reader;

use super::action::{
    ASK_FOR_BRIEF_REPLIES, ASK_FOR_FEWER_SUBAGENTS,
    Action::{Habit, Set},
    Lever, Place, Value,
};
use super::id::AgentId;
use super::profile::{InstructionLoading, Profile, Retention};

impl AgentId {
    pub const CLAUDE_CODE: Self = Self::new("claude-code");
}

const SETTINGS: Place = Place::File(".claude/settings.json", ["\"", "\": "]);
const ENV: Place = Place::Environment;

pub const PROFILE: Profile = Profile {
    id: AgentId::CLAUDE_CODE,
    title: "Claude Code",
    co_author_words: &["claude"],
    has_signed: |message| {
        let mut keys = message
            .lines()
            .filter_map(|line| Some(line.split_once(':')?.0));
        keys.any(|key| key.trim().eq_ignore_ascii_case("claude-session"))
            || message.contains("Generated with [Claude Code]")
    },
    undercounts_output: true,
    retention: Some(Retention {
        file: "settings.json",
        key: "cleanupPeriodDays",
        hours: |settings| {
            let days = settings["cleanupPeriodDays"].as_i64().unwrap_or(30);
            Some(days.saturating_mul(24))
        },
        session_id: |file| {
            let name = file.file_stem()?.to_str()?;
            (file.iter().count() == 2 && !name.starts_with("agent-")).then_some(name)
        },
    }),
    instruction_files: &["CLAUDE.md", "AGENTS.md"],
    instruction_loading: InstructionLoading {
        also: &[".claude/CLAUDE.md", ".claude/rules"],
        follows_imports: true,
        drops_comments: true,
        ..InstructionLoading::VERBATIM
    },
    actions: &[
        (
            Lever::CacheLifetime,
            Set(
                &[SETTINGS.set("promptCacheTtl", "\"1h\"")],
                " (before 2.1.242, export `ENABLE_PROMPT_CACHING_1H=1`)",
            ),
        ),
        (
            Lever::Compaction,
            Set(
                &[SETTINGS.set("autoCompactWindow", "150000")],
                "; it compacts about 30k short of that",
            ),
        ),
        (
            Lever::FailingServers,
            Habit("Check each server in `/mcp`; drop a broken one with `claude mcp remove NAME`."),
        ),
        (
            Lever::FreshStart,
            Habit(
                "Above 80k tokens, run `/compact` before you step away, or `/clear` when you return.",
            ),
        ),
        (Lever::ReplyLength, ASK_FOR_BRIEF_REPLIES),
        (
            Lever::SmallJobModel,
            Habit("Start a small job with `claude --model sonnet`."),
        ),
        (
            Lever::SubagentModel,
            Set(
                &[
                    ENV.set_to(
                        "CLAUDE_CODE_SUBAGENT_MODEL",
                        Value::Literal("sonnet", " (or `haiku`)"),
                    ),
                    ENV.set("CLAUDE_CODE_SUBAGENT_MODEL_FORCE", "1"),
                ],
                "",
            ),
        ),
        (Lever::SubagentUse, ASK_FOR_FEWER_SUBAGENTS),
        (
            Lever::ToolOutput,
            Set(
                &[
                    ENV.set("CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS", "5000"),
                    ENV.set("MAX_MCP_OUTPUT_TOKENS", "5000"),
                    SETTINGS.set("bashOutputMaxChars", "15000"),
                ],
                "",
            ),
        ),
    ],
    ..Profile::DEFAULT
};
