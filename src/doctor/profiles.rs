//! Second profiles of an agent that no run has been shown.

use std::path::{Path, PathBuf};

use super::finding::Notes;
use crate::transcripts::Searched;

pub fn unread(searched: &[Searched], notes: &mut Notes<'_>) {
    let Some(home) = std::env::home_dir() else {
        return;
    };
    let mut seen = Vec::from_iter(searched.iter().flat_map(|it| it.folder.canonicalize()));
    for place in searched {
        for (profile, folder) in siblings(&home, &place.folder).unwrap_or_default() {
            if seen.contains(&folder) {
                continue;
            }
            seen.push(folder);
            notes.doubtful(
                format!(
                    "{} looks like a profile of {}, and is not read",
                    profile.display(),
                    place.agent.title()
                ),
                "run `git decide` once with the agent's variable set to it (docs/transcripts.md);\n\
                 this clone's hooks then remember it",
            );
        }
    }
}

/// For `~/.claude/projects`, each folder such as `~/.claude-work` and its real `projects` folder.
fn siblings(home: &Path, folder: &Path) -> Option<Vec<(PathBuf, PathBuf)>> {
    let mut parts = folder.strip_prefix(home).ok()?.iter();
    let usual = parts.next()?.to_str()?;
    let inside = parts.as_path();
    let mut found = Vec::new();
    for entry in home.read_dir().ok()?.flatten() {
        let is_alike = entry.file_name().to_string_lossy().starts_with(usual);
        let real = entry
            .path()
            .join(inside)
            .canonicalize()
            .ok()
            .filter(|_| is_alike);
        let is_used = |it: &PathBuf| it.read_dir().is_ok_and(|mut files| files.next().is_some());
        found.extend(real.filter(is_used).map(|real| (entry.path(), real)));
    }
    found.sort();
    Some(found)
}
