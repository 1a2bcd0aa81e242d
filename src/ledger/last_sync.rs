//! When this clone last exchanged rows with the team.

use jiff::Timestamp;

use crate::files;
use crate::git::Repo;

const FILE: &str = "synced";

pub fn last_sync(repo: &Repo) -> Option<Timestamp> {
    let text = std::fs::read_to_string(repo.state_folder().join(FILE)).ok()?;
    text.parse().ok()
}

/// Only a remark in reports rests on the note, so a failure to write it fails no sync.
pub(super) fn note(repo: &Repo) {
    let _ = files::put(
        &repo.state_folder().join(FILE),
        Timestamp::now().to_string(),
        0o666,
    );
}
