//! Kilo Code: OpenCode's database, in which each step of a message is a request.

use crate::agents::opencode::reader::{Reader, data_folders, database};
use crate::transcripts::format::Format;
use crate::transcripts::records::has_extension;
use crate::transcripts::sqlite;
use crate::usage::AgentId;

pub const FORMAT: Format = Format {
    agent: AgentId::KILO,
    folders: |_| data_folders("kilo", "KILO_DB"),
    may_hold: |_| false,
    is_source: |path| {
        let name = path.to_string_lossy();
        let is_named = name.starts_with("kilo") || name.starts_with("opencode");
        name.is_empty() || is_named && has_extension(path, "db")
    },
    recognises: |path, _| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("kilo") && has_extension(path, "db")
    },
    companions: |path| vec![sqlite::write_ahead_log(path)],
    read: |draft, _| database::read(&mut Reader::by_steps(), draft).map(|()| None),
};
