//! `git decide explain`.

use super::{Context, Exit};
use crate::error::Result;
use crate::report::explain;

/// Show the facts, distribution, gates and vendor behind a verdict
///
/// For a session or for commits, it splits the gap to the usual cost into causes and shows the
/// evidence for each link. For a recommendation, it shows the saving and how sure it is.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// A session's id (or its start or end), a commit, a range, or an id such as rec-compact-earlier
    subject: String,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    let (ui, repo) = (&context.ui, context.repo()?);
    let explanation = explain::explain(&repo, &context.config(Some(&repo))?, &args.subject)?;
    if args.json {
        ui.print_json(&explanation)?;
    } else {
        ui.print_styled(&explain::render(&explanation, ui.width()))?;
    }
    Ok(Exit::Done)
}
