//! Gemini CLI: a file of lines, or in older versions one object that lists the messages.
//!
//! A message is written again whenever it changes, and a rewind hides messages that were billed.
//! So every copy is taken in, and nothing is ever taken out.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::transcripts::draft::Draft;
use crate::transcripts::format::{Format, under};
use crate::transcripts::json::{Json, Parser};
use crate::transcripts::log::{Change, Copies, Key, MarkKind, ToolStatus, key};
use crate::transcripts::records::{self, RecordReader, has_extension};
use crate::transcripts::time;
use crate::usage::{AgentId, Tokens};

pub const FORMAT: Format = Format {
    agent: AgentId::GEMINI,
    folders: |_| {
        let mut folders = under("GEMINI_CLI_HOME", "", ".gemini/tmp");
        // It writes there when it runs in macOS's sandbox.
        let sandboxed = under("GEMINI_CLI_HOME", "", ".cache/.gemini/tmp");
        folders.extend(sandboxed.into_iter().filter(|folder| folder.exists()));
        folders
    },
    may_hold: |folder| folder.iter().nth(1).is_none_or(|name| name == CHATS),
    is_source: |file| {
        let in_chats = file.iter().nth(1).is_some_and(|name| name == CHATS);
        in_chats && (has_extension(file, "jsonl") || has_extension(file, "json"))
    },
    recognises: |_, record| {
        record.get("projectHash").exists() || record.get("type").word() == "gemini"
    },
    companions: |file| Vec::from_iter(project_of(file).map(|project| project.join(ROOT_FILE))),
    read: records::read::<Reader>,
};

const AROUND_INSTRUCTIONS: [&str; 3] = ["--- Context from: ", " ---\n", "--- End of Context"];
const CHATS: &str = "chats";
const ROOT_FILE: &str = ".project_root";

/// No record tells of a compaction. A context this large that falls by a third has had one.
const COMPACTED_FROM_TOKENS: u64 = 50_000;

#[derive(Default, Serialize, Deserialize)]
struct Reader {
    started: bool,
    /// The latest billed request and its context, unless a rewind has come since.
    latest: Option<(usize, u64)>,
}

impl RecordReader for Reader {
    fn without_log(self) -> Self {
        Self {
            latest: None,
            ..self
        }
    }

    fn read(&mut self, record: Json, draft: &mut Draft) {
        if !std::mem::replace(&mut self.started, true) {
            start(record, draft);
        }
        let set = record.get("$set");
        let patch = record.get("$patch");
        if record.get("$rewindTo").exists() {
            self.latest = None;
        } else if record.get("sessionId").or(set).or(patch).exists() {
            for message in set.or(record).get("messages").items() {
                self.message(message, draft);
                draft.end_record();
            }
            draft.title(&set.or(record).get("summary").text(), 0);
            let updates = patch.get("updates").items();
            for update in updates.filter(|it| it.get("tokens").or(it.get("toolCalls")).exists()) {
                self.reply(update, draft);
            }
        } else {
            self.message(record, draft);
        }
    }
}

fn start(header: Json, draft: &mut Draft) {
    let file = draft.path;
    draft.enter(header.get("sessionId").word());
    draft.log.superseded = has_extension(file, "json");
    if let Some(folder) = project_of(file).and_then(working_directory) {
        draft.set_folder(folder.trim());
    }
    let holder = file
        .parent()
        .and_then(Path::file_name)
        .filter(|name| *name != CHATS);
    let is_subagent = header.get("kind").word() == "subagent" || project_of(file).is_some();
    let session = draft.conversation();
    session.parent = holder
        .filter(|_| is_subagent)
        .map(|name| name.to_string_lossy().into_owned());
    session.folder_hash =
        Some(header.get("projectHash").word().to_owned()).filter(|it| !it.is_empty());
    session.created = time::parse(header.get("startTime"));
    session.copies = Copies::SameLikeness;
    draft.set_time(header.get("startTime"));
}

/// Gemini's own folder for the project that `file` belongs to.
fn project_of(file: &Path) -> Option<&Path> {
    file.ancestors()
        .find(|folder| folder.ends_with(CHATS))?
        .parent()
}

fn working_directory(project: &Path) -> Option<String> {
    let read = |path: PathBuf| std::fs::read_to_string(path).ok();
    read(project.join(ROOT_FILE)).or_else(|| {
        let list = read(project.parent()?.with_file_name("projects.json"))?;
        let mut parser = Parser::default();
        let mut projects = parser
            .parse(crate::text::strip_bom(&list))
            .ok()?
            .get("projects")
            .entries();
        let (folder, _) =
            projects.find(|(_, name)| project.file_name() == Some(name.word().as_ref()))?;
        Some(folder.text().into_owned())
    })
}

impl Reader {
    fn message(&mut self, message: Json, draft: &mut Draft) {
        match message.get("type").word() {
            "gemini" => self.reply(message, draft),
            "user" => {
                draft.set_time(message.get("timestamp"));
                // Tool results and the opening description of the project come as the person's.
                let text = message.get("content").passages().next();
                let id = identity(message);
                match text {
                    Some(text) if text.word().starts_with("<session_context>") => {
                        draft.quoted_instructions(id, text, AROUND_INSTRUCTIONS);
                    }
                    Some(_) => {
                        draft.mark(id, MarkKind::Prompt);
                        draft.prompt_text(id, message.get("content"));
                    }
                    None => {}
                }
            }
            "error" => {
                draft.set_time(message.get("timestamp"));
                let request = draft.request(identity(message));
                draft.log.requests[request].failed = true;
            }
            "info" | "warning" => {}
            _ => draft.unknown(message),
        }
    }

    fn reply(&mut self, message: Json, draft: &mut Draft) {
        draft.set_time(message.get("timestamp"));
        let id = message.get("id").or(message.get("timestamp"));
        let id = key(&[&draft.conversation().id, id.word()]);
        let request = draft.reply(id, &message.get("model").text());
        let tokens = tokens(message.get("tokens"));
        draft.bill(request, tokens, message, "tokens");
        if tokens != Tokens::default() {
            let thoughts = message.get("tokens").get("thoughts").count();
            draft.log.requests[request].reasoning.tokens = thoughts as u32;
            let size = format!("{} {}", tokens.context(), tokens.output);
            draft.log.requests[request].likeness = Some(identity(message) ^ key(&[&size]));
            self.note_context(request, tokens.context(), message, draft);
        }
        draft.prose(request, message.get("content"));
        for thought in message.get("thoughts").items() {
            draft.thinking(request, thought.get("description"));
        }
        for call in message.get("toolCalls").items() {
            tool_call(request, call, draft);
        }
    }

    fn note_context(&mut self, request: usize, context: u64, message: Json, draft: &mut Draft) {
        match self.latest {
            Some((latest, _)) if latest > request => return,
            Some((_, before)) if before >= COMPACTED_FROM_TOKENS && context < before / 3 * 2 => {
                draft.mark(identity(message), MarkKind::Compaction);
            }
            _ => {}
        }
        self.latest = Some((request, context));
    }
}

/// What a message keeps when it is copied into another session.
fn identity(message: Json) -> Key {
    key(&[message.get("id").word(), message.get("timestamp").word()])
}

fn tokens(usage: Json) -> Tokens {
    let [input, cached, tool, output, thoughts, total] =
        ["input", "cached", "tool", "output", "thoughts", "total"].map(|it| usage.get(it).count());
    let output = output.saturating_add(thoughts);
    // `cached` is part of `input`, unless the total shows that it was counted on top.
    let on_top = total
        == [input, cached, tool, output]
            .into_iter()
            .fold(0, u64::saturating_add);
    let fresh = if on_top {
        input
    } else {
        input.saturating_sub(cached)
    };
    Tokens {
        input: fresh.saturating_add(tool),
        output,
        cache_read: cached,
        ..Tokens::default()
    }
}

fn tool_call(request: usize, record: Json, draft: &mut Draft) {
    let name = record.get("name").text();
    let input = record.get("args");
    let call = draft.call(request, record.get("id").word(), &name, input);
    draft.subagent_started(record.get("agentId").word());
    let prefixed = name
        .strip_prefix("mcp_")
        .and_then(|rest| rest.split_once('_'));
    if let Some((server, _)) = prefixed.or(name.split_once("__")) {
        draft.set_server(call, server);
    }
    let path = input.get("file_path");
    match &*name {
        "run_shell_command" => {
            let folder = input.get("dir_path").or(input.get("directory"));
            draft.command_in(call, &folder.text(), &input.get("command").text());
        }
        "read_file" => draft.reads(call, path.or(input.get("absolute_path"))),
        "write_file" => draft.changes(call, || [Change::written(path, input.get("content"))]),
        "replace" => draft.changes(call, || {
            [Change::replaced(
                path,
                [(input.get("old_string"), input.get("new_string"))],
            )]
        }),
        _ => {}
    }

    let part = record.get("result").items().next().unwrap_or_default();
    let response = part.get("functionResponse").get("response");
    let content = response.get("output").or(response.get("error"));
    let outcome = match record.get("status").word() {
        "success" => {
            ToolStatus::failed_if(name == "run_shell_command" && exited_badly(content.word()))
        }
        "error" => ToolStatus::Failed,
        "cancelled" => ToolStatus::NotRun,
        _ => return,
    };
    draft.set_time(record.get("timestamp"));
    draft.result(call, outcome, content);
}

/// A command that fails is still a call that succeeded. Its code comes after its output.
fn exited_badly(output: &str) -> bool {
    let code = output
        .rsplit("\\n")
        .take(6)
        .find_map(|line| line.strip_prefix("Exit Code: "));
    code.and_then(|code| code.trim().parse::<i64>().ok())
        .is_some_and(|code| code != 0)
}
