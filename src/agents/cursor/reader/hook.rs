//! Writes down what Cursor tells its hook: counts, paths and hashes of lines, and no text.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::error::{Error, Result};
use crate::transcripts::json::{Json, Parser};
use crate::transcripts::log::{Change, key};
use crate::transcripts::records::MAX_RECORD_BYTES;
use crate::usage::{CommitCall, Tokens};

/// None of these can hold up the agent. Cursor drops the whole file over a name that it lacks.
pub const EVENTS: [&str; 3] = ["afterFileEdit", "afterShellExecution", "stop"];

/// How long a command is taken to have run, if Cursor does not say.
const USUAL_COMMAND_MILLIS: i64 = 10_000;
const DAY_MILLIS: i64 = 86_400_000;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Entry {
    pub cursor_conversation: String,
    pub generation: String,
    pub time: Timestamp,
    pub cwd: String,
    pub branch: String,
    pub model: String,
    /// Set at the end of a turn, even if Cursor gave no counts.
    pub tokens: Option<Tokens>,
    pub failed: bool,
    pub tool: String,
    pub change: Option<Change>,
    pub commit: Option<CommitCall>,
}

/// Reads one event and no further, since Cursor may leave the input open.
pub fn record(input: impl Read, branch_of: impl Fn(&Path) -> Option<String>) -> Result<()> {
    let invalid = |cause: String| {
        Error::new("hooks.cursor", cause).with_hint("only Cursor should run this hook")
    };
    let bytes = input.take(MAX_RECORD_BYTES as u64);
    // On Windows the event comes after a byte order mark.
    let mut bytes = std::io::BufReader::new(bytes);
    std::io::BufRead::skip_until(&mut bytes, b'{').map_err(|cause| invalid(cause.to_string()))?;
    let mut stream = serde_json::Deserializer::from_reader(b"{".chain(bytes));
    let text = Box::<RawValue>::deserialize(&mut stream)
        .map_err(|cause| invalid(format!("the event is not JSON: {cause}")))?;
    let mut parser = Parser::default();
    let event = parser.parse(text.get()).unwrap_or_default();
    let mut entry = entry(event, Timestamp::now());
    if entry.cursor_conversation.is_empty() {
        return Err(invalid("the event has no `conversation_id`".into()));
    }
    entry.branch = branch_of(entry.cwd.as_ref()).unwrap_or_default();
    append(&entry)
}

fn entry(event: Json, now: Timestamp) -> Entry {
    let root = event
        .get("workspace_roots")
        .items()
        .next()
        .unwrap_or_default()
        .text();
    let mut entry = Entry {
        cursor_conversation: event.get("conversation_id").text().into_owned(),
        generation: event.get("generation_id").text().into_owned(),
        time: now,
        // On Windows a root is written `/c:/work`.
        cwd: root[usize::from(root.get(2..3) == Some(":") && root.starts_with('/'))..].to_owned(),
        model: event.get("model").text().into_owned(),
        ..Entry::default()
    };
    if entry.generation.is_empty() {
        entry.generation = now.to_string();
    }
    match event.get("hook_event_name").word() {
        "afterFileEdit" => {
            let edits = event.get("edits").items();
            let pairs = edits.map(|edit| (edit.get("old_string"), edit.get("new_string")));
            entry.tool = "Edit".into();
            entry.change = Some(Change::replaced(event.get("file_path"), pairs));
        }
        "afterShellExecution" => {
            let millis = event
                .get("duration")
                .integer()
                .unwrap_or(USUAL_COMMAND_MILLIS);
            entry.tool = "Shell".into();
            entry.time = now - SignedDuration::from_millis(millis.clamp(0, DAY_MILLIS));
            let commit = CommitCall::from_command(entry.time, &event.get("command").text());
            entry.commit = commit.map(|commit| commit.begun_in(&event.get("cwd").text()));
            if let Some(commit) = &mut entry.commit {
                commit.record_output(now, &event.get("output").text(), false);
            }
        }
        "stop" | "afterAgentResponse" => {
            let count = |name| event.get(name).count();
            entry.failed = event.get("status").word() == "error";
            entry.tokens = Some(Tokens::from_inclusive(
                count("input_tokens"),
                count("cache_read_tokens"),
                count("cache_write_tokens"),
                count("output_tokens"),
            ));
        }
        _ => {}
    }
    entry
}

fn append(entry: &Entry) -> Result<()> {
    let Some(folder) = super::folders().into_iter().next() else {
        return Err(Error::new(
            "io.write",
            "there is no home folder to write in",
        ));
    };
    let path = folder.join(format!("{:016x}.jsonl", key(&[&entry.cursor_conversation])));
    let write = || {
        let mut options = File::options();
        options.append(true).create(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        fs::create_dir_all(&folder)?;
        // One write, so that hooks which run at once do not mix their lines.
        let line = serde_json::to_string(entry)? + "\n";
        options.open(&path)?.write_all(line.as_bytes())
    };
    write().map_err(|cause| Error::writing(&path, cause))
}
