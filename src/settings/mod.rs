//! Reads an agent's settings file, and changes one key of it so that every other byte stays.

mod json;
#[cfg(test)]
mod tests;
mod toml;

use std::fmt::Display;
use std::path::Path;

use serde_json::Value;

use crate::agents::{Syntax, lookup};
use crate::error::{Error, Result};
use crate::text::strip_bom;

/// Names a file's text for the functions here.
#[derive(Clone, Copy)]
pub struct Editor<'a> {
    pub file: &'a Path,
    pub syntax: Syntax,
}

/// A cause, and its offset in the text.
struct Fault(String, usize);

impl Editor<'_> {
    /// Any JSON may have comments here. An empty file is an empty object.
    pub fn parse(self, text: &str) -> Result<Value> {
        let body = strip_bom(text);
        let parsed = match self.syntax {
            Syntax::Toml => toml::parse(body),
            _ => json::parse(body),
        };
        parsed.map_err(|fault| self.error(body, fault))
    }

    /// What the file has that makes the agent itself pass it over.
    pub fn unaccepted(self, text: &str) -> Option<&'static str> {
        json::unaccepted(strip_bom(text), self.syntax)
    }

    /// Sets the key at `path`, or with `None` removes it.
    pub fn edit(self, text: &str, path: &[String], value: Option<&Value>) -> Result<String> {
        if lookup(&self.parse(text)?, path) == value {
            return Ok(text.to_owned());
        }
        let body = strip_bom(text);
        let edited = match (self.syntax, value) {
            (Syntax::Toml, _) => toml::edit(body, path, value),
            (_, Some(value)) => json::set(body, path, value),
            (_, None) => json::remove(body, path),
        };
        let edited = edited.map_err(|fault| self.error(body, fault))?;
        if lookup(&self.parse(&edited)?, path) != value {
            let cause = format!("`{}` stands in it more than once", path.join("."));
            return Err(invalid(cause).in_file(self.file));
        }
        let bom = &text[..text.len() - body.len()];
        Ok(format!("{bom}{edited}"))
    }

    fn error(self, body: &str, Fault(cause, offset): Fault) -> Error {
        let earlier_lines = body.bytes().take(offset).filter(|&byte| byte == b'\n');
        invalid(cause).at_line(self.file, earlier_lines.count() + 1)
    }
}

pub fn invalid(cause: impl Display) -> Error {
    Error::new("apply.invalid_settings", cause)
        .with_hint("the file was left as it is; mend it, and run the command again")
}

fn newline(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}
