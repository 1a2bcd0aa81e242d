//! The profile of Codex CLI.

pub mod reader;

use super::action::{
    ASK_FOR_FEWER_SUBAGENTS,
    Action::{Habit, Instruct, Set},
    COMPACT_OR_NEW, Lever,
};
use super::id::AgentId;
use super::personal::{Personal, PromptHook};
use super::profile::{InstructionLoading, Profile};
use super::setting::{Key, Setting, SettingsFile, Syntax, Trust, TrustRecord, Value};

impl AgentId {
    pub const CODEX: Self = Self::new("codex");
}

pub const PROFILE: Profile = Profile {
    id: AgentId::CODEX,
    title: "Codex CLI",
    co_author_words: &["codex"],
    instruction_files: &["AGENTS.md"],
    instruction_loading: InstructionLoading {
        max_bytes: 32 * 1024,
        ..InstructionLoading::VERBATIM
    },
    settings: Some(SettingsFile {
        trust: Some(TRUST),
        caps_reads: true,
        ..SettingsFile::new(&[".codex/config.toml"], Syntax::Toml)
    }),
    personal: Some(PERSONAL),
    actions: &[
        (Lever::Compaction, Set(COMPACTION)),
        (Lever::Effort, Set(EFFORT)),
        (
            Lever::FailingServers,
            Habit(
                "Check each server in `/mcp`; disable a broken one with `mcp_servers.NAME.enabled`.",
            ),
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
        (Lever::SubagentModel, Set(SUBAGENT_MODEL)),
        (Lever::SubagentUse, ASK_FOR_FEWER_SUBAGENTS),
        (Lever::ToolOutput, Set(TOOL_OUTPUT)),
    ],
    ..Profile::DEFAULT
};

const PERSONAL: Personal = Personal {
    variable: ("CODEX_HOME", ""),
    folder: ".codex",
    file: "hooks.json",
    prompt_hook: PromptHook::Entry(Syntax::Json, "UserPromptSubmit"),
    has_status_line: false,
    refusal: "block",
    // The header tells who began the session, and `codex exec resume` may have taken it over.
    is_attended: |caller| {
        let is_exec = |word: &String| word == "exec" || word == "e";
        caller.event["agent_id"].is_null()
            && (caller.header)()["payload"]["originator"] == "codex-tui"
            && (caller.process)().is_some_and(|it| !it.arguments.iter().any(is_exec))
    },
    timer_tools: &[],
    approval: Some("Codex asks you to trust the hook when it next starts."),
    compact: "/compact",
    clear: "/new",
};

const TRUST: Trust = Trust {
    how_to_grant: "start `codex` here and trust the folder; each teammate must do so once",
    record: Some(TrustRecord {
        variable: "CODEX_HOME",
        folder: ".codex",
        file: "config.toml",
        trusts: |config, root| config["projects"][root]["trust_level"] == "trusted",
    }),
};

const COMPACTION: Setting = Setting::new(
    &[Key(
        "model_auto_compact_token_limit",
        Value::ThresholdPlus(0),
    )],
    "",
);

const SMALLER: Value = Value::SmallerModel(|model| {
    let own = model.filter(|model| model.starts_with("gpt-"));
    Some(own.unwrap_or("gpt-6.1-terra").to_owned())
});

const SUBAGENT_MODEL: Setting = Setting::new(
    &[
        Key("agents.default_subagent_model", SMALLER),
        Key("review_model", SMALLER),
    ],
    "",
);

const TOOL_OUTPUT: Setting =
    Setting::new(&[Key("tool_output_token_limit", Value::AtMost(5000))], "");

const EFFORT: Setting = Setting::new(
    &[Key(
        "model_reasoning_effort",
        Value::OneOf(&["medium", "low", "minimal", "none"]),
    )],
    "",
);
