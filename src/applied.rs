//! What `apply` has written in this clone, and where in a work tree it may write.

use std::fs;
use std::path::{Component, Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::{Error, Result};
use crate::files;

const FILE: &str = "applied.json";

/// One piece of advice, written to one file.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Applied {
    /// `<id>/<agent>`.
    pub subject: String,
    /// Absolute, since work trees share the record.
    pub file: PathBuf,
    pub time: Timestamp,
    /// `None`: there was no file.
    pub before: Option<String>,
    pub after: String,
    pub keys: Vec<WrittenKey>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct WrittenKey {
    pub path: Vec<String>,
    pub value: Value,
}

/// Oldest first. Without the record, `--undo` still removes the keys.
pub fn load(state_folder: &Path) -> Vec<Applied> {
    let text = files::text(&state_folder.join(FILE)).unwrap_or_default();
    serde_json::from_str(&text).unwrap_or_default()
}

pub fn save(state_folder: &Path, record: &[Applied]) -> Result<()> {
    let path = state_folder.join(FILE);
    let text = serde_json::to_vec(record).map_err(|cause| Error::writing(&path, cause.into()))?;
    // Settings can hold keys to other services.
    files::put(&path, text, 0o600)
}

/// The real place of a file of the work tree, which need not exist. A repository is untrusted, so
/// a link may lead neither out of it nor into its git folder.
pub fn resolve(root: &Path, relative: &str) -> Result<PathBuf> {
    let root = fs::canonicalize(root).map_err(|cause| Error::reading(root, cause))?;
    let mut place = root.clone();
    for part in Path::new(relative) {
        place.push(part);
        if !files::is_there(&place) {
            continue;
        }
        let is_git = |part: Component<'_>| part.as_os_str().eq_ignore_ascii_case(".git");
        let is_inside = |real: &PathBuf| {
            let inside = real.strip_prefix(&root);
            inside.is_ok_and(|inside| !inside.components().any(is_git))
        };
        let real = fs::canonicalize(&place).ok().filter(is_inside);
        place = real.ok_or_else(|| {
            Error::new(
                "apply.outside_link",
                "it is a link that leads out of the work tree",
            )
            .at(relative)
            .with_hint("nothing was written; make the change by hand where the link leads")
        })?;
    }
    Ok(place)
}
