//! What Claude Code puts in a context beside replies and tool results.

use crate::transcripts::draft::Draft;
use crate::transcripts::json::Json;
use crate::transcripts::log::Key;
use crate::transcripts::passages::NOTIFICATIONS;
use crate::usage::{SourceId, SourceKind};

const SKILL_FOLDER: &str = "Base directory for this skill: ";
/// A reminder shorter than this is not worth remembering.
const MIN_REMINDER_CHARS: u32 = 200;

/// The text of a message in the person's name. Its tool results are not read here.
pub fn user(record: Json, key: Key, draft: &mut Draft) {
    let content = record.get("message").get("content");
    let start = content.passages().next().unwrap_or_default().word();
    let source = if let Some(rest) = start.strip_prefix(SKILL_FOLDER) {
        let folder = rest.split("\\n").next().unwrap_or_default();
        draft.file(SourceKind::Instructions, &format!("{folder}/SKILL.md"))
    } else if record.get("sourceToolUseID").exists() {
        SourceKind::Instructions.named(SourceId::SKILLS)
    } else {
        typed_or_notified(start)
    };
    draft.passage(key, &source, content.content_chars());
}

fn typed_or_notified(text: &str) -> SourceId {
    match text.starts_with("<task-notification>") {
        true => SourceKind::Tool.named(NOTIFICATIONS),
        false => SourceKind::Conversation.rest(),
    }
}

pub fn attachment(record: Json, key: Key, draft: &mut Draft) {
    let attached = record.get("attachment");
    let content = attached.get("content");
    let instructions = |name| SourceKind::Instructions.named(name);
    let file = |kind, path: Json| draft.file(kind, &path.text());
    let named_file = || file(SourceKind::File, attached.get("filename"));
    let memory = |memory: Json| {
        let source = file(SourceKind::Instructions, memory.get("path"));
        (source, memory.get("content").content_chars())
    };
    let one = |source, text: Json| vec![(source, text.content_chars())];
    let passages = match attached.get("type").word() {
        "instructions" => attached.get("files").items().map(memory).collect(),
        "nested_memory" => vec![memory(content)],
        "skill_listing" => one(instructions(SourceId::SKILL_LIST), content),
        "hook_additional_context" | "hook_success" => one(instructions(SourceId::HOOKS), content),
        "edited_text_file" => one(named_file(), attached.get("snippet")),
        "file" => one(named_file(), content.get("file").get("content")),
        "selected_lines_in_ide" => one(named_file(), content),
        "queued_command" => {
            let prompt = attached.get("prompt");
            one(typed_or_notified(prompt.word()), prompt)
        }
        "diagnostics" => {
            let problems = attached.get("files").items();
            let problems = problems.flat_map(|file| file.get("diagnostics").items());
            let chars = problems.map(|problem| problem.get("message").content_chars());
            vec![(SourceKind::Tool.named("diagnostics"), chars.sum())]
        }
        "mcp_instructions_delta" => {
            let names = attached.get("addedNames").items();
            let server = |(name, text): (Json, Json)| {
                let source = SourceKind::Mcp.named(as_in_tool_names(&name.text()));
                (source, text.content_chars())
            };
            names
                .zip(attached.get("addedBlocks").items())
                .map(server)
                .collect()
        }
        _ => {
            let rendered = record.get("rendered").items();
            let chars = rendered.map(|it| it.get("content").content_chars()).sum();
            Vec::from_iter((chars >= MIN_REMINDER_CHARS).then(|| (SourceKind::Other.rest(), chars)))
        }
    };
    for (source, chars) in passages {
        draft.passage(key, &source, chars);
    }
    if attached.get("type").word() == "deferred_tools_delta" {
        let tools = attached.get("addedNames").items().map(Json::word);
        let servers = tools.filter_map(|tool| tool.strip_prefix("mcp__")?.split("__").next());
        let mut servers = Vec::from_iter(servers);
        servers.dedup();
        servers.into_iter().for_each(|it| draft.offer_server(it));
    }
}

/// The first message of a CI job lists the servers.
pub fn init(record: Json, draft: &mut Draft) {
    for server in record.get("mcp_servers").items() {
        draft.offer_server(&as_in_tool_names(&server.get("name").text()));
    }
}

fn as_in_tool_names(server: &str) -> String {
    server.replace(|it: char| !it.is_ascii_alphanumeric() && it != '-', "_")
}
