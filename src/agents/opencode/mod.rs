//! The profile of OpenCode.

pub mod reader;

use super::action::{
    ASK_FOR_BRIEF_REPLIES, ASK_FOR_FEWER_SUBAGENTS,
    Action::{Habit, Set},
    COMPACT_OR_NEW, Lever,
};
use super::id::AgentId;
use super::models::hostings;
use super::profile::Profile;
use super::setting::{Key, Setting, SettingsFile, Syntax, Value};

impl AgentId {
    pub const OPENCODE: Self = Self::new("opencode");
}

pub const PROFILE: Profile = Profile {
    id: AgentId::OPENCODE,
    title: "OpenCode",
    co_author_words: &["opencode"],
    instruction_files: &["AGENTS.md", "CLAUDE.md"],
    settings: Some(SettingsFile {
        providers: &["anthropic", "google", "openai"],
        ..SettingsFile::new(&["opencode.json", "opencode.jsonc"], Syntax::Jsonc)
    }),
    actions: &[
        (Lever::Compaction, Set(COMPACTION)),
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
        (Lever::SubagentModel, Set(SUBAGENT_MODEL)),
        (Lever::SubagentUse, ASK_FOR_FEWER_SUBAGENTS),
        (Lever::ToolOutput, Set(TOOL_OUTPUT)),
    ],
    ..Profile::DEFAULT
};

const OTHER_PROVIDER: &str = "Change the provider if you reach the model through another.";

/// It compacts 20,000 short of `input`, and wants all three limits if it is given one.
const COMPACTION: Setting = Setting::new(
    &[
        Key(
            "provider.{provider}.models.{model}.limit.input",
            Value::ThresholdPlus(20_000),
        ),
        Key(
            "provider.{provider}.models.{model}.limit.context",
            Value::WindowIfAbsent,
        ),
        Key(
            "provider.{provider}.models.{model}.limit.output",
            Value::NumberIfAbsent(32_000),
        ),
    ],
    OTHER_PROVIDER,
);

const SMALLER: Value = Value::SmallerModel(|model| {
    let hosting = hostings(model?).next()?;
    Some(format!("{}/{}", hosting.provider, hosting.model))
});

const SUBAGENT_MODEL: Setting = Setting::new(
    &[
        Key("agent.explore.model", SMALLER),
        Key("agent.general.model", SMALLER),
    ],
    OTHER_PROVIDER,
);

const TOOL_OUTPUT: Setting = Setting::new(
    &[Key("tool_output.max_bytes", Value::AtMost(15_000))],
    "It does not cap file reads.",
);
