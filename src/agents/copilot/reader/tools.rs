//! Copilot CLI's tool calls, and how each ended.

use crate::transcripts::changes;
use crate::transcripts::draft::Draft;
use crate::transcripts::json::Json;
use crate::transcripts::log::{Change, ToolStatus, key};

/// A call is told twice: in the reply that asks for it, and when it starts.
pub fn call(request: usize, record: Json, draft: &mut Draft) {
    let name = record.get("name").or(record.get("toolName")).text();
    let id = record.get("toolCallId").word();
    let input = record.get("arguments");
    let is_start = record.get("toolName").exists();
    let asker = draft.caller(key(&[id])).filter(|_| is_start);
    let call = draft.call(asker.unwrap_or(request), id, &name, input);
    draft.set_server(call, &record.get("mcpServerName").text());
    let path = input.get("path");
    match &*name {
        "bash" | "powershell" => draft.command(call, &input.get("command").text()),
        "create" | "edit" | "str_replace_editor" if input.get("command").word() != "view" => {
            let new = input.get("new_str").or(input.get("file_text"));
            draft.changes(call, || {
                [Change::replaced(path, [(input.get("old_str"), new)])]
            });
        }
        "view" | "str_replace_editor" => draft.reads(call, path),
        "apply_patch" => {
            let patch = input.get("input").or(input.get("patch")).or(input);
            draft.changes(call, || changes::in_patch(&patch.text()));
        }
        _ => {}
    }
}

pub fn result(record: Json, draft: &mut Draft) {
    let error = record.get("error");
    let content = record.get("result").get("content").or(error.get("message"));
    let outcome = match error.get("code").word() {
        "rejected" | "denied" => ToolStatus::NotRun,
        _ => ToolStatus::failed_if(
            record.get("success").raw() == "false" || exited_badly(content.word()),
        ),
    };
    draft.result(key(&[record.get("toolCallId").word()]), outcome, content);
}

/// A command that fails is still a call that succeeded. Its output ends `with exit code 2>`.
fn exited_badly(output: &str) -> bool {
    let before_code = output.strip_suffix('>').and_then(|it| it.rsplit_once(' '));
    before_code.is_some_and(|(before, code)| before.ends_with("with exit code") && code != "0")
}
