//! GitHub Copilot CLI: a file of events for each session, and one database of token counts.
//!
//! Where the counts are depends on the version: in the events, in the database, or only in the
//! total that ends a run. All three are read, and `merge` counts each request once.

mod database;
mod events;
mod tools;

use crate::transcripts::format::{Format, under};
use crate::transcripts::records::{self, has_extension};
use crate::transcripts::sqlite;
use crate::usage::AgentId;

const SESSIONS: &str = "session-state";
const DATABASE: &str = "session-store.db";

pub const FORMAT: Format = Format {
    agent: AgentId::COPILOT,
    folders: |_| under("COPILOT_HOME", ".copilot", ""),
    may_hold: |folder| folder.starts_with(SESSIONS) && folder.iter().count() <= 2,
    is_source: |file| match file.iter().count() {
        1 => file.ends_with(DATABASE),
        // Early versions have no folder for each session.
        2 => has_extension(file, "jsonl"),
        _ => file.ends_with("events.jsonl"),
    },
    recognises: |path, record| {
        path.ends_with(DATABASE) || record.get("type").word() == "session.start"
    },
    companions: |path| {
        Vec::from_iter(
            path.ends_with(DATABASE)
                .then(|| sqlite::write_ahead_log(path)),
        )
    },
    read: |draft, position| match draft.path.ends_with(DATABASE) {
        true => database::read(draft).map(|()| None),
        false => records::read::<events::Reader>(draft, position),
    },
};
