//! The profile of Pi.

pub mod reader;

use super::action::{
    ASK_FOR_BRIEF_REPLIES,
    Action::{Habit, Instruct, Set},
    COMPACT_OR_NEW, Lever,
};
use super::id::AgentId;
use super::personal::{Personal, PromptHook};
use super::profile::Profile;
use super::setting::{Key, Setting, SettingsFile, Syntax, Trust, Value};

impl AgentId {
    pub const PI: Self = Self::new("pi");
}

pub const PROFILE: Profile = Profile {
    id: AgentId::PI,
    title: "Pi",
    co_author_words: &["pi"],
    instruction_files: &["AGENTS.md", "CLAUDE.md"],
    settings: Some(SettingsFile {
        trust: Some(TRUST),
        providers: &["anthropic", "google", "openai", "openai-codex"],
        ..SettingsFile::new(&[".pi/settings.json"], Syntax::Json)
    }),
    personal: Some(PERSONAL),
    actions: &[
        (Lever::ShortCache, Habit("Unset `PI_CACHE_RETENTION`.")),
        (
            Lever::CacheLifetime,
            Habit("Export `PI_CACHE_RETENTION=long` before you start `pi`."),
        ),
        (Lever::Compaction, Set(COMPACTION)),
        (Lever::Effort, Set(EFFORT)),
        (Lever::FreshStart, COMPACT_OR_NEW),
        (
            Lever::FailingServers,
            Habit("Disable a broken server with `mcpServers.NAME.enabled` in `.pi/mcp.json`."),
        ),
        (Lever::ReplyLength, ASK_FOR_BRIEF_REPLIES),
        (
            Lever::SmallJobModel,
            Habit("Pick a smaller model with `/model` before a small job."),
        ),
        (
            Lever::ToolOutput,
            Instruct("large files to be read in parts, with `offset` and `limit`"),
        ),
    ],
    ..Profile::DEFAULT
};

const PERSONAL: Personal = Personal {
    variable: ("PI_CODING_AGENT_DIR", ""),
    folder: ".pi/agent",
    file: "extensions/git-decide.js",
    prompt_hook: PromptHook::Extension(include_str!("guard.js")),
    has_status_line: false,
    refusal: "block",
    is_attended: |caller| caller.event["mode"] == "tui" && caller.event["source"] == "interactive",
    timer_tools: &[],
    approval: None,
    compact: "/compact",
    clear: "/new",
};

const TRUST: Trust = Trust {
    how_to_grant: "start `pi` here and trust the folder; each teammate must do so once",
    record: None,
};

/// A reserve for all models would leave one with a smaller window compacting without end.
const COMPACTION: Setting = Setting::new(
    &[Key(
        "compaction.modelOverrides.{provider}/{model}.reserveTokens",
        Value::WindowLessThreshold,
    )],
    "It holds for that model alone.",
);

const EFFORT: Setting = Setting::new(
    &[Key(
        "defaultThinkingLevel",
        Value::OneOf(&["medium", "low", "minimal", "off"]),
    )],
    "",
);
