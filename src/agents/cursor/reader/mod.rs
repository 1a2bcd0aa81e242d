//! Cursor keeps no token counts on disk, so this reads what our own `hook` wrote down.
//!
//! Its counts are of a whole turn, which is booked as one request when the turn is first heard of.

pub mod hook;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use self::hook::Entry;
use crate::transcripts::draft::Draft;
use crate::transcripts::faults::Fault;
use crate::transcripts::format::{Format, under};
use crate::transcripts::json::Json;
use crate::transcripts::log::{MarkKind, ToolStatus, key};
use crate::transcripts::records::{self, RecordReader};
use crate::usage::{AgentId, RequestKind};

pub const FORMAT: Format = Format {
    agent: AgentId::CURSOR,
    folders: |_| folders(),
    may_hold: |_| false,
    is_source: |file| records::has_extension(file, "jsonl"),
    recognises: |_, record| record.get("cursor_conversation").exists(),
    companions: |_| Vec::new(),
    read: records::read::<Reader>,
};

/// Words in a model's name that say how hard it thinks, which changes no rate.
const EFFORTS: [&str; 7] = [
    "thinking", "none", "low", "medium", "high", "xhigh", "extra",
];

fn folders() -> Vec<PathBuf> {
    under("XDG_DATA_HOME", ".local/share", "git-decide/cursor")
}

#[derive(Default, Serialize, Deserialize)]
struct Reader;

impl RecordReader for Reader {
    fn read(&mut self, record: Json, draft: &mut Draft) {
        let Ok(entry) = serde_json::from_str::<Entry>(record.raw()) else {
            return draft.fault(Fault::Malformed);
        };
        draft.enter(&entry.cursor_conversation);
        draft.set_time(record.get("time"));
        draft.set_folder(&entry.cwd);
        draft.set_branch(&entry.branch);
        let turn = key(&[&entry.cursor_conversation, &entry.generation]);
        if draft.known_request(turn).is_none() {
            draft.mark(turn, MarkKind::Prompt);
        }
        let request = draft.request(turn);
        if let Some(tokens) = entry.tokens {
            draft.reply(turn, &model_id(&entry.model));
            draft.bill_from(request, tokens, Json::default());
            let known = &mut draft.log.requests[request];
            known.failed = entry.failed;
            if known.is_billed() {
                known.kind = RequestKind::Sum;
            }
        }
        if !entry.tool.is_empty() {
            let call = draft.call(
                request,
                &key(&[record.raw()]).to_string(),
                &entry.tool,
                Json::default(),
            );
            draft.result(call, ToolStatus::Done, Json::default());
            draft.changes(call, || entry.change);
            draft.commit(call, entry.commit);
        }
    }
}

/// Cursor writes `claude-4.5-sonnet-thinking` for `claude-sonnet-4.5`.
fn model_id(name: &str) -> String {
    let is_claude = name.starts_with("claude-");
    let is_effort = |word: &str| EFFORTS.contains(&word) || is_claude && word == "max";
    let mut words = Vec::from_iter(name.split('-').filter(|word| !is_effort(word)));
    if let ["claude", version, line, ..] = words.as_mut_slice()
        && version.starts_with(['4', '5', '6', '7', '8', '9'])
    {
        std::mem::swap(version, line);
    }
    words.join("-")
}
