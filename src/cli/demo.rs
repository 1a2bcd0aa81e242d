//! `git decide demo`.

use std::path::{Path, PathBuf};

use super::view::View;
use super::{Context, Exit};
use crate::demo;
use crate::error::{Error, Result};

/// Show a report on a made-up month of work
///
/// Runs the main job on a scratch repository with made-up sessions, prints the report and deletes
/// the repository. It reads none of your transcripts, changes nothing of yours and uses no network.
#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Args {
    /// Make the repository in DIR and keep it, to try other commands there
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,

    #[command(flatten)]
    view: View,
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    let ui = &context.ui;
    let scope = args.view.scope()?;
    let scratch;
    let folder = match &args.keep {
        Some(folder) => folder,
        None => {
            scratch = tempfile::tempdir()
                .map_err(|cause| Error::writing(&std::env::temp_dir(), cause))?;
            scratch.path()
        }
    };
    let mut report = demo::run(&empty_folder(folder)?, &scope, ui)?;
    report.repository.name = "demo".into();
    args.view.print(&report, ui)?;
    ui.note(match args.keep {
        Some(_) => {
            "These figures are made up. In that folder, try `git decide report main..returns`."
        }
        None => "These figures are made up. For your own, run `git decide` in a repository.",
    });
    Ok(Exit::Done)
}

/// The folder's real path, once it exists and is known to hold nothing.
fn empty_folder(folder: &Path) -> Result<PathBuf> {
    let failed = |cause| Error::writing(folder, cause);
    std::fs::create_dir_all(folder).map_err(failed)?;
    if folder.read_dir().map_err(failed)?.next().is_some() {
        return Err(
            Error::new("usage.not_empty", "the demo needs an empty folder")
                .in_file(folder)
                .with_hint("name a folder that does not exist yet"),
        );
    }
    folder.canonicalize().map_err(failed)
}
