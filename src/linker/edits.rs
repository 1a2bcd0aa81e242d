//! Puts a session's edits in the repository's own terms: paths from its root.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::places::{Place, Places, git_path};
use crate::usage::{Edit, Session};

/// The edits that may be to this repository, each with its path. `committed` holds the paths
/// that commits changed, by which the root of a checkout that is gone is recognised.
pub fn locate<'s>(
    session: &'s Session,
    places: &Places,
    committed: &HashSet<&str>,
) -> Vec<(String, &'s Edit)> {
    let known = |path: &Path| match places.of(path) {
        Place::Ours(relative) | Place::Clone(relative) => Some(git_path(&relative)),
        Place::Outside if !path.has_root() => Some(git_path(path)),
        _ => None,
    };
    let files: BTreeSet<&Path> = session.edits.iter().map(|edit| &*edit.path).collect();
    let (placed, stray): (Vec<&Path>, Vec<&Path>) = files
        .iter()
        .partition(|file| known(file).is_some_and(|path| committed.contains(&*path)));
    let lost_root =
        lost_root(session, &stray, committed).filter(|&(_, files)| files > placed.len());

    let locate = |edit: &'s Edit| {
        let in_lost = lost_root.and_then(|(root, _)| edit.path.strip_prefix(root).ok());
        Some((in_lost.map(git_path).or_else(|| known(&edit.path))?, edit))
    };
    session.edits.iter().filter_map(locate).collect()
}

/// The vanished folder from which most of `files` read as committed paths, and how many do.
fn lost_root<'a>(
    session: &Session,
    files: &[&'a Path],
    committed: &HashSet<&str>,
) -> Option<(&'a Path, usize)> {
    let mut votes: BTreeMap<&Path, usize> = BTreeMap::new();
    for file in files {
        let fits = |root: &&Path| {
            file.strip_prefix(root)
                .is_ok_and(|path| committed.contains(&*git_path(path)))
        };
        for root in file.ancestors().skip(1).filter(fits) {
            *votes.entry(root).or_default() += 1;
        }
    }
    votes.retain(|root, _| {
        let calls = session.commit_calls.iter();
        let committed_in = calls.flat_map(|call| call.folders.iter().flatten());
        let worked_in = session.folders.iter().map(|folder| &**folder);
        let mut folders = worked_in.chain(committed_in.map(PathBuf::as_path));
        folders.any(|folder| folder.starts_with(root) || root.starts_with(folder)) && !root.exists()
    });
    votes.into_iter().rev().max_by_key(|&(_, files)| files)
}
