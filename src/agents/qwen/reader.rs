//! Qwen Code: a file of records for each chat, and one for each subagent.
//!
//! The chat's telemetry has the counts of every request, a subagent's too. Replies repeat them,
//! and `merge` joins the two. A fork's copy of a record keeps its `uuid`.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::config::expand_home;
use crate::transcripts::draft::Draft;
use crate::transcripts::format::{Format, from_variable, settings, under};
use crate::transcripts::json::Json;
use crate::transcripts::log::{Change, Key, MarkKind, ToolStatus, key};
use crate::transcripts::records::{self, RecordReader};
use crate::usage::{AgentId, Tokens};

pub const FORMAT: Format = Format {
    agent: AgentId::QWEN,
    folders,
    may_hold: |folder| folder.iter().count() == 1 || holds_transcripts(folder),
    is_source: |file| holds_transcripts(file) && records::has_extension(file, "jsonl"),
    recognises: |_, record| {
        let body = record.get("message").get("parts");
        record.get("sessionId").exists() && body.or(record.get("systemPayload")).exists()
    },
    companions: |_| Vec::new(),
    read: records::read::<Reader>,
};

/// The names of input, cached input, output, thoughts and the total.
type Fields = [&'static str; 5];
const IN_TELEMETRY: Fields = [
    "input_token_count",
    "cached_content_token_count",
    "output_token_count",
    "thoughts_token_count",
    "total_token_count",
];
const IN_REPLY: Fields = [
    "promptTokenCount",
    "cachedContentTokenCount",
    "candidatesTokenCount",
    "thoughtsTokenCount",
    "totalTokenCount",
];

fn holds_transcripts(path: &Path) -> bool {
    let name = path.iter().nth(1);
    name.is_some_and(|name| name == "chats" || name == "subagents")
}

fn folders(projects: &[PathBuf]) -> Vec<PathBuf> {
    let roots = from_variable("QWEN_RUNTIME_DIR").unwrap_or_else(|| {
        let mut roots = under("QWEN_HOME", ".qwen", "");
        for home in roots.clone() {
            let settings = settings(&home.join("settings.json"));
            let moved = settings["advanced"]["runtimeOutputDir"].as_str();
            match moved.map(|folder| expand_home(folder.as_ref())) {
                Some(folder) if folder.is_absolute() => roots.push(folder),
                Some(folder) => roots.extend(projects.iter().map(|it| it.join(&folder))),
                None => {}
            }
        }
        roots
    });
    roots.iter().map(|root| root.join("projects")).collect()
}

#[derive(Default, Serialize, Deserialize)]
struct Reader {
    /// A subagent's tool calls come in records of their own, just after their reply.
    latest: Option<usize>,
}

impl RecordReader for Reader {
    fn read(&mut self, record: Json, draft: &mut Draft) {
        draft.enter(record.get("sessionId").word());
        draft.set_time(record.get("timestamp"));
        draft.set_folder(&record.get("cwd").text());
        draft.set_branch(&record.get("gitBranch").text());
        let sidechain = record.get("isSidechain");
        let agent = record.get("agentId").or(sidechain);
        let place = draft.place_mut();
        place.subagent = sidechain.is_true().then(|| key(&[agent.word()]));
        place.quoted = record.get("forkedFrom").exists();
        let parts = record.get("message").get("parts");
        match (record.get("type").word(), record.get("subtype").word()) {
            ("user", "" | "mid_turn_user_message") => {
                draft.mark(identity(record), MarkKind::Prompt);
                draft.prompt_text(identity(record), parts);
            }
            ("assistant", _) => self.reply(record, draft),
            ("tool_result", _) => {
                for part in parts.items() {
                    result(
                        part.get("functionResponse"),
                        record.get("toolCallResult"),
                        draft,
                    );
                }
            }
            ("system", "ui_telemetry") => telemetry(record, draft),
            ("system", "chat_compression") => draft.mark(identity(record), MarkKind::Compaction),
            ("user" | "system", _) => {}
            _ => draft.unknown(record),
        }
    }
}

fn identity(record: Json) -> Key {
    match record.get("uuid").word() {
        "" => key(&[record.raw()]),
        uuid => key(&[uuid, record.get("timestamp").word()]),
    }
}

fn tokens(usage: Json, fields: Fields) -> Tokens {
    let [input, cached, output, thoughts, total] = fields.map(|name| usage.get(name).count());
    // Thoughts are part of the output, unless the total shows that they were counted on top.
    let with_thoughts = output.saturating_add(thoughts);
    let are_on_top = total == input.saturating_add(with_thoughts);
    Tokens::from_inclusive(
        input,
        cached,
        0,
        if are_on_top { with_thoughts } else { output },
    )
}

fn telemetry(record: Json, draft: &mut Draft) {
    let event = record.get("systemPayload").get("uiEvent");
    let agent = event.get("subagent_id").or(event.get("subagent_name"));
    if agent.exists() {
        draft.place_mut().subagent = Some(key(&[agent.word()]));
    }
    match event.get("event.name").word() {
        "qwen-code.api_response" => {
            let request = draft.reply(identity(record), &event.get("model").text());
            draft.bill_from(request, tokens(event, IN_TELEMETRY), Json::default());
            let known = &mut draft.log.requests[request];
            known.reasoning.tokens = event.get("thoughts_token_count").count() as u32;
            known.is_counts_only = known.is_billed();
        }
        "qwen-code.api_error" => {
            let request = draft.request(identity(record));
            draft.log.requests[request].failed = true;
        }
        _ => {}
    }
}

impl Reader {
    fn reply(&mut self, record: Json, draft: &mut Draft) {
        let usage = record.get("usageMetadata");
        let continues = record.get("isSidechain").is_true() && !usage.exists();
        let latest = self.latest.filter(|_| continues);
        let request =
            latest.unwrap_or_else(|| draft.reply(identity(record), &record.get("model").text()));
        self.latest = Some(request);
        draft.bill_from(request, tokens(usage, IN_REPLY), usage);
        for part in record.get("message").get("parts").items() {
            match part.get("functionCall") {
                call if call.exists() => tool_call(request, call, draft),
                _ if part.get("thought").is_true() => draft.thinking(request, part.get("text")),
                _ => draft.prose(request, part.get("text")),
            }
        }
    }
}

fn tool_call(request: usize, record: Json, draft: &mut Draft) {
    let name = record.get("name").text();
    let input = record.get("args");
    let call = draft.call(request, record.get("id").word(), &name, input);
    let path = input.get("file_path");
    match &*name {
        "run_shell_command" => {
            draft.command_in(
                call,
                &input.get("directory").text(),
                &input.get("command").text(),
            );
        }
        "read_file" => draft.reads(call, path.or(input.get("absolute_path"))),
        "write_file" => draft.changes(call, || [Change::written(path, input.get("content"))]),
        "edit" | "replace" => draft.changes(call, || {
            [Change::replaced(
                path,
                [(input.get("old_string"), input.get("new_string"))],
            )]
        }),
        _ => {}
    }
}

fn result(answer: Json, detail: Json, draft: &mut Draft) {
    let call = key(&[answer.get("id").or(detail.get("callId")).word()]);
    let response = answer.get("response");
    let content = response.get("output").or(response.get("error"));
    // A command's exit code comes after its output.
    let mut last_lines = content.word().rsplit("\\n").take(4);
    let code = last_lines.find_map(|line| line.strip_prefix("Exit Code: ")?.parse::<i64>().ok());
    let outcome = match detail.get("status").word() {
        "cancelled" => ToolStatus::NotRun,
        "error" => ToolStatus::Failed,
        _ => {
            ToolStatus::failed_if(response.get("error").exists() || code.is_some_and(|it| it != 0))
        }
    };
    if answer.exists() {
        draft.result(call, outcome, content);
    }
}
