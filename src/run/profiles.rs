//! Remembers the folders in which a clone's runs have found an agent.
//!
//! A variable such as `CLAUDE_CONFIG_DIR` names a second profile in one shell, and the hook of a
//! commit from an editor runs without it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::digest::sha256_hex;
use crate::files;
use crate::git::Repo;
use crate::transcripts::Searched;
use crate::usage::AgentId;

/// Those that are still there.
pub fn remembered(repo: &Repo) -> Vec<(AgentId, PathBuf)> {
    let stored = stored(repo).into_iter();
    stored.filter(|(_, folder)| folder.exists()).collect()
}

/// A failure only means that the next run has to be told again.
pub fn remember(repo: &Repo, searched: &[Searched]) {
    let before = stored(repo);
    let found = searched.iter().filter(|place| place.folder.exists());
    let found =
        found.filter_map(|place| Some((place.agent, std::path::absolute(&place.folder).ok()?)));
    let mut after = before.clone();
    after.extend(found.filter(|(_, folder)| folder.to_str().is_some()));
    if after != before
        && let Ok(json) = serde_json::to_string_pretty(&after)
    {
        let _ = files::put(&path(repo), json, 0o644);
    }
}

fn stored(repo: &Repo) -> BTreeSet<(AgentId, PathBuf)> {
    let json = files::text(&path(repo)).unwrap_or_default();
    serde_json::from_str(&json).unwrap_or_default()
}

/// Each user of a shared clone has a file of their own.
fn path(repo: &Repo) -> PathBuf {
    let home = std::env::home_dir().unwrap_or_default();
    let user = sha256_hex(home.as_os_str().as_encoded_bytes(), 12);
    repo.state_folder().join(format!("profiles-{user}.json"))
}
