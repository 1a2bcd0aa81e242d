//! `git decide export`.

use std::path::PathBuf;

use super::{Context, Exit};
use crate::error::Result;
use crate::query::{Query, Scope};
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
    let state = Query::open(&repo, &config, Scope::default())?.state;
    stage::export::write(&repo, &state, &args.folder)?;
    let sessions = count(state.sessions.values().count(), "session");
    context
        .ui
        .note(format!("Exported {sessions} to {}.", args.folder.display()));
    if !state.skipped.is_empty() {
        context
            .ui
            .note(format!("The export is partial: {}.", state.skipped));
    }
    Ok(Exit::Done)
}
