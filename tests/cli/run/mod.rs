//! The main job, and the reports on what it records.

mod analyze_stage;
mod budget;
mod config;
mod explain;
mod format_v1;
mod main_job;
mod privacy;
mod reports;
mod vendor;

use crate::support::{LEDGER, Repo, Sandbox, cents, report, rows};

/// A repository with one commit that no agent made.
fn project() -> Repo {
    let repo = Sandbox::new().repo("shop");
    repo.commit(
        "2026-02-01T08:00:00Z",
        "Start",
        &[("README.md", "A shop\n")],
    );
    repo
}

/// Every row in the ledger.
fn ledger_text(repo: &Repo) -> String {
    repo.git(&["grep", "-h", "", LEDGER])
}
