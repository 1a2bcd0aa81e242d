//! OpenCode's SQLite store. Columns are found by name, since each version has others.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OpenFlags, Row};

use super::{Reader, SessionInfo};
use crate::error::{Error, Result};
use crate::transcripts::draft::Draft;
use crate::transcripts::faults::{CHANGED_FORMAT, Fault};
use crate::transcripts::json::{Json, Parser};
use crate::transcripts::log::{Depth, Key, Millis, key};
use crate::transcripts::records;

const MESSAGE_TABLES: [&str; 2] = ["message", "session_message"];
const LOCK_WAIT: Duration = Duration::from_millis(500);

/// Holds the newest rows while OpenCode runs.
pub fn write_ahead_log(database: &Path) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push("-wal");
    name.into()
}

pub fn read(reader: &mut Reader, draft: &mut Draft) -> Result<()> {
    let path = draft.path;
    let unknown =
        |cause: String| Error::new("transcript.unknown_format", cause).with_hint(CHANGED_FORMAT);
    let warning = match Store::open(path).and_then(|mut store| store.read(reader, draft)) {
        Ok(true) => return Ok(()),
        Ok(false) => unknown("it has no table of messages that is known".to_owned()),
        Err(cause) => match cause.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Error::new(
                "transcript.locked",
                "another program has it locked; skipped it",
            )
            .with_hint("run again when that program is done"),
            None | Some(ErrorCode::Unknown) => {
                unknown(format!("its tables are not as expected: {cause}"))
            }
            Some(_) => Error::new("transcript.damaged", format!("cannot read it: {cause}"))
                .with_hint("check that you may read it and that OpenCode can open it"),
        },
    };
    Err(warning.in_file(path))
}

struct Store {
    connection: Connection,
    tables: BTreeSet<String>,
    parser: Parser,
}

impl Store {
    fn open(path: &Path) -> rusqlite::Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(path, flags)?;
        connection.busy_timeout(LOCK_WAIT)?;
        // One snapshot for all tables.
        connection.execute_batch("BEGIN")?;
        let tables = connection
            .prepare("SELECT name FROM sqlite_master WHERE type = 'table'")?
            .query_map([], |row| row.get(0))?
            .collect::<rusqlite::Result<_>>()?;
        Ok(Self {
            connection,
            tables,
            parser: Parser::default(),
        })
    }

    /// Visits each row of the table, if there is one of that name.
    fn each(
        &mut self,
        table: &str,
        mut visit: impl FnMut(&Row, &mut Parser) -> rusqlite::Result<()>,
    ) -> rusqlite::Result<()> {
        if self.tables.contains(table) {
            let table = table.replace('"', "\"\"");
            let mut statement = self
                .connection
                .prepare(&format!("SELECT * FROM \"{table}\""))?;
            let mut rows = statement.query([])?;
            while let Some(row) = rows.next()? {
                visit(row, &mut self.parser)?;
            }
        }
        Ok(())
    }

    /// Returns false if no table of messages is known.
    fn read(&mut self, reader: &mut Reader, draft: &mut Draft) -> rusqlite::Result<bool> {
        let mut forks = HashMap::new();
        for table in ["session", "session_v2"] {
            self.each(table, |row, _| {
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
        self.each("message", |row, parser| {
            let (session, created) = (text(row, "session_id"), number(row, "time_created"));
            let end = ends.entry(key(&[session])).or_default();
            *end = number(row, "time_updated").max(created).max(*end);
            reader.enter(session, created, draft);
            with_data(row, parser, draft, |data, draft| {
                reader.message(text(row, "id"), data.get("role").word(), data, draft);
            })
        })?;
        if draft.log.depth > Depth::Outline {
            self.each("part", |row, parser| {
                with_data(row, parser, draft, |data, draft| {
                    reader.part(text(row, "message_id"), data, draft)
                })
            })?;
        }

        let originals = self.originals(&forks)?;
        self.each("session_message", |row, parser| {
            let (session, created) = (text(row, "session_id"), number(row, "time_created"));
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
        for table in Vec::from_iter(self.tables.iter().filter(is_new).cloned()) {
            self.each(&table, |row, parser| {
                draft.unknown(parser.parse(text(row, "data")).unwrap_or_default());
                Ok(())
            })?;
        }
        Ok(MESSAGE_TABLES
            .iter()
            .any(|&table| self.tables.contains(table)))
    }

    /// When each message of a forked session was made, by its `slot`.
    fn originals(
        &mut self,
        forks: &HashMap<String, (String, Option<Millis>)>,
    ) -> rusqlite::Result<HashMap<Key, Option<Millis>>> {
        let sources: HashSet<&str> = forks.values().map(|(source, _)| source.as_str()).collect();
        let mut originals = HashMap::new();
        if !sources.is_empty() {
            self.each("session_message", |row, parser| {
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

fn text<'a>(row: &'a Row, column: &str) -> &'a str {
    let value = row.get_ref(column).ok();
    value
        .and_then(|value| value.as_str().ok())
        .unwrap_or_default()
}

fn number(row: &Row, column: &str) -> Option<i64> {
    row.get(column).ok()
}
