//! Reads the stage's JSON and JSONL files, and says where a bad one is at fault.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, ErrorKind};
use std::path::Path;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use crate::points::json::{self, without_bom};
use crate::text;

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(|cause| Error::reading(path, cause))
}

/// One row for each line that is not blank. A missing file has none.
pub fn read_lines<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let unreadable = |cause| Error::reading(path, cause);
    let mut reader = match File::open(path) {
        Ok(file) => BufReader::with_capacity(1 << 16, file),
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        Err(cause) => return Err(unreadable(cause)),
    };
    let (mut rows, mut line) = (Vec::new(), Vec::new());
    for number in 1.. {
        line.clear();
        if reader.read_until(b'\n', &mut line).map_err(unreadable)? == 0 {
            break;
        }
        if !without_bom(&line).trim_ascii().is_empty() {
            rows.push(parse_from(line.trim_ascii_end(), path, number)?);
        }
    }
    Ok(rows)
}

pub fn parse<T: DeserializeOwned>(bytes: &[u8], path: &Path) -> Result<T> {
    parse_from(bytes, path, 1)
}

pub fn invalid(cause: impl std::fmt::Display) -> Error {
    Error::new("stage.invalid_input", cause)
        .with_hint("nothing was asked; mend the file (docs/stage.md describes it) and run again")
}

fn parse_from<T: DeserializeOwned>(bytes: &[u8], path: &Path, first_line: usize) -> Result<T> {
    let bytes = with_unsigned_zeros(without_bom(bytes));
    let source = std::str::from_utf8(&bytes).map_err(|cause| {
        let before = memchr::memchr_iter(b'\n', &bytes[..cause.valid_up_to()]).count();
        invalid("it is not UTF-8 text")
            .with_hint("save it as UTF-8")
            .at_line(path, first_line + before)
    })?;
    serde_json::from_str(source).map_err(|cause| {
        let said = cause.to_string();
        let what = said
            .rsplit_once(" at line ")
            .map_or(&*said, |(what, _)| what);
        invalid(format!(
            "{} (column {})",
            text::shorten(what, 300),
            cause.column()
        ))
        .at_line(path, first_line + cause.line().saturating_sub(1))
    })
}

/// To Python `-0` is the integer 0; to serde_json it is a float.
fn with_unsigned_zeros(bytes: &[u8]) -> Cow<'_, [u8]> {
    static MINUS_ZERO: LazyLock<Finder> = LazyLock::new(|| Finder::new("-0"));
    let ends_a_number = |byte: &u8| byte.is_ascii_whitespace() || b",]}".contains(byte);
    if !MINUS_ZERO
        .find_iter(bytes)
        .any(|at| bytes.get(at + 2).is_some_and(ends_a_number))
    {
        return Cow::Borrowed(bytes);
    }
    json::respell(bytes, |word| (word == b"-0").then_some("0"))
}
