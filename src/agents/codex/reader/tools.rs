//! Codex's tool calls: commands, patches and MCP, and how each ended.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::transcripts::draft::Draft;
use crate::transcripts::json::{Json, Parser};
use crate::transcripts::log::{Change, Key, ToolStatus, key};
use crate::transcripts::{changes, escapes};

/// A result opens with a few lines of Codex's own; the command's output comes after.
const HEADER_BYTES: usize = 160;

#[derive(Default, Serialize, Deserialize)]
pub struct Tools {
    /// The call that started each process that outlived it.
    running: BTreeMap<String, Key>,
    /// For each call that waits for a process, the call that started it.
    waiting: BTreeMap<Key, Key>,
    /// The latest script, whose inner calls are only reported, and its request.
    script: Option<(Key, usize)>,
}

impl Tools {
    pub fn call(&mut self, request: usize, item: Json, draft: &mut Draft) {
        let written = item
            .get("arguments")
            .or(item.get("input"))
            .or(item.get("action"));
        let name = match (item.get("namespace").word(), item.get("name").text()) {
            (_, name) if name.is_empty() => {
                item.get("type").word().trim_end_matches("_call").into()
            }
            (space, name) if space.starts_with("mcp__") => {
                Cow::Owned(format!("{}__{name}", space.trim_end_matches('_')))
            }
            (_, name) => name,
        };
        let id = item.get("call_id").or(item.get("id")).word();
        let call = draft.call(request, id, &name, written);
        if name == "exec" {
            self.script = Some((call, request));
        }
        // Opening a page, or looking in one, has no fee.
        if name == "web_search" && written.get("type").word() == "search" {
            draft.set_web_searches(call, 1);
        }
        if !draft.wants_evidence() {
            return;
        }

        // Arguments are JSON inside a string; a custom tool's input is plain text.
        let text = written.text();
        let mut parser = Parser::default();
        let arguments = parser.parse(&text).unwrap_or(written);
        let folder = arguments
            .get("workdir")
            .or(arguments.get("working_directory"))
            .text();
        let patches = |text: &str| {
            let mut changes = changes::in_patch(text);
            for change in &mut changes {
                change.path = Path::new(&*folder).join(&change.path).display().to_string();
            }
            changes
        };
        match &*name {
            "shell" | "shell_command" | "exec_command" | "local_shell" | "container.exec" => {
                let command = command_line(arguments.get("cmd").or(arguments.get("command")));
                draft.command_in(call, &folder, &command);
                if command.contains("apply_patch") || command.contains("applypatch") {
                    draft.changes(call, || patches(&command));
                }
            }
            "apply_patch" => {
                let patch = arguments
                    .get("patch")
                    .or(arguments.get("input"))
                    .or(arguments);
                draft.changes(call, || patches(&patch.text()));
            }
            "exec" => {
                super::sources::script(call, &text, draft);
                string_literals(&text).for_each(|literal| draft.may_commit(call, "", &literal));
                draft.changes(call, || match patches(&text) {
                    none if none.is_empty() => {
                        string_literals(&text).flat_map(|it| patches(&it)).collect()
                    }
                    some => some,
                });
            }
            "read_file" => draft.reads(call, arguments.get("file_path")),
            "wait" | "write_stdin" => {
                let process = arguments.get("session_id").or(arguments.get("cell_id"));
                if let Some(&starter) = self.running.get(process.raw().trim_matches('"')) {
                    self.waiting.insert(call, starter);
                    draft.continues(call, starter);
                }
            }
            _ => {}
        }
    }

    pub fn output(&mut self, item: Json, draft: &mut Draft) {
        let call = key(&[item.get("call_id").word()]);
        let written = item.get("output");
        let mut content = written.get("content").or(written);
        let is_wrapped = written.word().starts_with(r#"{\"output\""#);
        let text = if is_wrapped {
            written.text()
        } else {
            "".into()
        };
        let mut parser = Parser::default();
        let wrapper = parser.parse(&text).unwrap_or_default();
        content = wrapper.get("output").or(content);

        let start = content.passages().next().unwrap_or_default().word();
        if let Some(rest) = start.strip_prefix(r#"{\"agent_id\":\""#) {
            draft.subagent_started(rest.split('\\').next().unwrap_or_default());
        }
        let header = &start[..start.floor_char_boundary(HEADER_BYTES)];
        let after = |labels: &[&str]| {
            let mut lines = header.split("\\n");
            lines.find_map(|line| labels.iter().find_map(|label| line.strip_prefix(label)))
        };
        let process = after(&[
            "Process running with session ID ",
            "Script running with cell ID ",
        ]);
        let code =
            after(&["Process exited with code ", "Exit code: "]).filter(|_| process.is_none());
        let code = code.and_then(|code| code.trim().parse().ok());
        let reported = draft.tool(call).and_then(|tool| tool.outcome);
        let outcome = match wrapper.get("metadata").get("exit_code").integer().or(code) {
            Some(code) => ToolStatus::failed_if(code != 0),
            None if header.contains("rejected by user") || header.contains("aborted by user") => {
                ToolStatus::NotRun
            }
            None => reported.unwrap_or(ToolStatus::failed_if(
                written.get("success").raw() == "false"
                    || after(&["apply_patch verification failed", "Script failed"]).is_some(),
            )),
        };
        draft.result(call, outcome, content);
        match (self.waiting.remove(&call), process) {
            (Some(starter), _) => draft.command_output(starter, outcome, content),
            (None, Some(process)) if draft.wants_evidence() => {
                self.running.insert(process.to_owned(), call);
            }
            (None, _) => {}
        }
    }

    /// Codex's own account of how a call ended: an `*_end` event, or a completed item.
    pub fn report(&mut self, report: Json, draft: &mut Draft) {
        let name = match report.get("type").word() {
            "CommandExecution" | "exec_command_end" => "exec_command",
            "FileChange" | "patch_apply_end" => "apply_patch",
            "McpToolCall" | "mcp_tool_call_end" => "mcp",
            _ => return,
        };
        let id = report.get("call_id").or(report.get("id")).word();
        let call = key(&[id]);
        let invocation = report.get("invocation").or(report);
        if draft.tool(call).is_none() {
            let Some((script, request)) = self.script else {
                return;
            };
            // What a script did is better known from these reports than from its text.
            if let Some(script) = draft.tool(script) {
                script.effects = None;
            }
            let tool = invocation.get("tool").text();
            draft.call(
                request,
                id,
                if tool.is_empty() { name } else { &tool },
                Json::default(),
            );
            draft.command(call, &command_line(report.get("command")));
        }
        let status = report.get("status").word();
        let result = report.get("result");
        let answer = result.get("Ok").or(result);
        let failed = status == "failed"
            || report.get("success").raw() == "false"
            || report
                .get("exit_code")
                .integer()
                .is_some_and(|code| code != 0)
            || result.get("Err").exists()
            || answer.get("isError").or(answer.get("is_error")).is_true();
        let outcome = if status == "declined" {
            ToolStatus::NotRun
        } else {
            ToolStatus::failed_if(failed)
        };
        draft.set_server(call, &invocation.get("server").text());
        draft.changes(call, || report.get("changes").entries().filter_map(applied));
        draft.command_output(call, outcome, report.get("aggregated_output"));
        if let Some(tool) = draft.tool(call) {
            tool.outcome = Some(outcome);
        }
    }
}

/// A command is a line for the shell, or a list of words that may hold one, as in `bash -lc`.
fn command_line(command: Json) -> String {
    let words: Vec<_> = command.items().map(Json::text).collect();
    match words.as_slice() {
        [] => command.text().into_owned(),
        [_, flag, line] if matches!(&**flag, "-lc" | "-c" | "-Command") => line.to_string(),
        _ => {
            let quoted = words
                .iter()
                .map(|word| match word.contains(char::is_whitespace) {
                    true => format!("'{}'", word.replace('\'', r"'\''")),
                    false => word.to_string(),
                });
            quoted.collect::<Vec<_>>().join(" ")
        }
    }
}

/// The double-quoted strings of a script, which is where its commands and patches are.
fn string_literals(mut script: &str) -> impl Iterator<Item = Cow<'_, str>> {
    std::iter::from_fn(move || {
        let rest = script.split_once('"')?.1;
        let end = escapes::closing_quote(rest.as_bytes(), 0)?;
        script = &rest[end + 1..];
        Some(escapes::decode(&rest[..end]))
    })
}

/// `None` if the report names the file and no more.
fn applied((path, detail): (Json, Json)) -> Option<Change> {
    let mut change = Change::written(detail.get("move_path").or(path), detail.get("content"));
    if detail.get("type").word() == "delete" {
        std::mem::swap(&mut change.added, &mut change.removed);
    }
    let diff = detail.get("unified_diff");
    let text = diff.text();
    let body = text
        .lines()
        .skip_while(|line| line.starts_with("--- ") || line.starts_with("+++ "));
    body.for_each(|line| change.diff_line(line));
    diff.or(detail.get("content")).exists().then_some(change)
}
