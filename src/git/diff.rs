//! What changed between two trees: files, line hashes and a patch id.
//!
//! libgit2's own tree diff visits every file of both trees and obeys the work tree's attributes.
//! This one skips equal subtrees, and gives the same patch id on every machine.

use std::collections::BTreeMap;
use std::fmt::Write;

use git2::{Delta, DiffOptions, MergeFileInput, ObjectType, Oid, Patch, Repository, Tree};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::digest::sha256_hex;
use crate::usage::fingerprint;

/// Raise it whenever the same commit would give another `Diff`: the cache holds them.
pub(super) const VERSION: u32 = 1;

/// A file with more changed lines than this was generated. They are counted, but not compared.
const MAX_COMPARED_LINES: usize = 10_000;
/// A larger file counts as binary: one file of no lines.
const MAX_TEXT_BYTES: usize = 8 << 20;
/// Renames are not looked for among more added and deleted files than this.
const MAX_RENAME_FILES: usize = 2000;
/// Git calls a file binary if this many bytes at its start hold a zero.
const SNIFFED_BYTES: usize = 8000;
/// Texts are compared this many bytes at a time.
const BLOCK: usize = 128;

/// One file's changed lines, as `fingerprint::line` hashes.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileLines {
    pub path: String,
    pub renamed_from: Option<String>,
    pub is_new: bool,
    /// The number of lines added or removed, even those that are too short to hash.
    pub changed: u64,
    pub added: Vec<u64>,
    pub removed: Vec<u64>,
    /// Added lines as they may have been before a formatter wrapped them.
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
pub(super) fn between(repo: &Repository, old: Option<Oid>, new: Oid) -> Option<Diff> {
    let mut changed = changed(repo, old, new).ok()?;
    let mut renamed_from = BTreeMap::new();
    for (from, to) in renames(repo, old, new, &changed).unwrap_or_default() {
        if let (Some([before, _]), Some(entries)) = (changed.remove(&from), changed.get_mut(&to)) {
            entries[0] = before;
            renamed_from.insert(to, from);
        }
    }
    Some(read(repo, changed, renamed_from))
}

/// How a merge changes its first parent, in the files that had conflicts.
/// `None` when the clone lacks the history or the files to tell.
pub(super) fn resolved(repo: &Repository, merge: &git2::Commit<'_>) -> Option<Diff> {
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
    Some(read(repo, conflicted, BTreeMap::new()))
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

fn read(repo: &Repository, changed: Changed, mut renamed_from: BTreeMap<String, String>) -> Diff {
    let mut diff = Diff::default();
    let mut summary = String::new();
    let mut complete = true;
    for (path, entries) in changed {
        let mut file = FileLines {
            renamed_from: renamed_from.remove(&path),
            is_new: entries[0].is_none(),
            path,
            ..FileLines::default()
        };
        let content = diff.read_lines(repo, entries, &mut file).ok();
        complete &= content.is_some();
        let mode = entries[1].map_or(0, |entry| entry.mode);
        let _ = writeln!(
            summary,
            "{}\0{mode:o}\0{}",
            file.path,
            content.unwrap_or_default()
        );
        diff.files.push(file);
    }
    diff.patch_id = (complete && !summary.is_empty()).then(|| sha256_hex(summary, 32));
    diff
}

impl Diff {
    /// Counts and hashes one file's changed lines, and returns its part of the patch id.
    fn read_lines(
        &mut self,
        repo: &Repository,
        entries: [Option<Entry>; 2],
        file: &mut FileLines,
    ) -> Result<String, git2::Error> {
        let [old, new] = entries.map(|entry| entry.map(|entry| entry.id));
        let opaque = || Ok(new.map(|id| id.to_string()).unwrap_or_default());
        let mut blobs = [None, None];
        for (blob, entry) in blobs.iter_mut().zip(entries) {
            let Some(entry) = entry else { continue };
            if old == new
                || entry.is_submodule
                || repo.odb()?.read_header(entry.id)?.0 > MAX_TEXT_BYTES
            {
                return opaque();
            }
            *blob = Some(repo.find_blob(entry.id)?);
        }
        let [old, new] = blobs
            .each_ref()
            .map(|blob| blob.as_ref().map_or(&[][..], |b| b.content()));
        if [old, new]
            .iter()
            .any(|text| text[..text.len().min(SNIFFED_BYTES)].contains(&0))
        {
            return opaque();
        }

        // Sums, because the same insertion may be shown at several places in similar lines.
        let (mut added_sum, mut removed_sum) = (0u64, 0u64);
        let (old, new) = without_common_ends(old, new);
        let mut options = DiffOptions::new();
        options.context_lines(0).force_text(true);
        let patch = Patch::from_buffers(old, None, new, None, Some(&mut options))?;
        let (_, insertions, deletions) = patch.line_stats()?;
        let is_compared = insertions + deletions <= MAX_COMPARED_LINES;
        for hunk in 0..patch.num_hunks() {
            let mut added = Vec::new();
            for line in 0..patch.num_lines_in_hunk(hunk)? {
                let line = patch.line_in_hunk(hunk, line)?;
                let (count, sum, hashes) = match line.origin() {
                    '+' => (&mut self.added, &mut added_sum, &mut file.added),
                    '-' => (&mut self.deleted, &mut removed_sum, &mut file.removed),
                    _ => continue,
                };
                *count += 1;
                file.changed += 1;
                *sum = sum.wrapping_add(xxh3_64(line.content().trim_ascii_end()));
                if is_compared {
                    hashes.extend(fingerprint::line(line.content()));
                    added.extend((line.origin() == '+').then_some(line.content()));
                }
            }
            file.unwrapped.extend(fingerprint::unwrapped(&added));
        }
        Ok(format!("+{added_sum:x}-{removed_sum:x}"))
    }
}

/// Drops the whole lines that both texts begin and end with, which spares hashing them.
fn without_common_ends<'a>(old: &'a [u8], new: &'a [u8]) -> (&'a [u8], &'a [u8]) {
    let same = equal_bytes(old.chunks_exact(BLOCK), new.chunks_exact(BLOCK));
    let same = same + equal_bytes(old[same..].chunks(1), new[same..].chunks(1));
    let head = memchr::memrchr(b'\n', &old[..same]).map_or(0, |newline| newline + 1);
    let (old, new) = (&old[head..], &new[head..]);
    let same = equal_bytes(old.rchunks_exact(BLOCK), new.rchunks_exact(BLOCK));
    let [old_rest, new_rest] = [old, new].map(|text| text[..text.len() - same].rchunks(1));
    let same = same + equal_bytes(old_rest, new_rest);
    let tail = memchr::memchr(b'\n', &old[old.len() - same..]).map_or(0, |at| same - at - 1);
    (&old[..old.len() - tail], &new[..new.len() - tail])
}

/// The length of the blocks that come before the first two that differ.
fn equal_bytes<'a, Blocks: Iterator<Item = &'a [u8]>>(old: Blocks, new: Blocks) -> usize {
    let equal = old.zip(new).take_while(|(old, new)| old == new);
    equal.map(|(block, _)| block.len()).sum()
}

fn changed(repo: &Repository, old: Option<Oid>, new: Oid) -> Result<Changed, git2::Error> {
    let mut changed = Changed::new();
    let mut open = vec![(String::new(), [old, Some(new)])];
    while let Some((folder, [old, new])) = open.pop() {
        let trees = [find_tree(repo, old)?, find_tree(repo, new)?];
        let mut subtrees: BTreeMap<String, [Option<Oid>; 2]> = BTreeMap::new();
        for side in 0..2 {
            for entry in trees[side].iter().flatten() {
                let other = trees[1 - side].as_ref();
                let twin = other.and_then(|tree| tree.get_name_bytes(entry.name_bytes()));
                let (id, mode) = (entry.id(), entry.filemode());
                if twin.is_some_and(|twin| (twin.id(), twin.filemode()) == (id, mode)) {
                    continue;
                }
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
    let (added, deleted) = (lacking(0).count(), lacking(1).count());
    if added == 0 || deleted == 0 || added + deleted > MAX_RENAME_FILES {
        return Ok(Vec::new());
    }
    let mut options = DiffOptions::new();
    options.disable_pathspec_match(true);
    for (path, _) in lacking(0).chain(lacking(1)) {
        options.pathspec(path);
    }
    let (old, new) = (find_tree(repo, old)?, repo.find_tree(new)?);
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::without_common_ends;

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn only_whole_equal_lines_are_dropped(old in "[ab\n]{0,12}", new in "[ab\n]{0,12}", ends in "[ab\n]{0,300}") {
            let [old, new] = [old, new].map(|middle| format!("{ends}{middle}{ends}"));
            let dropped = |whole: &str, kept: &[u8]| {
                let mut lines: Vec<&[u8]> = whole.as_bytes().split_inclusive(|&b| b == b'\n').collect();
                for line in kept.split_inclusive(|&b| b == b'\n') {
                    lines.remove(lines.iter().position(|&l| l == line).expect("a whole line"));
                }
                lines.sort_unstable();
                lines.concat()
            };
            let (old_kept, new_kept) = without_common_ends(old.as_bytes(), new.as_bytes());
            prop_assert_eq!(dropped(&old, old_kept), dropped(&new, new_kept));
        }
    }
}
