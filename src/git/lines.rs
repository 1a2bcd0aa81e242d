//! The lines that changed between two versions of one file.

use std::sync::{Mutex, PoisonError};

use foldhash::{HashMap, HashMapExt};
use git2::{DiffOptions, Oid, Patch, Repository};
use xxhash_rust::xxh3::xxh3_64;

use crate::usage::fingerprint;

/// A file with more changed lines than this was generated. They are counted, but not compared.
const MAX_COMPARED_LINES: usize = 10_000;
/// A larger file counts as binary: one file of no lines.
const MAX_TEXT_BYTES: usize = 8 << 20;
/// Git calls a file binary if this many bytes at its start hold a zero.
const SNIFFED_BYTES: usize = 8000;
/// Texts are compared this many bytes at a time.
const BLOCK: usize = 128;

/// Each pair has the old side first.
#[derive(Clone, Default)]
pub(super) struct Lines {
    pub counts: [u64; 2],
    pub hashes: [Vec<u64>; 2],
    pub unwrapped: Vec<u64>,
    /// The file's part of the patch id.
    pub summary: String,
}

/// The versions that have been compared so far. The copies of a commit have most in common.
#[derive(Default)]
pub(super) struct Compared(Mutex<HashMap<[Option<Oid>; 2], Lines>>);

impl Compared {
    pub fn lines(&self, repo: &Repository, blobs: [Option<Oid>; 2]) -> Result<Lines, git2::Error> {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(lines) = known().get(&blobs) {
            return Ok(lines.clone());
        }
        let lines = Lines::between(repo, blobs)?;
        known().insert(blobs, lines.clone());
        Ok(lines)
    }
}

impl Lines {
    /// Stands for a change to what has no lines.
    pub fn opaque(new: Option<Oid>) -> Self {
        Self {
            summary: new.map(|id| id.to_string()).unwrap_or_default(),
            ..Self::default()
        }
    }

    fn between(repo: &Repository, ids: [Option<Oid>; 2]) -> Result<Self, git2::Error> {
        let mut blobs = [None, None];
        for (blob, id) in blobs.iter_mut().zip(ids) {
            let Some(id) = id else { continue };
            if repo.odb()?.read_header(id)?.0 > MAX_TEXT_BYTES {
                return Ok(Self::opaque(ids[1]));
            }
            *blob = Some(repo.find_blob(id)?);
        }
        let [old, new] =
            (blobs.each_ref()).map(|blob| blob.as_ref().map_or(&[][..], |it| it.content()));
        let is_binary =
            |text: &[u8]| memchr::memchr(0, &text[..text.len().min(SNIFFED_BYTES)]).is_some();
        if is_binary(old) || is_binary(new) {
            return Ok(Self::opaque(ids[1]));
        }

        let (old, new) = without_common_ends(old, new);
        let texts = [old, new].map(lines);
        let hunks = hunks(&texts)?;
        let changed = |side: usize| hunks.iter().flat_map(move |hunk| hunk[side]);
        // Sums, because the same insertion may be shown at several places in similar lines.
        let [removed, added] = [0, 1].map(|side| {
            let hashes = changed(side).map(|line| xxh3_64(line.trim_ascii_end()));
            hashes.fold(0, u64::wrapping_add)
        });
        let mut found = Self {
            counts: [0, 1].map(|side| changed(side).count() as u64),
            summary: format!("+{added:x}-{removed:x}"),
            ..Self::default()
        };
        if found.counts.iter().sum::<u64>() <= MAX_COMPARED_LINES as u64 {
            let hashes = |side| changed(side).filter_map(|line| fingerprint::line(line));
            found.hashes = [0, 1].map(|side| hashes(side).collect());
            let added = hunks.iter().map(|[_, added]| added);
            found.unwrapped = added.flat_map(|it| fingerprint::unwrapped(it)).collect();
        }
        Ok(found)
    }
}

/// Each with its newline.
fn lines(text: &[u8]) -> Vec<&[u8]> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', text).map(|newline| newline + 1);
    let lines =
        (ends.chain([text.len()])).map(|end| &text[std::mem::replace(&mut start, end)..end]);
    lines.filter(|line| !line.is_empty()).collect()
}

/// The lines that one stretch of a file lost, and those that it gained.
type Hunk<'a> = [&'a [&'a [u8]]; 2];

/// libgit2 takes the SHA-1 of what it is given, which costs more than the diff. So it is given a
/// short name in place of each line, and finds the same hunks.
fn hunks<'a>(texts: &'a [Vec<&'a [u8]>; 2]) -> Result<Vec<Hunk<'a>>, git2::Error> {
    if texts.iter().any(Vec::is_empty) {
        return Ok(vec![[&texts[0], &texts[1]]]);
    }
    let mut numbers = HashMap::with_capacity(texts[0].len() + texts[1].len());
    let [old, new] = texts.each_ref().map(|lines| {
        let mut names = Vec::with_capacity(4 * lines.len());
        for line in lines {
            let next = numbers.len() + 1;
            let mut number = *numbers.entry(line).or_insert(next);
            // With a letter first, any line will do as a hunk's heading, and none is searched for.
            names.push(b'a');
            while number > 0 {
                names.push(number as u8 | 0x80);
                number >>= 7;
            }
            names.push(b'\n');
        }
        names
    });
    let mut options = DiffOptions::new();
    options.context_lines(0).force_text(true);
    let patch = Patch::from_buffers(&old, None, &new, None, Some(&mut options))?;
    let hunk = |index| {
        let (hunk, _) = patch.hunk(index)?;
        let side = |text: &'a [&'a [u8]], start: u32, count: u32| {
            let first = start.saturating_sub(1) as usize;
            text.get(first..first + count as usize).unwrap_or_default()
        };
        Ok([
            side(&texts[0], hunk.old_start(), hunk.old_lines()),
            side(&texts[1], hunk.new_start(), hunk.new_lines()),
        ])
    };
    (0..patch.num_hunks()).map(hunk).collect()
}

/// Drops the whole lines that both texts begin and end with, which spares hashing them.
fn without_common_ends<'a>(old: &'a [u8], new: &'a [u8]) -> (&'a [u8], &'a [u8]) {
    let same = equal_bytes(old.chunks_exact(BLOCK), new.chunks_exact(BLOCK));
    let same = same + equal_bytes(old[same..].chunks(1), new[same..].chunks(1));
    let head = memchr::memrchr(b'\n', &old[..same]).map_or(0, |newline| newline + 1);
    let old = &old[head..];
    let new = &new[head..];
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn short_names_give_the_diff_of_the_lines_themselves(old in "[abc \n]{0,200}", new in "[abc \n]{0,200}") {
            let mut options = DiffOptions::new();
            options.context_lines(0);
            let patch = Patch::from_buffers(old.as_bytes(), None, new.as_bytes(), None, Some(&mut options)).unwrap();
            let mut expected = [Vec::new(), Vec::new()];
            for hunk in 0..patch.num_hunks() {
                for line in 0..patch.num_lines_in_hunk(hunk).unwrap() {
                    let line = patch.line_in_hunk(hunk, line).unwrap();
                    if let Some(side) = "-+".find(line.origin()) {
                        expected[side].push(line.content());
                    }
                }
            }
            let texts = [&old, &new].map(|text| lines(text.as_bytes()));
            let hunks = hunks(&texts).unwrap();
            let changed = [0, 1].map(|side| Vec::from_iter(hunks.iter().flat_map(|it| it[side]).copied()));
            prop_assert_eq!(changed, expected);
        }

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
