//! Reads an analyze stage's JSON and JSONL files, and says where a bad one is at fault.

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

/// The rows that `stage` asks about.
pub fn read_rows<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    read_lines(path, |line| {
        decode(line).map_err(|fault| invalid(fault.cause))
    })
}

/// One row for each line that is not blank. A missing file has none.
pub fn read_lines<T>(path: &Path, parse: impl Fn(&[u8]) -> Result<T>) -> Result<Vec<T>> {
    let unreadable = |cause| Error::reading(path, cause);
    let reader = match File::open(path) {
        Ok(file) => BufReader::with_capacity(1 << 16, file),
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        Err(cause) => return Err(unreadable(cause)),
    };
    let mut rows = Vec::new();
    for (line, number) in reader.split(b'\n').zip(1..) {
        let line = line.map_err(unreadable)?;
        if !without_bom(&line).trim_ascii().is_empty() {
            rows.push(parse(line.trim_ascii_end()).map_err(|error| error.at_line(path, number))?);
        }
    }
    Ok(rows)
}

pub fn parse<T: DeserializeOwned>(bytes: &[u8], path: &Path) -> Result<T> {
    decode(bytes).map_err(|fault| invalid(fault.cause).at_line(path, fault.line))
}

pub fn invalid(cause: impl std::fmt::Display) -> Error {
    Error::new("stage.invalid_input", cause)
        .with_hint("nothing was asked; mend the file (docs/stage.md describes it) and run again")
}

pub struct Fault {
    pub cause: String,
    line: usize,
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Fault> {
    let bytes = with_unsigned_zeros(without_bom(bytes));
    let source = std::str::from_utf8(&bytes).map_err(|cause| Fault {
        cause: "it is not UTF-8 text".into(),
        line: 1 + memchr::memchr_iter(b'\n', &bytes[..cause.valid_up_to()]).count(),
    })?;
    serde_json::from_str(source).map_err(|cause| {
        // Tracking the path is slow, so only a faulty text is read that way.
        let mut again = serde_json::Deserializer::from_str(source);
        let tracked = serde_path_to_error::deserialize::<_, T>(&mut again).err();
        let field = (tracked.filter(|it| cause.is_data() && it.path().iter().len() > 0))
            .map_or(String::new(), |it| format!("`{}`, ", it.path()));
        let said = cause.to_string();
        let what = said.rsplit_once(" at line ").map_or(&*said, |it| it.0);
        let what = text::shorten(what, 300);
        let field = text::shorten(&field, 120);
        Fault {
            cause: format!("{what} ({field}column {})", cause.column()),
            line: cause.line().max(1),
        }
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
    json::respell(bytes, |word| (word == b"-0").then_some(b"0"))
}
