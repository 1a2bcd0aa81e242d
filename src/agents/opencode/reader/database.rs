//! OpenCode's SQLite store.

use std::collections::{HashMap, HashSet};

use rusqlite::Row;

use super::{Reader, SessionInfo};
use crate::error::{Error, Result};
use crate::transcripts::draft::Draft;
use crate::transcripts::faults::Fault;
use crate::transcripts::json::{Json, Parser};
use crate::transcripts::log::{Depth, Key, Millis, key};
use crate::transcripts::records;
use crate::transcripts::sqlite::{self, Database, number, text};
use crate::transcripts::warnings::CHANGED_FORMAT;

const MESSAGE_TABLES: [&str; 2] = ["message", "session_message"];

pub fn read(reader: &mut Reader, draft: &mut Draft) -> Result<()> {
    if sqlite::read(draft.path, |database| Store(database).read(reader, draft))? {
        return Ok(());
    }
    let cause = "it has no table of messages that is known";
    let warning = Error::new("transcript.unknown_format", cause).with_hint(CHANGED_FORMAT);
    Err(warning.in_file(draft.path))
}

struct Store<'a>(&'a mut Database);

impl Store<'_> {
    /// Returns false if no table of messages is known.
    fn read(&mut self, reader: &mut Reader, draft: &mut Draft) -> rusqlite::Result<bool> {
        let mut forks = HashMap::new();
        for table in ["session", "session_v2"] {
            self.0.each(table, |row, _| {
                let info = SessionInfo {
                    id: text(row, "id"),
                    parent: text(row, "parent_id"),
                    folder: text(row, "directory"),
                    title: text(row, "title"),
                    created: number(row, "time_created"),
                };
                reader.session(&info, draft);
                let source = text(row, "fork_session_id");
                if !source.is_empty() {
                    forks.insert(info.id.to_owned(), (source.to_owned(), info.created));
                }
                Ok(())
            })?;
        }

        // Some versions write to both tables of messages, so the newer counts from where the
        // older ends.
        let mut ends: HashMap<Key, Option<Millis>> = HashMap::new();
        self.0.each("message", |row, parser| {
            let session = text(row, "session_id");
            let created = number(row, "time_created");
            let end = ends.entry(key(&[session])).or_default();
            *end = number(row, "time_updated").max(created).max(*end);
            reader.enter(session, created, draft);
            with_data(row, parser, draft, |data, draft| {
                reader.message(text(row, "id"), data.get("role").word(), data, draft);
            })
        })?;
        if draft.log.depth > Depth::Outline {
            self.0.each("part", |row, parser| {
                with_data(row, parser, draft, |data, draft| {
                    reader.part(text(row, "message_id"), data, draft)
                })
            })?;
        }

        let originals = self.originals(&forks)?;
        self.0.each("session_message", |row, parser| {
            let session = text(row, "session_id");
            let created = number(row, "time_created");
            if ends
                .get(&key(&[session]))
                .is_some_and(|&end| created <= end)
            {
                return Ok(());
            }
            reader.enter(session, created, draft);
            with_data(row, parser, draft, |data, draft| {
                let is_copy = forks.get(session).is_some_and(|(source, forked)| {
                    let original = originals.get(&slot(source, row, data));
                    original.is_some_and(|created| created <= forked)
                });
                if !is_copy {
                    reader.message(text(row, "id"), text(row, "type"), data, draft);
                }
            })
        })?;
        let is_new = |table: &&String| {
            table.contains("message") && !MESSAGE_TABLES.contains(&table.as_str())
        };
        for table in Vec::from_iter(self.0.tables.iter().filter(is_new).cloned()) {
            self.0.each(&table, |row, parser| {
                draft.unknown(parser.parse(text(row, "data")).unwrap_or_default());
                Ok(())
            })?;
        }
        Ok(MESSAGE_TABLES
            .iter()
            .any(|&table| self.0.tables.contains(table)))
    }

    /// When each message of a forked session was made, by its `slot`.
    fn originals(
        &mut self,
        forks: &HashMap<String, (String, Option<Millis>)>,
    ) -> rusqlite::Result<HashMap<Key, Option<Millis>>> {
        let sources: HashSet<&str> = forks.values().map(|(source, _)| source.as_str()).collect();
        let mut originals = HashMap::new();
        if !sources.is_empty() {
            self.0.each("session_message", |row, parser| {
                let session = text(row, "session_id");
                if sources.contains(session)
                    && let Ok(data) = parser.parse(text(row, "data"))
                {
                    originals.insert(slot(session, row, data), number(row, "time_created"));
                }
                Ok(())
            })?;
        }
        Ok(originals)
    }
}

/// What a version 2 fork's copy of a message in `session` shares with it.
fn slot(session: &str, row: &Row, data: Json) -> Key {
    let position = format!(
        "{:?} {:?}",
        number(row, "seq"),
        super::tokens(data.get("tokens"))
    );
    key(&[
        session,
        text(row, "type"),
        data.get("text").raw(),
        &position,
    ])
}

fn with_data(
    row: &Row,
    parser: &mut Parser,
    draft: &mut Draft,
    read: impl FnOnce(Json, &mut Draft),
) -> rusqlite::Result<()> {
    let bytes = row.get_ref("data")?.as_bytes().unwrap_or_default();
    if !records::parse(bytes, parser, draft, read) {
        draft.fault(Fault::Malformed);
    }
    Ok(())
}
