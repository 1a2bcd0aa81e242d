//! `git decide uninstall`.

use super::init::shown;
use super::{Context, Exit};
use crate::error::Result;
use crate::hooks::{self, sharing};

/// Remove the hooks, and stop sharing
///
/// Hooks that were there before `git decide init` are put back as they were. So are your agents'
/// settings, which all your repositories share. The ledger and the workflow file stay.
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_args: Args, context: &Context) -> Result<Exit> {
    let ui = &context.ui;
    let mut exit = Exit::Done;
    let mut was_in_agents = false;
    for file in hooks::agents::personal_files() {
        match file.uninstall() {
            Ok(false) => continue,
            Ok(true) => ui.note(format!("Took git-decide out of {}.", file.path.display())),
            Err(error) => {
                ui.error(&error);
                exit = Exit::Failed;
            }
        }
        was_in_agents = true;
    }
    let repo = match context.repo() {
        Err(outside) if was_in_agents && outside.code() == "git.not_a_repository" => {
            return Ok(exit);
        }
        repo => repo?,
    };
    let mut changed = hooks::uninstall(&repo)?;
    if let Some(root) = repo.work_tree() {
        changed.extend(hooks::cursor::uninstall(root)?);
    }
    for file in &changed {
        ui.note(format!("Took git-decide out of {}.", shown(&repo, file)));
    }
    if changed.is_empty() && !was_in_agents {
        ui.note("No hooks of git-decide were installed.");
    }
    if sharing::forget(&repo)? {
        ui.note("Sharing is off. The ledger stays, here and on the remote.");
    }
    Ok(exit)
}
