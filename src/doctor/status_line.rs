//! Whether the agents will draw the status line and run the guard.

use std::path::Path;

use super::{Health, Notes};
use crate::error::Result;
use crate::files;
use crate::git::Repo;
use crate::hooks::agents::entries::Document;
use crate::hooks::agents::{PersonalFile, commands, personal_files};
use crate::hooks::program;
use crate::settings::Editor;

/// Both are optional, so it says nothing of an agent that has neither.
pub fn installed(repo: &Repo, notes: &mut Notes<'_>) -> Result<()> {
    for file in personal_files().filter(PersonalFile::mentions_us) {
        if let Err(error) = examine(repo, &file, notes) {
            notes.relay(Health::Broken, &error);
        }
    }
    Ok(())
}

fn examine(repo: &Repo, file: &PersonalFile, notes: &mut Notes<'_>) -> Result<()> {
    let title = file.agent.title();
    let path = file.path.display();
    let present = file.present()?;
    let names = present.names();
    let mut ours = present.status_line.iter().chain(&present.guard);
    let finds_program = |command: &str| {
        commands::program_of(command).is_some_and(|it| files::is_executable(&it))
            || program::is_on_path()
    };
    let overriding = repo
        .work_tree()
        .and_then(|root| overriding_file(root, file));
    if names.is_empty() {
        return Ok(());
    } else if let Some(obstacle) = &present.obstacle {
        notes.broken(
            format!("{title} passes over {names}, because {obstacle}"),
            format!("mend {path}"),
        );
    } else if !ours.all(|command| finds_program(command)) {
        notes.broken(
            format!("{title} cannot find the git-decide program"),
            "run `git decide init --agents` again",
        );
    } else if let Some(project) = overriding.filter(|_| present.status_line.is_some()) {
        notes.doubtful(
            format!("{title} draws the status line of {project} here, and not ours"),
            "remove `statusLine` from that file, or have its command run `git-decide status --line` too",
        );
    } else {
        notes.sound(format!("{title} has {names}, in {path}"));
    }
    Ok(())
}

/// The project's file, if it sets a status line without ours in it.
fn overriding_file(root: &Path, file: &PersonalFile) -> Option<&'static str> {
    let settings = file.agent.profile().settings.as_ref()?;
    let mut paths = settings.stronger_path.iter().chain(settings.paths);
    let (path, command) = paths.find_map(|&path| {
        let editor = Editor {
            file: path.as_ref(),
            syntax: settings.syntax,
        };
        let text = files::text(&root.join(path))?;
        Some((path, Document { editor, text }.status_line().ok()??))
    })?;
    (!commands::draws_our_line(&command)).then_some(path)
}
