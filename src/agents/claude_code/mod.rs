//! The profile of Claude Code.

pub mod reader;

use super::action::{
    ASK_FOR_BRIEF_REPLIES, ASK_FOR_FEWER_SUBAGENTS,
    Action::{Habit, Set},
    Lever,
};
use super::id::AgentId;
use super::personal::{Personal, PromptHook};
use super::profile::{InstructionLoading, Profile, Retention};
use super::setting::{Key, Setting, SettingsFile, Syntax, Value};

impl AgentId {
    pub const CLAUDE_CODE: Self = Self::new("claude-code");
}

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
    settings: Some(SettingsFile {
        stronger_path: Some(".claude/settings.local.json"),
        caps_reads: true,
        ..SettingsFile::new(&[".claude/settings.json"], Syntax::Json)
    }),
    personal: Some(PERSONAL),
    actions: &[
        (Lever::CacheLifetime, Set(LONG_CACHE)),
        (Lever::Compaction, Set(COMPACTION)),
        (Lever::Effort, Set(EFFORT)),
        (
            Lever::FailingServers,
            Habit("Check each server in `/mcp`, and disable a broken one there."),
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
        (Lever::SubagentModel, Set(SUBAGENT_MODEL)),
        (Lever::ShortCache, Set(SHORT_CACHE)),
        (Lever::SubagentUse, ASK_FOR_FEWER_SUBAGENTS),
        (Lever::ToolOutput, Set(TOOL_OUTPUT)),
    ],
    ..Profile::DEFAULT
};

const PERSONAL: Personal = Personal {
    variable: ("CLAUDE_CONFIG_DIR", ""),
    folder: ".claude",
    file: "settings.json",
    prompt_hook: PromptHook::Entry(Syntax::Json, "UserPromptSubmit"),
    has_status_line: true,
    refusal: "block",
    is_attended: |caller| {
        let is_typed = caller.event["source"]
            .as_str()
            .is_none_or(|it| it == "user");
        is_typed && (caller.variable)("CLAUDE_CODE_SESSION_ATTENDED").is_some_and(|it| it == "1")
    },
    timer_tools: &["CronCreate", "ScheduleWakeup"],
    approval: None,
    compact: "/compact",
    clear: "/clear",
};

const LONG_CACHE: Setting = Setting {
    keys: &[Key("promptCacheTtl", Value::OneOf(&["1h"]))],
    stronger: &[
        Key("env.CLAUDE_CODE_PROMPT_CACHE_TTL", Value::OneOf(&["1h"])),
        Key("env.ENABLE_PROMPT_CACHING_1H", Value::OneOf(&["1", "true"])),
    ],
    remark: "It needs version 2.1.242, and leaves subagents as they are.",
};

const SHORT_CACHE: Setting = Setting {
    keys: &[Key("promptCacheTtl", Value::OneOf(&["5m"]))],
    stronger: &[Key(
        "env.CLAUDE_CODE_PROMPT_CACHE_TTL",
        Value::OneOf(&["5m"]),
    )],
    remark: "",
};

/// It compacts this far short of the window that it is given.
const MARGIN: u64 = 33_000;

const COMPACTION: Setting = Setting {
    keys: &[Key("autoCompactWindow", Value::ThresholdPlus(MARGIN))],
    stronger: &[Key(
        "env.CLAUDE_CODE_AUTO_COMPACT_WINDOW",
        Value::ThresholdPlus(MARGIN),
    )],
    remark: "",
};

/// Explore heeds the model only when forced, which would also move a smaller subagent up to it.
const SUBAGENT_MODEL: Setting = Setting::new(
    &[
        Key("env.CLAUDE_CODE_SUBAGENT_MODEL", Value::SmallerModel(alias)),
        Key(
            "env.CLAUDE_CODE_SUBAGENT_MODEL_FORCE",
            Value::TextIfAllPremium("1"),
        ),
    ],
    "",
);

const TOOL_OUTPUT: Setting = Setting::new(
    &[
        Key("bashOutputMaxChars", Value::AtMost(15_000)),
        Key(
            "env.CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS",
            Value::Text("5000"),
        ),
        Key("env.MAX_MCP_OUTPUT_TOKENS", Value::Text("5000")),
    ],
    "",
);

/// An alias holds with every provider, and follows new versions.
fn alias(model: Option<&str>) -> Option<String> {
    let is_haiku = model.is_some_and(|model| model.contains("haiku"));
    Some(if is_haiku { "haiku" } else { "sonnet" }.to_owned())
}

const EFFORT: Setting = Setting::new(&[Key("effortLevel", Value::OneOf(&["medium", "low"]))], "");
