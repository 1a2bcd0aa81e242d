//! The profile of Gemini CLI.

pub mod reader;

use super::action::{
    ASK_FOR_BRIEF_REPLIES, ASK_FOR_FEWER_SUBAGENTS,
    Action::{Habit, Set},
    Lever,
};
use super::id::AgentId;
use super::personal::{Personal, PromptHook};
use super::profile::{InstructionLoading, Profile, Retention};
use super::setting::{Key, Setting, SettingsFile, Syntax, Trust, Value};

impl AgentId {
    pub const GEMINI: Self = Self::new("gemini");
}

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
    settings: Some(SettingsFile {
        trust: Some(TRUST),
        compacts_at_prompts: true,
        ..SettingsFile::new(&[".gemini/settings.json"], Syntax::JsonWithComments)
    }),
    personal: Some(PERSONAL),
    actions: &[
        (Lever::Compaction, Set(COMPACTION)),
        (
            Lever::FailingServers,
            Habit("Check each server in `/mcp`; list a broken one in `mcp.excluded`."),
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
        (Lever::SubagentModel, Set(SUBAGENT_MODEL)),
        (Lever::SubagentUse, ASK_FOR_FEWER_SUBAGENTS),
        (Lever::ToolOutput, Set(TOOL_OUTPUT)),
    ],
    ..Profile::DEFAULT
};

const PERSONAL: Personal = Personal {
    variable: ("GEMINI_CLI_HOME", ".gemini"),
    folder: ".gemini",
    file: "settings.json",
    prompt_hook: PromptHook::Entry(Syntax::JsonWithComments, "BeforeAgent"),
    has_status_line: false,
    refusal: "deny",
    // It tells a hook nothing of how it was started.
    is_attended: |caller| {
        let is_headless = |word: &String| {
            let flag = word.split('=').next().unwrap_or_default();
            ["-p", "--prompt", "--acp", "--experimental-acp"].contains(&flag)
        };
        (caller.process)()
            .is_some_and(|it| it.is_at_terminal && !it.arguments.iter().any(is_headless))
    },
    timer_tools: &[],
    approval: None,
    compact: "/compress",
    clear: "/clear",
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

const TRUST: Trust = Trust {
    how_to_grant: "start `gemini` here and trust the folder; each teammate must do so once",
    record: None,
};

const COMPACTION: Setting = Setting::new(
    &[Key(
        "model.compressionThreshold",
        Value::ThresholdOver(1_048_576),
    )],
    "It compacts only at a prompt, so never within a long turn.",
);

const SMALLER: Value = Value::SmallerModel(|model| {
    let own = model.filter(|model| model.starts_with("gemini-"));
    Some(own.unwrap_or("gemini-3.8-flash").to_owned())
});

const SUBAGENT_MODEL: Setting = Setting::new(
    &[
        Key("agents.overrides.generalist.modelConfig.model", SMALLER),
        Key(
            "agents.overrides.codebase_investigator.modelConfig.model",
            SMALLER,
        ),
    ],
    "Do the same for agents of your own.",
);

const TOOL_OUTPUT: Setting = Setting::new(
    &[Key(
        "tools.truncateToolOutputThreshold",
        Value::AtMost(15_000),
    )],
    "It caps only shell and MCP results.",
);
