//! Whether the ledger is whole, and whether the team has it.

use super::Notes;
use super::automation::describe_run;
use crate::config::Config;
use crate::error::Result;
use crate::git::Repo;
use crate::hooks::run_log::{self, Task};
use crate::ledger::{Ledger, Team};
use crate::text::count;

const SEE_PURGING: &str = "docs/ledger.md says how to remove a file";

pub fn integrity(repo: &Repo, config: &Config, notes: &mut Notes<'_>) -> Result<()> {
    let ledger = Ledger::open(repo, config)?;
    let audit = ledger.audit()?;
    notes.sound(format!("{} at {}", count(audit.rows, "row"), ledger.name()));
    if !audit.skipped.is_empty() {
        let first = audit
            .first_skipped
            .map(|place| format!(", the first at {place}"));
        notes.doubtful(
            format!(
                "totals are partial: {}{}",
                audit.skipped,
                first.unwrap_or_default()
            ),
            match audit.skipped.newer {
                0 => SEE_PURGING,
                _ => "upgrade git-decide",
            },
        );
    }
    let oddities = [
        (audit.edited, "changed after being written"),
        (audit.misplaced, "in a folder that is never read"),
    ];
    for (files, oddity) in oddities {
        if let Some(first) = files.first() {
            notes.doubtful(
                format!(
                    "{} {oddity}, the first being {first}",
                    count(files.len(), "file")
                ),
                format!(
                    "`git log {} -- FILE` shows when; {SEE_PURGING}",
                    ledger.name()
                ),
            );
        }
    }
    Ok(())
}

pub fn sharing(repo: &Repo, config: &Config, notes: &mut Notes<'_>) -> Result<()> {
    match config.ledger.share {
        Some(true) => {}
        Some(false) => {
            notes.sound("off, as you chose");
            return Ok(());
        }
        None => {
            notes.sound("off; `git decide init` offers it");
            return Ok(());
        }
    }
    let team = Team::of(repo, config)?;
    let destination = team.destination(repo);
    match Ledger::open(repo, config)?.unsynced(&team)?.rows {
        0 => notes.sound(format!("{destination} had every row at the last sync")),
        rows => notes.doubtful(
            format!("{} not yet synced to {destination}", count(rows, "row")),
            "your next push sends them, and so does `git decide sync`",
        ),
    }
    if let Some(entry) = run_log::read(repo, Task::Sync) {
        describe_run("sync", entry, "`git decide sync` tries again", notes);
    }
    Ok(())
}
