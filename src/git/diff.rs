//! What changed between two trees: files, line hashes and a patch id.
//!
//! libgit2's own tree diff visits every file of both trees and obeys the work tree's attributes.
//! This one skips equal subtrees, and gives the same patch id on every machine.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt::Write;

use git2::{Delta, DiffOptions, MergeFileInput, ObjectType, Oid, Repository, Tree, TreeEntry};
use serde::{Deserialize, Serialize};

use super::lines::{Compared, Lines};
use crate::digest::sha256_hex;

/// Renames are not looked for among more added and deleted files than this.
const MAX_RENAME_FILES: usize = 2000;

/// One file's changed lines, as `fingerprint::line` hashes.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileLines {
    pub path: String,
    pub renamed_from: Option<String>,
    pub is_new: bool,
    /// The number of lines added or removed, even those that are too short to hash.
    pub changed: u64,
    #[serde(with = "crate::cache::packed")]
    pub added: Vec<u64>,
    #[serde(with = "crate::cache::packed")]
    pub removed: Vec<u64>,
    /// Added lines as they may have been before a formatter wrapped them.
    #[serde(with = "crate::cache::packed")]
    pub unwrapped: Vec<u64>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Diff {
    pub files: Vec<FileLines>,
    pub added: u64,
    pub deleted: u64,
    /// Absent when nothing changed, or when a partial clone lacks a file.
    pub patch_id: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Entry {
    id: Oid,
    mode: i32,
    is_submodule: bool,
}

/// By path, a file's old and new entries.
type Changed = BTreeMap<String, [Option<Entry>; 2]>;

/// The paths that differ, in order, without reading any file.
pub(super) fn paths(repo: &Repository, old: Option<Oid>, new: Oid) -> Option<Vec<String>> {
    Some(changed(repo, old, new).ok()?.into_keys().collect())
}

/// Compares two trees. `None` when a partial clone lacks one of them.
pub(super) fn between(
    repo: &Repository,
    compared: &Compared,
    old: Option<Oid>,
    new: Oid,
) -> Option<Diff> {
    let mut changed = changed(repo, old, new).ok()?;
    let mut renamed_from = BTreeMap::new();
    for (from, to) in renames(repo, old, new, &changed).unwrap_or_default() {
        if let (Some([before, _]), Some(entries)) = (changed.remove(&from), changed.get_mut(&to)) {
            entries[0] = before;
            renamed_from.insert(to, from);
        }
    }
    Some(read(repo, compared, changed, renamed_from))
}

/// How a merge changes its first parent, in the files that had conflicts.
/// `None` when the clone lacks the history or the files to tell.
pub(super) fn resolved(
    repo: &Repository,
    compared: &Compared,
    merge: &git2::Commit<'_>,
) -> Option<Diff> {
    let parents = [merge.parent(0).ok()?, merge.parent(1).ok()?];
    let mut files = changed(repo, Some(parents[0].tree_id()), merge.tree_id()).ok()?;
    let theirs = parents[1].tree().ok()?;
    let id_in = |tree: &Tree<'_>, path: &str| Some(tree.get_path(path.as_ref()).ok()?.id());
    // A file that only one parent has may just have been renamed.
    files.retain(|path, [ours, merged]| {
        let theirs = id_in(&theirs, path);
        theirs != merged.map(|it| it.id) && theirs.is_some() == ours.is_some()
    });
    if files.is_empty() {
        return Some(Diff::default());
    }
    let base = repo.merge_base(parents[0].id(), parents[1].id()).ok()?;
    let base = repo.find_commit(base).ok()?.tree().ok()?;
    let mut conflicted = Changed::new();
    for (path, entries) in files {
        if entries.iter().flatten().any(|entry| entry.is_submodule) {
            continue;
        }
        let ours = entries[0].map(|entry| entry.id);
        if conflicts(repo, [id_in(&base, &path), ours, id_in(&theirs, &path)]).ok()? {
            conflicted.insert(path, entries);
        }
    }
    Some(read(repo, compared, conflicted, BTreeMap::new()))
}

/// Whether git cannot merge these versions of a file: the base, ours and theirs.
fn conflicts(repo: &Repository, versions: [Option<Oid>; 3]) -> Result<bool, git2::Error> {
    let mut texts: [Vec<u8>; 3] = Default::default();
    for (text, id) in texts.iter_mut().zip(versions) {
        if let Some(id) = id {
            *text = repo.find_blob(id)?.content().to_vec();
        }
    }
    let [base, ours, theirs] = texts.each_ref().map(|text| {
        let mut input = MergeFileInput::new();
        input.content(text);
        input
    });
    Ok(!git2::merge_file(&base, &ours, &theirs, None)?.is_automergeable())
}

fn read(
    repo: &Repository,
    compared: &Compared,
    changed: Changed,
    mut renamed_from: BTreeMap<String, String>,
) -> Diff {
    let mut diff = Diff::default();
    let mut summary = String::new();
    let mut complete = true;
    for (path, entries) in changed {
        let ids = entries.map(|entry| entry.map(|entry| entry.id));
        let lines = match ids[0] == ids[1] || entries.iter().flatten().any(|it| it.is_submodule) {
            true => Some(Lines::opaque(ids[1])),
            false => compared.lines(repo, ids).ok(),
        };
        complete &= lines.is_some();
        let lines = lines.unwrap_or_default();
        let mode = entries[1].map_or(0, |entry| entry.mode);
        let _ = writeln!(summary, "{path}\0{mode:o}\0{}", lines.summary);
        diff.deleted += lines.counts[0];
        diff.added += lines.counts[1];
        let [removed, added] = lines.hashes;
        diff.files.push(FileLines {
            renamed_from: renamed_from.remove(&path),
            is_new: entries[0].is_none(),
            path,
            changed: lines.counts.iter().sum(),
            added,
            removed,
            unwrapped: lines.unwrapped,
        });
    }
    diff.patch_id = (complete && !summary.is_empty()).then(|| sha256_hex(summary, 32));
    diff
}

fn changed(repo: &Repository, old: Option<Oid>, new: Oid) -> Result<Changed, git2::Error> {
    let mut changed = Changed::new();
    let mut open = vec![(String::new(), [old, Some(new)])];
    while let Some((folder, [old, new])) = open.pop() {
        let trees = [find_tree(repo, old)?, find_tree(repo, new)?];
        let differing = differing(&trees);
        let mut subtrees: BTreeMap<String, [Option<Oid>; 2]> = BTreeMap::new();
        for (side, entries) in differing.iter().enumerate() {
            for entry in entries {
                let id = entry.id();
                let mode = entry.filemode();
                let path = format!("{folder}{}", String::from_utf8_lossy(entry.name_bytes()));
                if entry.kind() == Some(ObjectType::Tree) {
                    subtrees.entry(path + "/").or_default()[side] = Some(id);
                } else {
                    let is_submodule = entry.kind() == Some(ObjectType::Commit);
                    changed.entry(path).or_default()[side] = Some(Entry {
                        id,
                        mode,
                        is_submodule,
                    });
                }
            }
        }
        open.extend(subtrees);
    }
    Ok(changed)
}

/// For each of two trees, the entries that the other lacks. Both are in git's order.
fn differing<'t>(trees: &'t [Option<Tree<'_>>; 2]) -> [Vec<TreeEntry<'t>>; 2] {
    let [mut old, mut new] = (trees.each_ref()).map(|tree| tree.iter().flatten().peekable());
    let mut differing = [Vec::new(), Vec::new()];
    while let (Some(one), Some(other)) = (old.peek(), new.peek()) {
        match one.cmp(other) {
            Ordering::Less => differing[0].extend(old.next()),
            Ordering::Greater => differing[1].extend(new.next()),
            Ordering::Equal => {
                let is_same = one.id() == other.id() && one.filemode() == other.filemode();
                differing[0].extend(old.next().filter(|_| !is_same));
                differing[1].extend(new.next().filter(|_| !is_same));
            }
        }
    }
    differing[0].extend(old);
    differing[1].extend(new);
    differing
}

fn find_tree(repo: &Repository, id: Option<Oid>) -> Result<Option<Tree<'_>>, git2::Error> {
    id.map(|id| repo.find_tree(id)).transpose()
}

/// Pairs of old and new paths.
fn renames(
    repo: &Repository,
    old: Option<Oid>,
    new: Oid,
    changed: &Changed,
) -> Result<Vec<(String, String)>, git2::Error> {
    let lacking = |side: usize| {
        changed
            .iter()
            .filter(move |(_, entries)| entries[side].is_none())
    };
    let added = lacking(0).count();
    let deleted = lacking(1).count();
    if added == 0 || deleted == 0 || added + deleted > MAX_RENAME_FILES {
        return Ok(Vec::new());
    }
    let mut options = DiffOptions::new();
    options.disable_pathspec_match(true);
    for (path, _) in lacking(0).chain(lacking(1)) {
        options.pathspec(path);
    }
    let old = find_tree(repo, old)?;
    let new = repo.find_tree(new)?;
    let mut diff = repo.diff_tree_to_tree(old.as_ref(), Some(&new), Some(&mut options))?;
    diff.find_similar(Some(git2::DiffFindOptions::new().renames(true)))?;
    let path = |file: git2::DiffFile<'_>| {
        String::from_utf8_lossy(file.path_bytes().unwrap_or_default()).into_owned()
    };
    let renamed = diff
        .deltas()
        .filter(|delta| delta.status() == Delta::Renamed);
    Ok(renamed
        .map(|delta| (path(delta.old_file()), path(delta.new_file())))
        .collect())
}
