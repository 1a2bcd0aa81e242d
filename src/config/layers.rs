//! Reads each source of settings and lays one over another.
//!
//! Every layer is checked by itself first, so that an error names the file and line at fault.

use std::cell::LazyCell;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use toml::{Table, Value};

use super::keys::{self, Key};
use super::{Config, lookalike};
use crate::error::{Error, Result};
use crate::text;

pub const REPOSITORY_FILE: &str = ".decide.toml";
const VARIABLE_PREFIX: &str = "GIT_DECIDE_";
const MAX_FILE_BYTES: u64 = 1 << 20;
const SEE_REFERENCE: &str = "docs/reference/config.md lists every key";

/// The bytes of `.decide.toml`, from the work tree or from a commit.
pub struct RepositoryFile(pub Vec<u8>);

impl RepositoryFile {
    pub fn in_work_tree(root: &Path) -> Result<Option<Self>> {
        let path = root.join(REPOSITORY_FILE);
        // A link would let the repository choose which file we read.
        if path.is_symlink() {
            return Err(Error::new("config.invalid", "it is a symbolic link")
                .in_file(&path)
                .with_hint("replace it with a plain file"));
        }
        Ok(read_optional(&path)?.map(Self))
    }

    /// Fails if this file has a fault, whatever the other layers hold.
    pub fn check(&self) -> Result<()> {
        parse(&self.0, Path::new(REPOSITORY_FILE)).map(drop)
    }

    /// Its `ledger.ref`, if it is sound and has one.
    pub fn ledger_ref(&self) -> Option<String> {
        let settings = parse(&self.0, Path::new(REPOSITORY_FILE)).and_then(typed);
        settings.ok()?.ledger.reference
    }
}

/// `git` is all of git's settings. Returns ours, and warnings about keys that were ignored.
pub fn load(
    repository: Option<RepositoryFile>,
    git: &[(String, String)],
) -> Result<(Config, Vec<Error>)> {
    let keys = LazyCell::new(keys::all);
    let mut merged = Table::new();
    let mut warnings = Vec::new();

    if let Some(RepositoryFile(bytes)) = repository {
        merged = parse(&bytes, Path::new(REPOSITORY_FILE))?;
        for key in keys.iter().filter(|key| !key.repository_may_set) {
            if remove(&mut merged, &key.path) {
                warnings.push(untrusted(key));
            }
        }
    }
    if let Some(path) = user_file()
        && let Some(bytes) = read_optional(&path)?
    {
        overlay(&mut merged, parse(&bytes, &path)?);
    }
    for (name, value) in git {
        let Some(spelling) = name.strip_prefix("decide.") else {
            continue;
        };
        let place = format!("git config {name}");
        match keys.iter().find(|key| key.is_spelled(spelling)) {
            Some(key) => overlay(&mut merged, single(key, value, &place)?),
            None => warnings.push(
                Error::new("config.unknown_key", "no such key; ignored")
                    .at(place)
                    .with_hint(SEE_REFERENCE),
            ),
        }
    }
    for (name, value) in variables() {
        let spelling = &name[VARIABLE_PREFIX.len()..];
        if let Some(key) = keys.iter().find(|key| key.is_spelled(spelling)) {
            overlay(&mut merged, single(key, &value, &name)?);
        }
    }
    Ok((typed(merged)?, warnings))
}

fn user_file() -> Option<PathBuf> {
    let folders = etcetera::choose_base_strategy().ok()?;
    Some(folders.config_dir().join("git-decide").join("config.toml"))
}

/// Holds only what can be rebuilt.
pub fn cache_folder() -> Option<PathBuf> {
    let folders = etcetera::choose_base_strategy().ok()?;
    Some(folders.cache_dir().join("git-decide"))
}

/// Holds what a person has installed for all their repositories.
pub fn data_folder() -> Option<PathBuf> {
    let folders = etcetera::choose_base_strategy().ok()?;
    Some(folders.data_dir().join("git-decide"))
}

/// Expands a leading `~`.
pub fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}

fn read_optional(path: &Path) -> Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    match read {
        Ok(_) => Ok(Some(bytes)),
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        Err(cause) => Err(Error::reading(path, cause)),
    }
}

fn parse(bytes: &[u8], path: &Path) -> Result<Table> {
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(Error::new("config.too_large", "it is larger than 1 MiB")
            .in_file(path)
            .with_hint("keep only settings in it"));
    }
    let line_at = |offset: usize| 1 + bytes.iter().take(offset).filter(|b| **b == b'\n').count();
    let source = std::str::from_utf8(bytes).map_err(|cause| {
        Error::new("config.invalid", "it is not UTF-8 text")
            .at_line(path, line_at(cause.valid_up_to()))
            .with_hint("save it as UTF-8")
    })?;
    let body = text::strip_bom(source);
    let invalid = |cause: toml::de::Error| {
        let offset = cause.span().map_or(0, |span| span.start) + source.len() - body.len();
        let line = line_at(offset);
        let text = body.lines().nth(line - 1).unwrap_or_default();
        let error = match lookalike::first_in(text) {
            Some(found) if text.parse::<Table>().is_err() => {
                Error::new("config.invalid", found.cause()).with_hint(found.hint())
            }
            _ => Error::new("config.invalid", without_value(cause.message()))
                .with_hint(SEE_REFERENCE),
        };
        error.at_line(path, line)
    };
    toml::from_str::<Config>(body).map_err(invalid)?;
    toml::from_str(body).map_err(invalid)
}

fn typed(table: Table) -> Result<Config> {
    table.try_into().map_err(|cause: toml::de::Error| {
        Error::new("config.invalid", without_value(cause.message())).with_hint(SEE_REFERENCE)
    })
}

/// A value in the wrong place may be a key, and the error's place says well enough which is meant.
fn without_value(message: &str) -> String {
    match message
        .strip_prefix("invalid type: ")
        .and_then(|rest| rest.rsplit_once(", expected "))
    {
        Some((found, expected)) => {
            let kind = found.split(['"', '`']).next().unwrap_or_default().trim();
            let expected = match expected {
                "u8" | "u16" | "u64" | "usize" | "a nonzero u16" => "a whole number, such as 10",
                "f64" => "a number",
                other => other,
            };
            format!("invalid type: {kind}, expected {expected}")
        }
        None => message.to_owned(),
    }
}

/// A layer that sets one key.
fn single(key: &Key, text: &str, place: &str) -> Result<Table> {
    let value = key.parse(text).map_err(|expected| {
        Error::new("config.invalid", format!("expected {expected}"))
            .at(place)
            .with_hint(SEE_REFERENCE)
    })?;
    let nested = key.path.iter().rev().fold(value, |inner, name| {
        Value::Table(Table::from_iter([(name.clone(), inner)]))
    });
    let Value::Table(layer) = nested else {
        unreachable!("a key has at least one name");
    };
    typed(layer.clone()).map_err(|error| error.at(place))?;
    Ok(layer)
}

/// Tables merge and lists add up; anything else is replaced.
fn overlay(base: &mut Table, layer: Table) {
    for (name, value) in layer {
        match (base.get_mut(&name), value) {
            (Some(Value::Table(below)), Value::Table(above)) => overlay(below, above),
            (Some(Value::Array(below)), Value::Array(above)) => below.extend(above),
            (_, value) => drop(base.insert(name, value)),
        }
    }
}

fn remove(table: &mut Table, path: &[String]) -> bool {
    match path {
        [] => false,
        [name] => table.remove(name).is_some(),
        [name, rest @ ..] => table
            .get_mut(name)
            .and_then(Value::as_table_mut)
            .is_some_and(|inner| remove(inner, rest)),
    }
}

fn untrusted(key: &Key) -> Error {
    let cause = format!("a repository may not set `{}`; ignored", key.name());
    Error::new("config.untrusted_key", cause)
        .at(REPOSITORY_FILE)
        .with_hint("set it in your own config file, or with `git config`")
}

fn variables() -> impl Iterator<Item = (String, String)> {
    std::env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
        .filter(|(name, value)| name.starts_with(VARIABLE_PREFIX) && !value.trim().is_empty())
}
