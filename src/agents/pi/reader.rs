//! Pi: a header, then a tree of entries, every branch of which was billed.
//!
//! A fork copies entries with their ids and times. An id is only eight hex digits, so it takes
//! both to tell one.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::config::expand_home;
use crate::transcripts::draft::Draft;
use crate::transcripts::faults::Fault;
use crate::transcripts::format::{Format, from_variable, settings, under};
use crate::transcripts::json::Json;
use crate::transcripts::log::{Change, Copies, Key, MarkKind, ToolStatus, key};
use crate::transcripts::records::{self, RecordReader};
use crate::transcripts::time;
use crate::usage::{AgentId, Effort, RequestKind, Tokens};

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

const AROUND_INSTRUCTIONS: [&str; 3] = [
    "<project_instructions path=\"",
    "\">",
    "</project_instructions>",
];

fn folders(projects: &[PathBuf]) -> Vec<PathBuf> {
    if let Some(folders) = from_variable("PI_CODING_AGENT_SESSION_DIR") {
        return folders;
    }
    let in_agent_folder = |name| under("PI_CODING_AGENT_DIR", ".pi/agent", name);
    let session_dir = |file: &Path| {
        let settings = settings(file);
        let folder = settings["sessionDir"]
            .as_str()
            .filter(|it| !it.is_empty())?;
        Some(expand_home(folder.as_ref()))
    };
    let mut folders = in_agent_folder("sessions");
    let own_settings = in_agent_folder("settings.json");
    for folder in own_settings.iter().filter_map(|file| session_dir(file)) {
        match folder.is_absolute() {
            true => folders.push(folder),
            false => folders.extend(projects.iter().map(|project| project.join(&folder))),
        }
    }
    // A repository's settings may not have us read anything outside it.
    folders.extend(projects.iter().filter_map(|project| {
        let folder = project.join(session_dir(&project.join(".pi/settings.json"))?);
        let real = folder.canonicalize().ok()?;
        real.starts_with(project.canonicalize().ok()?)
            .then_some(folder)
    }));
    folders
}

#[derive(Default, Serialize, Deserialize)]
struct Reader {
    /// For usage that names no model.
    model: String,
    effort: Option<Effort>,
}

impl RecordReader for Reader {
    fn without_log(self) -> Self {
        self
    }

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
            "thinking_level_change" => {
                self.effort = Effort::named(entry.get("thinkingLevel").word());
            }
            "session_info" => draft.title(&entry.get("name").text(), 0),
            "session" | "custom" | "custom_message" | "label" => {}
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
            "user" => {
                draft.mark(identity(entry), MarkKind::Prompt);
                draft.prompt_text(identity(entry), message.get("content"));
            }
            "system" => {
                let project = message.get("sections").get("project_context");
                draft.quoted_instructions(identity(entry), project, AROUND_INSTRUCTIONS);
            }
            "assistant" => self.reply(entry, draft),
            "toolResult" => {
                let call = key(&[message.get("toolCallId").word()]);
                let outcome = ToolStatus::failed_if(message.get("isError").is_true());
                draft.result(call, outcome, message.get("content"));
                nested_calls(call, message.get("nestedCalls"), draft);
                if message.get("usage").exists() {
                    // A tool that calls a model does so in a context of its own.
                    draft.place_mut().subagent = Some(identity(entry));
                    self.side_usage(entry, message, draft);
                }
            }
            // A command that the person typed.
            "bashExecution" => {
                let request = draft.request(identity(entry));
                let call = draft.call(request, "", "bash", message);
                draft.command(call, &message.get("command").text());
                draft.prompt_text(identity(entry), message.get("output"));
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
        // Behind a router, `model` is the router's name.
        let answering = message.get("responseModel").text();
        let model = if answering.is_empty() {
            &self.model
        } else {
            &*answering
        };
        let request = draft.reply(identity(entry), model);
        let usage = message.get("usage");
        draft.bill(request, tokens(usage), message, "usage");
        // Version 1 has no ids, and a fork of such a file gives its copies new ones.
        let may_differ_in_id = !entry.get("id").exists() || draft.conversation().source.is_some();
        let known = &mut draft.log.requests[request];
        known.likeness = match message.get("responseId").word() {
            "" => may_differ_in_id.then(|| content_key(entry)),
            // A gateway may give every response the same id.
            response => Some(key(&[response, &format!("{:?}", known.tokens)])),
        };
        known.stated = usage.get("cost").get("total").dollars();
        known.reasoning.effort = self.effort;
        known.failed = message.get("stopReason").word() == "error";
        for block in message.get("content").items() {
            match block.get("type").word() {
                "text" => draft.prose(request, block.get("text")),
                "thinking" => draft.thinking(request, block.get("thinking")),
                "toolCall" => drop(tool_call(request, block, block.get("arguments"), draft)),
                _ => {}
            }
        }
    }

    /// A call outside the conversation: a summary, a warming of the cache, a tool's own.
    fn side_usage(&self, entry: Json, holder: Json, draft: &mut Draft) {
        let usage = holder.get("usage");
        if usage.exists() {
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
            let known = &mut draft.log.requests[request];
            known.kind = RequestKind::Side;
            known.stated = usage.get("cost").get("total").dollars();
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

/// The calls that a script made. Their results never reach the model, and are not recorded.
fn nested_calls(script: Key, nested: Json, draft: &mut Draft) {
    let Some(request) = draft.caller(script) else {
        return;
    };
    for record in nested.get("calls").items().chain(nested.items()) {
        // The model wrote the script, and not each call.
        let call = tool_call(request, record, Json::default(), draft);
        let outcome = match record.get("status").word() {
            "ok" => ToolStatus::Done,
            "error" => ToolStatus::Failed,
            _ => ToolStatus::NotRun,
        };
        draft.result(call, outcome, Json::default());
    }
}

fn tool_call(request: usize, block: Json, written: Json, draft: &mut Draft) -> Key {
    let name = block.get("name").text();
    let input = block.get("arguments");
    let call = draft.call(request, block.get("id").word(), &name, written);
    let path = input.get("path");
    match &*name {
        "bash" | "powershell" => draft.command(call, &input.get("command").text()),
        "read" => draft.reads(call, path),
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
    call
}
