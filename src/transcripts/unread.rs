//! Notices the agents that have been used on this machine, and that we cannot read.

use std::path::{Path, PathBuf};
use std::time::Duration;

use walkdir::WalkDir;

use super::format::under;
use crate::agents::unread::{Base, CURSOR, UNREAD, Unread};

/// Work from longer ago is not missing from any recent figure.
const RECENT: Duration = Duration::from_secs(30 * 24 * 3600);
/// Each place is searched no further than this, so that a huge folder cannot slow a run.
const MAX_ENTRIES: usize = 2000;
const EDITORS: [&str; 5] = ["Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf"];

/// The titles of those that were used in the last 30 days.
pub fn unread_agents(work_tree: Option<&Path>) -> Vec<&'static str> {
    let used = UNREAD.iter().filter(|agent| was_used(agent, work_tree));
    used.map(|agent| agent.title).collect()
}

pub fn cursor_was_used() -> bool {
    was_used(&CURSOR, None)
}

fn was_used(agent: &Unread, work_tree: Option<&Path>) -> bool {
    agent.traces.iter().any(|&(base, pattern)| {
        let bases = folders(base, work_tree).into_iter();
        let mut places = bases.flat_map(|base| expand(&base, pattern));
        places.any(|place| has_recent_file(&place))
    })
}

fn folders(base: Base, work_tree: Option<&Path>) -> Vec<PathBuf> {
    let home = std::env::home_dir();
    let in_home = |relative| home.as_ref().map(|home| home.join(relative));
    match base {
        Base::Home => Vec::from_iter(home),
        Base::WorkTree => Vec::from_iter(work_tree.map(Path::to_owned)),
        Base::Programs => [
            ("XDG_DATA_HOME", ".local/share"),
            ("XDG_CONFIG_HOME", ".config"),
            ("APPDATA", "AppData/Roaming"),
            ("LOCALAPPDATA", "AppData/Local"),
        ]
        .into_iter()
        .flat_map(|(variable, default)| under(variable, default, ""))
        .chain(in_home("Library/Application Support"))
        .filter(|folder| folder.exists())
        .collect(),
        Base::Editor => (folders(Base::Programs, None).iter())
            .flat_map(|programs| EDITORS.map(|editor| programs.join(editor).join("User")))
            .chain(in_home(".vscode-server/data/User"))
            .collect(),
    }
}

fn expand(base: &Path, pattern: &str) -> Vec<PathBuf> {
    let Some((before, after)) = pattern.split_once("/*/") else {
        return vec![base.join(pattern)];
    };
    let entries = base.join(before).read_dir().into_iter().flatten().flatten();
    let places = entries.map(|entry| entry.path().join(after));
    places.take(MAX_ENTRIES).collect()
}

/// An installer makes the folders, so it takes a file to show use.
fn has_recent_file(place: &Path) -> bool {
    let entries = WalkDir::new(place).into_iter().take(MAX_ENTRIES).flatten();
    let mut files = entries.filter(|entry| entry.file_type().is_file());
    files.any(|file| {
        let changed = file.metadata().ok().and_then(|it| it.modified().ok());
        changed.is_some_and(|changed| changed.elapsed().unwrap_or_default() <= RECENT)
    })
}
