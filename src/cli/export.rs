//! `git decide export`.

use std::path::PathBuf;

use super::{Context, Exit};
use crate::error::Result;
use crate::ledger::Ledger;
use crate::stage;
use crate::text::count;

/// Write the whole ledger to a folder as plain files
///
/// Writes sessions.jsonl, impact.jsonl, analysis.json, decisions.jsonl and analysis.decided.json,
/// replacing any that are there. `git decide stage` and `git decide run --in` read them.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The folder to write to; it is created if need be
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    let repo = context.repo()?;
    let config = context.config(Some(&repo))?;
    let exported = stage::export::write(&repo, &Ledger::open(&repo, &config)?, &args.folder)?;
    let sessions = count(exported.sessions, "session");
    context
        .ui
        .note(format!("Exported {sessions} to {}.", args.folder.display()));
    if !exported.skipped.is_empty() {
        context
            .ui
            .note(format!("The export is partial: {}.", exported.skipped));
    }
    Ok(Exit::Done)
}
