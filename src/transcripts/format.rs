//! What an agent's reader provides, and helpers that find its folders.

use std::path::{Path, PathBuf};

use super::draft::Draft;
use super::json::Json;
use super::records::Position;
use crate::config;
use crate::error::Result;
use crate::usage::AgentId;

pub const FORMATS: &[&Format] = crate::agents::of_each!(reader::FORMAT);

pub struct Format {
    pub agent: AgentId,
    /// Where the agent keeps its transcripts on this machine, given the projects at hand.
    pub folders: fn(&[PathBuf]) -> Vec<PathBuf>,
    /// Whether to look inside a folder, given relative to one of `folders`.
    pub may_hold: fn(&Path) -> bool,
    /// Whether to read a file, or a folder that was not looked inside, given likewise.
    pub is_source: fn(&Path) -> bool,
    /// Whether a file from anywhere else is in this format, going by one of its first records.
    pub recognises: fn(&Path, Json) -> bool,
    /// The other files that `read` looks at.
    pub companions: fn(&Path) -> Vec<PathBuf>,
    /// Reads on from a position, and returns the next if the file is of a kind that grows.
    pub read: fn(&mut Draft, Position) -> Result<Option<Position>>,
}

/// The folders that a variable names: one, or several with commas between.
pub fn from_variable(name: &str) -> Option<Vec<PathBuf>> {
    let value = std::env::var_os(name).filter(|value| !value.is_empty())?;
    let whole = config::expand_home(value.as_ref());
    Some(match value.to_str().filter(|_| !whole.exists()) {
        Some(list) => {
            let parts = list
                .split(',')
                .map(str::trim)
                .filter(|part| !part.is_empty());
            parts
                .map(|part| config::expand_home(part.as_ref()))
                .collect()
        }
        None => vec![whole],
    })
}

/// `relative` under the folders that the variable names, or else under `default` in the home.
pub fn under(variable: &str, default: &str, relative: &str) -> Vec<PathBuf> {
    let in_home = || Vec::from_iter(std::env::home_dir().map(|home| home.join(default)));
    let roots = from_variable(variable).unwrap_or_else(in_home);
    roots.iter().map(|root| root.join(relative)).collect()
}

/// `relative` under the folder that Xcode keeps for its agents, if it exists.
pub fn in_xcode(relative: &str) -> Option<PathBuf> {
    let agents = std::env::home_dir()?.join("Library/Developer/Xcode/CodingAssistant");
    Some(agents.join(relative)).filter(|folder| folder.exists())
}

/// The value in a settings file, or null if the file cannot be read.
pub fn settings(file: &Path) -> serde_json::Value {
    let text = std::fs::read_to_string(file).unwrap_or_default();
    serde_json::from_str(crate::text::strip_bom(&text)).unwrap_or_default()
}
