//! Git says only once which commits an amend or a rebase replaced. The hook puts that on disk, and
//! the background run turns it into rows.

use std::fs;
use std::path::PathBuf;

use crate::config::Config;
use crate::digest::sha256_hex;
use crate::error::Result;
use crate::files;
use crate::git::{Repo, timestamp};
use crate::ledger::{Ledger, State};
use crate::link::Rewrite;
use crate::usage::day_of;

const ENDING: &str = "txt";

/// `pairs` is the input of `post-rewrite`: an old and a new commit id on each line.
pub fn note(repo: &Repo, pairs: &str) -> Result<()> {
    if pairs.trim().is_empty() {
        return Ok(());
    }
    let file = folder(repo)
        .join(sha256_hex(pairs, 16))
        .with_extension(ENDING);
    files::put(&file, pairs, 0o644)
}

pub fn record(repo: &Repo, config: &Config) -> Result<()> {
    let notes = fs::read_dir(folder(repo)).into_iter().flatten().flatten();
    let notes = notes.map(|entry| entry.path());
    let notes: Vec<_> = notes
        .filter(|path| path.extension() == Some(ENDING.as_ref()))
        .collect();
    let mut state = State::default();
    for pairs in notes.iter().filter_map(|note| files::text(note)) {
        for rewrite in pairs.lines().filter_map(|pair| rewrite(repo, pair)) {
            state.add(rewrite);
        }
    }
    Ledger::open(repo, config)?.commit(&mut state)?;
    notes.iter().try_for_each(|note| files::remove(note))
}

fn rewrite(repo: &Repo, pair: &str) -> Option<Rewrite> {
    let mut commits = pair.split_whitespace().map(|id| {
        let commit = repo.commit_by_id(id)?;
        Some((
            commit.id().to_string(),
            day_of(timestamp(commit.author().when())),
        ))
    });
    let ((old, old_day), (new, new_day)) = (commits.next()??, commits.next()??);
    (old != new).then_some(Rewrite {
        old,
        old_day,
        new,
        new_day,
    })
}

fn folder(repo: &Repo) -> PathBuf {
    repo.state_folder().join("rewrites")
}
