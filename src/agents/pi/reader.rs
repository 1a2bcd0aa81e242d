//! Pi: a header, then a tree of entries, every branch of which was billed.
//!
//! A fork copies entries with their ids and times. An id is only eight hex digits, so it takes
//! both to tell one.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::transcripts::draft::Draft;
use crate::transcripts::faults::Fault;
use crate::transcripts::format::{Format, from_variable, under};
use crate::transcripts::json::Json;
use crate::transcripts::log::{Change, Copies, Key, MarkKind, ToolStatus, key};
use crate::transcripts::records::{self, RecordReader};
use crate::transcripts::time;
use crate::usage::{AgentId, Tokens};

pub const FORMAT: Format = Format {
    agent: AgentId::PI,
    folders,
    // An extension keeps copies of its subagents' sessions there.
    may_hold: |folder| !folder.ends_with("subagent-artifacts"),
    is_source: |file| records::has_extension(file, "jsonl"),
    recognises: |_, record| record.get("type").word() == "session" && record.get("id").exists(),
    companions: |_| Vec::new(),
    read: records::read::<Reader>,
};

fn folders() -> Vec<PathBuf> {
    from_variable("PI_CODING_AGENT_SESSION_DIR")
        .unwrap_or_else(|| under("PI_CODING_AGENT_DIR", ".pi/agent", "sessions"))
}

#[derive(Default, Serialize, Deserialize)]
struct Reader {
    /// For usage that names no model.
    model: String,
}

impl RecordReader for Reader {
    fn read(&mut self, entry: Json, draft: &mut Draft) {
        let kind = entry.get("type").word();
        if kind == "session" {
            header(entry, draft);
        } else if !draft.has_conversation() {
            return draft.fault(Fault::UnknownRecord);
        }
        let message = entry.get("message");
        draft.set_time(entry.get("timestamp").or(message.get("timestamp")));
        draft.place_mut().subagent = None;
        match kind {
            "message" => self.message(entry, draft),
            "model_change" => self.model = entry.get("modelId").text().into_owned(),
            "compaction" => {
                draft.mark(identity(entry), MarkKind::Compaction);
                self.side_usage(entry, entry, draft);
            }
            "usage" | "branch_summary" => self.side_usage(entry, entry, draft),
            "session" | "thinking_level_change" | "custom" | "custom_message" | "label" => {}
            _ => draft.unknown(entry),
        }
    }
}

fn header(header: Json, draft: &mut Draft) {
    draft.enter(header.get("id").word());
    draft.set_folder(&header.get("cwd").text());
    // A subagent's file lies under a folder that is named after its parent's file.
    let holders = draft.path.ancestors().skip(1).take(4);
    let parent = holders.filter_map(Path::file_name).find_map(id_in_name);
    let source = header
        .get("parentSession")
        .or(header.get("branchedFrom"))
        .text();
    let session = draft.conversation();
    session.parent = parent;
    session.source = Path::new(&*source).file_stem().and_then(id_in_name);
    session.created = time::parse(header.get("timestamp"));
    session.copies = Copies::SameKeyOrLikeness;
}

/// From `2026-03-02T09-00-00-000Z_<id>`.
fn id_in_name(name: &OsStr) -> Option<String> {
    let (time, id) = name.to_str()?.split_once("Z_")?;
    time.starts_with(|first: char| first.is_ascii_digit())
        .then(|| id.to_owned())
}

fn identity(entry: Json) -> Key {
    match entry.get("id") {
        id if id.exists() => key(&[id.raw(), entry.get("timestamp").raw()]),
        _ => content_key(entry),
    }
}

fn content_key(entry: Json) -> Key {
    key(&[entry.get("message").raw(), entry.get("timestamp").raw()])
}

impl Reader {
    fn message(&mut self, entry: Json, draft: &mut Draft) {
        let message = entry.get("message");
        match message.get("role").word() {
            "user" => draft.mark(identity(entry), MarkKind::Prompt),
            "assistant" => self.reply(entry, draft),
            "toolResult" => {
                let call = key(&[message.get("toolCallId").word()]);
                let outcome = ToolStatus::failed_if(message.get("isError").is_true());
                draft.result(call, outcome, message.get("content"));
                self.side_usage(entry, message, draft);
            }
            // A command that the person typed.
            "bashExecution" => {
                let request = draft.request(identity(entry));
                let call = draft.call(request, "", "bash", message);
                draft.command(call, &message.get("command").text());
                let failed = message.get("exitCode").integer() != Some(0);
                draft.result(call, ToolStatus::failed_if(failed), message.get("output"));
            }
            _ => draft.unknown(message),
        }
    }

    fn reply(&mut self, entry: Json, draft: &mut Draft) {
        let message = entry.get("message");
        if message.get("model").exists() {
            self.model = message.get("model").text().into_owned();
        }
        let request = draft.reply(identity(entry), &self.model);
        draft.bill(request, tokens(message.get("usage")), message, "usage");
        // Version 1 has no ids, and a fork of such a file gives its copies new ones.
        let may_differ_in_id = !entry.get("id").exists() || draft.conversation().source.is_some();
        let known = &mut draft.log.requests[request];
        known.likeness = match message.get("responseId").word() {
            "" => may_differ_in_id.then(|| content_key(entry)),
            response => Some(key(&[response])),
        };
        known.failed = message.get("stopReason").word() == "error";
        for block in message.get("content").items() {
            match block.get("type").word() {
                "text" => draft.prose(request, block.get("text")),
                "thinking" => draft.thinking(request, block.get("thinking")),
                "toolCall" => tool_call(request, block, draft),
                _ => {}
            }
        }
    }

    /// A call outside the conversation: a summary, a warming of the cache, a tool's own.
    fn side_usage(&self, entry: Json, holder: Json, draft: &mut Draft) {
        let usage = holder.get("usage");
        if usage.exists() {
            draft.place_mut().subagent = Some(identity(entry));
            let model = holder.get("model").text();
            let request = draft.reply(
                identity(entry),
                if model.is_empty() {
                    &self.model
                } else {
                    &model
                },
            );
            draft.bill(request, tokens(usage), holder, "usage");
        }
    }
}

fn tokens(usage: Json) -> Tokens {
    let hour = usage.get("cacheWrite1h").count();
    Tokens {
        input: usage.get("input").count(),
        output: usage.get("output").count(),
        cache_read: usage.get("cacheRead").count(),
        cache_write_5m: usage.get("cacheWrite").count().saturating_sub(hour),
        cache_write_1h: hour,
    }
}

fn tool_call(request: usize, block: Json, draft: &mut Draft) {
    let (name, input) = (block.get("name").text(), block.get("arguments"));
    let call = draft.call(request, block.get("id").word(), &name, input);
    let path = input.get("path");
    match &*name {
        "bash" => draft.command(call, &input.get("command").text()),
        "write" => draft.changes(call, || [Change::written(path, input.get("content"))]),
        "edit" => draft.changes(call, || {
            let edits = input.get("edits").items().chain([input]);
            [Change::replaced(
                path,
                edits.map(|it| (it.get("oldText"), it.get("newText"))),
            )]
        }),
        _ => {}
    }
}
