//! The one error type: a stable code, the cause, where it is, and what to do about it.
//!
//! Warnings are the same values, handed to `Ui::warn` in place of being returned.
//! Codes are a contract: add new ones, never change one. The error reference lists them.

use std::fmt;
use std::io;
use std::path::Path;

use serde::{Deserialize, Deserializer, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error(Box<Detail>);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Detail {
    #[serde(deserialize_with = "stored_code")]
    code: Code,
    cause: String,
    place: Option<String>,
    hint: Option<String>,
}

type Code = &'static str;

/// A cache holds a few warnings, whose codes are kept until the process ends.
fn stored_code<'de, D: Deserializer<'de>>(source: D) -> Result<Code, D::Error> {
    Ok(String::deserialize(source)?.leak())
}

impl Error {
    /// Codes read `area.cause`. Those in the area `usage` exit with status 2.
    pub fn new(code: &'static str, cause: impl fmt::Display) -> Self {
        Self(Box::new(Detail {
            code,
            cause: cause.to_string(),
            place: None,
            hint: None,
        }))
    }

    pub fn reading(path: &Path, cause: io::Error) -> Self {
        Self::new("io.read", format!("cannot read it: {cause}"))
            .in_file(path)
            .with_hint("check that it exists and that you may read it")
    }

    pub fn writing(path: &Path, cause: io::Error) -> Self {
        Self::new("io.write", format!("cannot write it: {cause}"))
            .in_file(path)
            .with_hint("check the folder's permissions and the free space on its disk")
    }

    #[must_use]
    pub fn with_hint(mut self, hint: impl fmt::Display) -> Self {
        self.0.hint = Some(hint.to_string());
        self
    }

    #[must_use]
    pub fn in_file(self, path: &Path) -> Self {
        self.at(path.display())
    }

    /// Lines count from 1.
    #[must_use]
    pub fn at_line(self, path: &Path, line: usize) -> Self {
        self.at(format_args!("{}:{line}", path.display()))
    }

    /// Names a place that is not a file, such as a variable or a git key.
    #[must_use]
    pub fn at(mut self, place: impl fmt::Display) -> Self {
        self.0.place = Some(place.to_string());
        self
    }

    /// Names the larger whole, such as a request, in front of the place that it has.
    #[must_use]
    pub fn within(self, whole: impl fmt::Display) -> Self {
        match self.0.place.clone() {
            Some(place) => self.at(format_args!("{whole}: {place}")),
            None => self.at(whole),
        }
    }

    pub fn code(&self) -> &'static str {
        self.0.code
    }

    /// Its place without the line.
    pub fn file(&self) -> Option<&str> {
        let is_of_line = |it: char| it == ':' || it.is_ascii_digit();
        Some(self.0.place.as_deref()?.trim_end_matches(is_of_line))
    }

    pub fn hint(&self) -> Option<&str> {
        self.0.hint.as_deref()
    }

    pub fn is_usage(&self) -> bool {
        self.0.code.starts_with("usage.")
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.0.place {
            write!(f, "{place}: ")?;
        }
        f.write_str(&self.0.cause)
    }
}

impl std::error::Error for Error {}
