//! Reads an agent's SQLite database. Columns are found by name, since each version has others.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OpenFlags, Row};

use super::json::Parser;
use super::warnings::CHANGED_FORMAT;
use crate::error::{Error, Result};

const LOCK_WAIT: Duration = Duration::from_millis(500);

/// Holds the newest rows while the agent runs.
pub fn write_ahead_log(database: &Path) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push("-wal");
    name.into()
}

/// Hands one snapshot of the database to `read`, and words whatever goes wrong.
pub fn read<T>(path: &Path, read: impl FnOnce(&mut Database) -> rusqlite::Result<T>) -> Result<T> {
    let result = Database::open(path).and_then(|mut database| read(&mut database));
    result.map_err(|cause| warning(&cause).in_file(path))
}

fn warning(cause: &rusqlite::Error) -> Error {
    match cause.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Error::new(
            "transcript.locked",
            "another program has it locked; skipped it",
        )
        .with_hint("run again when that program is done"),
        None | Some(ErrorCode::Unknown) => {
            let cause = format!("its tables are not as expected: {cause}");
            Error::new("transcript.unknown_format", cause).with_hint(CHANGED_FORMAT)
        }
        Some(_) => Error::new("transcript.damaged", format!("cannot read it: {cause}"))
            .with_hint("check that you may read it and that the agent can open it"),
    }
}

pub struct Database {
    connection: Connection,
    pub tables: BTreeSet<String>,
    parser: Parser,
}

impl Database {
    fn open(path: &Path) -> rusqlite::Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(path, flags)?;
        connection.busy_timeout(LOCK_WAIT)?;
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
    pub fn each(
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
}

pub fn text<'a>(row: &'a Row, column: &str) -> &'a str {
    let value = row.get_ref(column).ok();
    value
        .and_then(|value| value.as_str().ok())
        .unwrap_or_default()
}

pub fn number(row: &Row, column: &str) -> Option<i64> {
    row.get(column).ok()
}
