//! OpenCode's store before 1.2: a file for each session, message and part. One source is one
//! session's folder of messages. The move to a database leaves all of this behind.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use super::{Reader, SessionInfo};
use crate::error::{Error, Result};
use crate::transcripts::draft::Draft;
use crate::transcripts::faults::Fault;
use crate::transcripts::json::{Json, Parser};
use crate::transcripts::log::Depth;
use crate::transcripts::{records, time};

pub const MESSAGES: &str = "storage/message";

/// A part's file is rewritten only while its message is in progress, so its folder stands for it.
pub fn companions(messages: &Path) -> Vec<PathBuf> {
    let files = json_files(messages);
    let parts: Vec<_> = files
        .iter()
        .map(|message| parts_of(messages, message))
        .collect();
    files
        .into_iter()
        .chain(parts)
        .chain(session_file(messages))
        .collect()
}

pub fn read(reader: &mut Reader, draft: &mut Draft) -> Result<()> {
    let folder = draft.path;
    fs::read_dir(folder).map_err(|cause| Error::reading(folder, cause))?;
    let id = folder.file_name().unwrap_or_default().to_string_lossy();
    draft.log.superseded = true;
    if let Some(file) = session_file(folder) {
        with_json(&file, draft, |session, draft| {
            let info = SessionInfo {
                id: &id,
                parent: session.get("parentID").word(),
                folder: &session.get("directory").text(),
                title: &session.get("title").text(),
                created: time::parse(session.get("time").get("created")),
            };
            reader.session(&info, draft);
        });
    }
    for file in json_files(folder) {
        let message = file.file_stem().unwrap_or_default().to_string_lossy();
        reader.enter(&id, None, draft);
        with_json(&file, draft, |json, draft| {
            reader.message(&message, json.get("role").word(), json, draft);
        });
        if draft.log.depth > Depth::Outline {
            for part in json_files(&parts_of(folder, &file)) {
                with_json(&part, draft, |json, draft| {
                    reader.part(&message, json, draft)
                });
            }
        }
    }
    Ok(())
}

fn with_json(file: &Path, draft: &mut Draft, read: impl FnOnce(Json, &mut Draft)) {
    let bytes = records::open(file)
        .and_then(records::whole)
        .unwrap_or_default();
    if !records::parse(&bytes, &mut Parser::default(), draft, read) || bytes.is_empty() {
        draft.fault(Fault::Malformed);
    }
}

fn storage(messages: &Path) -> &Path {
    messages.ancestors().nth(2).unwrap_or(messages)
}

fn parts_of(messages: &Path, message: &Path) -> PathBuf {
    storage(messages)
        .join("part")
        .join(message.file_stem().unwrap_or_default())
}

fn session_file(messages: &Path) -> Option<PathBuf> {
    let name = [messages.file_name()?, OsStr::new(".json")].join(OsStr::new(""));
    let projects = fs::read_dir(storage(messages).join("session"))
        .ok()?
        .flatten();
    projects
        .map(|project| project.path().join(&name))
        .filter(|file| file.is_file())
        .min()
}

fn json_files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let files = entries.map(|entry| entry.path());
    let mut files: Vec<_> = files
        .filter(|it| records::has_extension(it, "json") && it.is_file())
        .collect();
    files.sort_unstable();
    files
}
