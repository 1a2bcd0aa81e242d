//! What Codex puts in a context beside replies, and what its scripts print.

use std::sync::LazyLock;

use regex::Regex;

use crate::transcripts::draft::Draft;
use crate::transcripts::escapes;
use crate::transcripts::json::Json;
use crate::transcripts::log::{Key, key};
use crate::transcripts::passages::NOTIFICATIONS;
use crate::usage::{SourceId, SourceKind};

/// Codex turns a limit in tokens into bytes by this.
const BYTES_PER_TOKEN: u64 = 4;

/// A string that a script gives to `exec_command`, or the MCP server whose tool it calls.
static SCRIPT_PART: LazyLock<Regex> = LazyLock::new(|| {
    let source = r#"(?-u:\b)(cmd|workdir)"?: *"((?:[^"\\]|\\.)*)"|tools\.mcp__([0-9A-Za-z_]+?)__"#;
    Regex::new(source).expect("tests compile the pattern")
});

/// A message from the person, from another agent or from Codex itself.
pub fn message(item: Json, key: Key, draft: &mut Draft) {
    for passage in item.get("content").passages() {
        let starts = |prefix| passage.word().starts_with(prefix);
        let source = if starts("# AGENTS.md instructions") || starts("<user_instructions>") {
            SourceKind::Instructions.named("AGENTS.md")
        } else if starts("<skills_instructions>") {
            SourceKind::Instructions.named(SourceId::SKILL_LIST)
        } else if starts("<skill>") {
            SourceKind::Instructions.named(SourceId::SKILLS)
        } else if starts("<subagent_notification>") || !item.get("role").exists() {
            SourceKind::Tool.named(NOTIFICATIONS)
        } else if starts("<environment_context>") || item.get("role").word() != "user" {
            SourceKind::Other.rest()
        } else {
            SourceKind::Conversation.rest()
        };
        draft.passage(key, &source, passage.content_chars());
    }
}

/// Codex stores some results whole, beside the limit at which it cut what it sent.
pub fn cut_result(record: Json, draft: &mut Draft) {
    let limit = record
        .get("metadata")
        .get("fallback_token_limit_override")
        .count();
    if limit > 0
        && let Some(tool) = draft.tool(key(&[record.get("payload").get("call_id").word()]))
    {
        let sent = u32::try_from(limit.saturating_mul(BYTES_PER_TOKEN)).unwrap_or(u32::MAX);
        tool.result_chars = tool.result_chars.min(sent);
    }
}

/// A script's result is what its commands printed, or else what its server answered.
pub fn script(call: Key, text: &str, draft: &mut Draft) {
    let mut commands = Vec::new();
    let mut folder = None;
    let mut server = None;
    for part in SCRIPT_PART.captures_iter(text) {
        let value = part.get(2).map(|value| escapes::decode(value.as_str()));
        match part.get(1).map(|name| name.as_str()) {
            Some("cmd") => commands.extend(value.map(|command| format!("({command}\n)"))),
            Some(_) => folder = folder.or(value),
            None => server = server.or(part.get(3)),
        }
    }
    match server.filter(|_| commands.is_empty()) {
        Some(server) => draft.comes_from(call, SourceKind::Mcp.named(server.as_str())),
        None if commands.is_empty() => {}
        None => draft.prints(call, &folder.unwrap_or_default(), &commands.join("\n")),
    }
}
