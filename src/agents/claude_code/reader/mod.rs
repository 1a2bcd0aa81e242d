//! Claude Code: its transcripts, and the stream of messages that it leaves in a CI job.
//!
//! Each block of a reply is a record that repeats the reply's usage, and the same reply may be
//! in several files. `message.id` is what they all share.

mod billing;
mod reply_ids;
mod sources;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use self::reply_ids::ReplyIds;
use crate::transcripts::draft::Draft;
use crate::transcripts::format::{Format, from_variable, in_xcode, under};
use crate::transcripts::json::Json;
use crate::transcripts::log::{Change, Key, MarkKind, ToolStatus, key};
use crate::transcripts::records::{self, RecordReader};
use crate::usage::{AgentId, Effort};

pub const FORMAT: Format = Format {
    agent: AgentId::CLAUDE_CODE,
    folders,
    may_hold: |folder| !folder.ends_with("tool-results"),
    // A workflow keeps a journal beside its agents' transcripts.
    is_source: |file| records::has_extension(file, "jsonl") && !file.ends_with("journal.jsonl"),
    recognises: |_, record| {
        let in_session = record
            .get("sessionId")
            .or(record.get("session_id"))
            .exists();
        let kind = record.get("type").word();
        // Qwen Code's records look the same, but for these.
        let of_qwen = record
            .get("message")
            .get("parts")
            .or(record.get("systemPayload"));
        in_session
            && !of_qwen.exists()
            && matches!(
                kind,
                "user" | "assistant" | "system" | "progress" | "result"
            )
    },
    companions: |_| Vec::new(),
    read: records::read::<Reader>,
};

/// The model named on notices that Claude Code writes itself.
const NO_MODEL: &str = "<synthetic>";

/// How the messages start that are in the person's name but were not typed.
const NOT_TYPED: [&str; 5] = [
    "<local-command-",
    "<bash-stdout>",
    "<bash-stderr>",
    "<task-notification>",
    "[Request interrupted",
];

fn folders(_: &[PathBuf]) -> Vec<PathBuf> {
    let mut folders = under("CLAUDE_CONFIG_DIR", ".claude", "projects");
    if from_variable("CLAUDE_CONFIG_DIR").is_none() {
        folders.extend(under("XDG_CONFIG_HOME", ".config", "claude/projects"));
    }
    folders.extend(in_xcode("ClaudeAgentConfig/projects"));
    folders
}

#[derive(Default, Serialize, Deserialize)]
struct Reader {
    ids: ReplyIds,
}

impl RecordReader for Reader {
    fn read(&mut self, record: Json, draft: &mut Draft) {
        let session = record.get("sessionId");
        draft.enter(
            if session.exists() {
                session
            } else {
                record.get("session_id")
            }
            .word(),
        );
        let kind = record.get("type").word();
        if kind == "progress" && record.get("data").get("type").word() != "agent_progress" {
            return draft.set_folder(&record.get("cwd").text());
        }
        draft.set_time(record.get("timestamp"));
        draft.set_folder(&record.get("cwd").text());
        draft.set_branch(&record.get("gitBranch").text());
        let place = draft.place_mut();
        (place.subagent, place.quoted) = (subagent(record), false);
        match kind {
            "assistant" | "user" => self.message(record, draft),
            "progress" => self.message(enter_subagent(record, draft), draft),
            "system" => system(record, draft),
            "pr-link" => pull_request(record, draft),
            "result" | "cost-state" => billing::total(record, draft),
            "attachment" if draft.wants_evidence() => {
                sources::attachment(record, identity(record), draft);
            }
            "attachment" => {}
            "ai-title" => draft.title(&record.get("aiTitle").text(), 0),
            "custom-title" => draft.title(&record.get("customTitle").text(), 1),
            // Snapshots, modes and the like, of which each version adds more.
            "summary" | "file-history-snapshot" | "stream_event" => {}
            _ if session.exists() && !record.raw().contains("usage") => {}
            _ => draft.unknown(record),
        }
    }
}

impl Reader {
    fn message(&mut self, record: Json, draft: &mut Draft) {
        match record.get("type").word() {
            "assistant" => assistant(record, &mut self.ids, draft),
            "user" => user(record, &mut self.ids, draft),
            _ => {}
        }
    }
}

fn subagent(record: Json) -> Option<Key> {
    let sidechain = record.get("isSidechain");
    let id = match sidechain.exists() {
        true if !sidechain.is_true() => return None,
        true => record.get("agentId").or(sidechain),
        false => record.get("agentId").or(record.get("parent_tool_use_id")),
    };
    id.exists().then(|| key(&[id.word()]))
}

/// What a copy of the record in another file keeps.
fn identity(record: Json) -> Key {
    match record.get("uuid").word() {
        "" => key(&[
            record.get("timestamp").raw(),
            record.get("message").or(record).raw(),
        ]),
        uuid => key(&[uuid]),
    }
}

fn assistant(record: Json, ids: &mut ReplyIds, draft: &mut Draft) {
    let message = record.get("message");
    let model = message.get("model").text();
    let usage = message.get("usage");
    let failed = record.get("isApiErrorMessage").is_true();
    if model == NO_MODEL {
        if failed {
            failed_attempt(record, draft);
        }
        return;
    }
    let request = ids.reply(record, &model, draft);
    draft.log.requests[request].failed |= failed;
    billing::bill(request, usage, draft);
    draft.log.requests[request].reasoning.effort = Effort::named(record.get("effort").word());
    if !usage.exists() {
        draft.unknown(record);
    }

    let content = message.get("content");
    if !content.is_list() {
        draft.prose(request, content);
    }
    for block in content.items() {
        match block.get("type").word() {
            "text" => draft.prose(request, block.get("text")),
            "thinking" => draft.thinking(request, block.get("thinking")),
            "tool_use" => tool_use(request, block, draft),
            _ => {}
        }
    }
    billing::iterations(request, usage, draft);
}

fn tool_use(request: usize, block: Json, draft: &mut Draft) {
    let name = block.get("name").text();
    let input = block.get("input");
    let call = draft.call(request, block.get("id").word(), &name, input);
    if !draft.wants_evidence() {
        return;
    }
    let path = input.get("file_path");
    match &*name {
        "Bash" | "PowerShell" => draft.command(call, &input.get("command").text()),
        "Read" | "NotebookRead" => draft.reads(call, path.or(input.get("notebook_path"))),
        "Write" => draft.changes(call, || [Change::written(path, input.get("content"))]),
        "Edit" | "MultiEdit" => draft.changes(call, || {
            let edits = input.get("edits").items().chain([input]);
            let pairs = edits.map(|edit| (edit.get("old_string"), edit.get("new_string")));
            [Change::replaced(path, pairs)]
        }),
        "NotebookEdit" => draft.changes(call, || {
            [Change::written(
                input.get("notebook_path"),
                input.get("new_source"),
            )]
        }),
        _ => {}
    }
}

fn user(record: Json, ids: &mut ReplyIds, draft: &mut Draft) {
    let content = record.get("message").get("content");
    let is_result = |block: &Json| block.get("type").word() == "tool_result";
    let results = content.items().filter(is_result).count();
    ids.interrupt(results > 0, draft);
    for block in content.items().filter(is_result) {
        let call = key(&[block.get("tool_use_id").word()]);
        // The detail does not say which call it is about.
        if results == 1 {
            let detail = record
                .get("toolUseResult")
                .or(record.get("tool_use_result"));
            draft.changes(call, || applied_patch(detail));
            draft.set_web_searches(call, detail.get("searchCount").count());
            draft.subagent_started(detail.get("agentId").word());
        }
        draft.result(call, outcome(block), block.get("content"));
    }
    if draft.wants_evidence() {
        sources::user(record, identity(record), draft);
    }
    let injected = ["isMeta", "isCompactSummary", "isSynthetic"];
    if results > 0 || !content.exists() || injected.iter().any(|flag| record.get(flag).is_true()) {
        return;
    }
    let text = content.passages().next().unwrap_or_default();
    let start = text.word().trim_start();
    if start.starts_with("<bash-input>") {
        let request = draft.request(identity(record));
        let call = draft.call(request, record.get("uuid").word(), "Bash", text);
        let command = text
            .text()
            .replace("<bash-input>", "")
            .replace("</bash-input>", "");
        draft.command(call, &command);
    } else if start.starts_with("<bash-stdout>") {
        draft.result(
            key(&[record.get("parentUuid").word()]),
            ToolStatus::Done,
            text,
        );
    }
    if !NOT_TYPED.iter().any(|prefix| start.starts_with(prefix)) {
        draft.mark(identity(record), MarkKind::Prompt);
    }
}

fn outcome(result: Json) -> ToolStatus {
    if !result.get("is_error").is_true() {
        return ToolStatus::Done;
    }
    let text = result
        .get("content")
        .passages()
        .next()
        .unwrap_or_default()
        .word();
    let blameless = text.starts_with("The user doesn't want to")
        || text.starts_with("[Request interrupted")
        || text.contains("Sibling tool call errored");
    if blameless {
        ToolStatus::NotRun
    } else {
        ToolStatus::Failed
    }
}

/// The lines that really changed. They are whole, where a call's strings may be parts of lines.
fn applied_patch(detail: Json) -> Option<Change> {
    let mut hunks = detail.get("structuredPatch").items().peekable();
    hunks.peek()?;
    let mut change = Change::to(&detail.get("filePath").text());
    for line in hunks.flat_map(|hunk| hunk.get("lines").items()) {
        change.diff_line(&line.text());
    }
    Some(change)
}

/// Returns a subagent's record that is quoted in its parent's file. It may be the only copy.
fn enter_subagent<'a>(record: Json<'a>, draft: &mut Draft) -> Json<'a> {
    let data = record.get("data");
    let inner = data.get("message");
    let agent = data.get("agentId");
    let place = draft.place_mut();
    place.subagent = Some(key(&[agent.or(record.get("parentToolUseID")).word()]));
    place.quoted = true;
    draft.set_time(inner.get("timestamp"));
    inner
}

fn system(record: Json, draft: &mut Draft) {
    match record.get("subtype").word() {
        "compact_boundary" => draft.mark(identity(record), MarkKind::Compaction),
        "init" => sources::init(record, draft),
        "api_error" => failed_attempt(record, draft),
        _ => {}
    }
}

fn failed_attempt(record: Json, draft: &mut Draft) {
    let request = draft.request(identity(record));
    draft.log.requests[request].failed = true;
}

fn pull_request(record: Json, draft: &mut Draft) {
    let number = record.get("prNumber");
    let repository = record.get("prRepository");
    let id = key(&[&draft.conversation().id, repository.raw(), number.raw()]);
    let number = number.count();
    let repository = draft.name(&repository.text());
    if number > 0 {
        draft.mark(id, MarkKind::PullRequest { number, repository });
    }
}
