//! Whether the hooks will run, and how their last work went.

use super::{Health, Notes};
use crate::error::{Error, Result};
use crate::files;
use crate::git::Repo;
use crate::hooks::install::{Folder, Site};
use crate::hooks::run_log::{self, Entry, Task};
use crate::hooks::{Hook, background, lfs};

pub fn hooks(repo: &Repo, notes: &mut Notes<'_>) -> Result<()> {
    let folder = Folder::of(repo)?;
    let missing: Vec<_> = Hook::ALL
        .into_iter()
        .filter(|hook| !folder.has(*hook))
        .collect();
    let lacks_binary =
        |hook| matches!(folder.site(hook), Site::Script(script) if !script.finds_binary());
    if !missing.is_empty() && folder.is_global {
        notes.relay(Health::Doubtful, &folder.not_ours());
    } else if missing.len() == Hook::ALL.len() && !folder.has_displaced_hooks(repo) {
        notes.doubtful(
            "not installed, so work is recorded only when you run `git decide`",
            "run `git decide init`",
        );
    } else if !missing.is_empty() {
        let names: Vec<_> = missing.into_iter().map(Hook::name).collect();
        notes.broken(
            format!("git no longer calls git-decide on {}", names.join(", ")),
            "a hook manager may have taken over; `git decide init` works with it",
        );
    } else if Hook::ALL.into_iter().any(lacks_binary) {
        notes.broken(
            "they cannot find the git-decide program",
            "put it on PATH, and run `git decide init` again",
        );
    } else {
        notes.sound("post-commit, post-rewrite and pre-push are installed");
    }
    if folder.has(Hook::PrePush) && lfs::is_in_use(repo) && !folder.calls_lfs() {
        notes.broken(
            "pre-push does not call Git LFS, so a push leaves large files behind",
            "run `git decide init`; if the hook is your own, add `git lfs pre-push \"$@\"` to it\n\
             `git lfs push --all origin` uploads what earlier pushes left",
        );
    }
    Ok(())
}

pub fn last_run(repo: &Repo, notes: &mut Notes<'_>) -> Result<()> {
    match run_log::read(repo, Task::Record) {
        None => notes.sound("no hook has started a run yet"),
        Some(_) if background::is_running(repo) => notes.sound("a background run is under way"),
        Some(entry) => describe_run(
            "background run",
            entry,
            "the next commit runs it again",
            notes,
        ),
    }
    // A run that met a full disk could not even say so.
    let state = repo.state_folder();
    let folder = if state.exists() {
        &state
    } else {
        repo.raw().commondir()
    };
    files::check_space(folder)?;
    tempfile::tempfile_in(folder).map_err(|cause| Error::writing(folder, cause))?;
    Ok(())
}

pub fn describe_run(task: &str, entry: Entry, retry: &str, notes: &mut Notes<'_>) {
    let time = entry.time.strftime("%Y-%m-%d %H:%M UTC");
    match entry.failure {
        Some(failure) => notes.broken(
            format!(
                "the {task} of {time} failed: {} [{}]",
                failure.cause, failure.code
            ),
            failure
                .hint
                .map_or_else(|| retry.to_owned(), |hint| format!("{hint}\n{retry}")),
        ),
        None if entry.ended => notes.sound(format!("the {task} of {time} went well")),
        None => notes.doubtful(format!("the {task} of {time} has not finished"), retry),
    }
}
