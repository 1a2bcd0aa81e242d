//! Remembers the rulings that a branch was seen to outgrow.
//!
//! They must end for good, but a report does not write to the ledger. So it leaves a note in the
//! clone, and `questions` turns the note into a row.

use std::fs;

use super::scope::ScopeReview;
use crate::git::Repo;
use crate::ledger::{Ruling, State, Workflow};
use crate::{digest, files};

const NOTES_FOLDER: &str = "outgrown";

/// The active rulings on `workflow` that it outgrows now or did before, each as invalidated.
pub(super) fn rulings(
    repo: &Repo,
    state: &State,
    workflow: &Workflow,
    scope: &ScopeReview,
) -> Vec<Ruling> {
    let ended = |ruling: &Ruling| {
        let name = format!("{}/{}", ruling.subject.key(), ruling.generation);
        let folder = repo.state_folder().join(NOTES_FOLDER);
        let note = folder.join(digest::sha256_hex(name, 32));
        let noted = fs::read(&note).ok();
        let noted = noted.and_then(|reason| serde_json::from_slice(&reason).ok());
        let reason = noted.or_else(|| {
            let reason = scope.ends(ruling)?;
            // A clone that cannot be written to still gets its report.
            let _ = files::put(&note, serde_json::json!(reason).to_string(), 0o666);
            Some(reason)
        })?;
        Some(ruling.invalidated(reason))
    };
    state.gate_rulings(workflow).filter_map(ended).collect()
}
