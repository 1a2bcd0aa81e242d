//! Looks for every name at once in the tracked files.
//!
//! git2 says which files are tracked, and their bytes come from the work tree: a cited line is then
//! the line that the reader's editor shows, and no blob has to be inflated.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use rayon::prelude::*;

use super::names::Name;
use super::tally::{Tallies, Tally, tally};
use super::{Existing, Place, Sightings};
use crate::error::{Error, Result};
use crate::git::Repo;

/// Larger files are generated, or are data.
const MAX_SOURCE_BYTES: u64 = 4 << 20;
/// As in git, a NUL this early marks a file as binary.
const BINARY_PROBE_BYTES: usize = 8000;
/// A DFA is the fastest matcher, and its size grows fastest with the names.
const MAX_DFA_BYTES: usize = 16 << 10;

const PROSE_EXTENSIONS: [&str; 6] = ["adoc", "markdown", "md", "mdx", "rst", "txt"];

pub fn find<'a>(
    repo: &Repo,
    names: &BTreeSet<Name<'a>>,
    issues_folder: &Path,
) -> Result<BTreeMap<Name<'a>, Existing>> {
    let Some(root) = repo.work_tree().filter(|_| !names.is_empty()) else {
        return Ok(BTreeMap::new());
    };
    let files = tracked_files(repo)?;
    let (paths, identifiers): (Vec<_>, Vec<_>) = names
        .iter()
        .copied()
        .partition(|name| matches!(name, Name::Path(_)));
    let mut found = find_paths(root, &files, &paths);
    if !identifiers.is_empty() {
        let is_at_top = issues_folder.as_os_str().is_empty();
        let is_issue = |file: &str| !is_at_top && Path::new(file).starts_with(issues_folder);
        let is_source = |file: &&str| !is_prose(file) && !is_issue(file);
        let sources: Vec<_> = files.iter().map(String::as_str).filter(is_source).collect();
        tracing::debug!(
            "searching {} files for {} names",
            sources.len(),
            identifiers.len()
        );
        found.extend(find_identifiers(root, &sources, &identifiers)?);
    }
    Ok(found)
}

/// Plain files only, sorted. libgit2 cannot read a sparse or split index; `HEAD` then stands in.
fn tracked_files(repo: &Repo) -> Result<Vec<String>> {
    let index = git2::Index::open(&repo.raw().path().join("index")).or_else(|_| {
        let mut index = git2::Index::new()?;
        if let Some(head) = repo.resolve("HEAD") {
            index.read_tree(&repo.raw().find_commit(head)?.tree()?)?;
        }
        Ok::<_, git2::Error>(index)
    })?;
    let plain = index
        .iter()
        .filter(|entry| entry.mode & 0o170_000 == 0o100_000);
    let mut files: Vec<_> = plain
        .filter_map(|entry| String::from_utf8(entry.path).ok())
        .collect();
    files.dedup();
    Ok(files)
}

/// A name matches the end of a file's path, or of one of its folders' paths.
fn find_paths<'a>(
    root: &Path,
    files: &[String],
    names: &[Name<'a>],
) -> BTreeMap<Name<'a>, Existing> {
    let mut wanted: HashMap<&str, Name> = names.iter().map(|name| (name.text(), *name)).collect();
    let last_parts: BTreeSet<_> = names
        .iter()
        .filter_map(|name| name.text().rsplit('/').next())
        .collect();
    let mut found = BTreeMap::new();
    // Of several matches, the one nearest the top is most likely the one meant.
    let mut matches: Vec<&str> = (files.iter())
        .flat_map(|file| {
            file.match_indices('/')
                .map(|(at, _)| &file[..at])
                .chain([file.as_str()])
        })
        .filter(|path| {
            path.rsplit('/')
                .next()
                .is_some_and(|last| last_parts.contains(last))
        })
        .collect();
    matches.sort_by_key(|path| path.matches('/').count());
    matches.dedup();
    for path in matches {
        for ending in path
            .match_indices('/')
            .map(|(at, _)| &path[at + 1..])
            .chain([path])
        {
            if wanted.contains_key(ending)
                && root.join(path).exists()
                && let Some(name) = wanted.remove(ending)
            {
                let existing = Existing {
                    name: ending.to_owned(),
                    at: Place {
                        file: path.to_owned(),
                        line: None,
                    },
                    uses: Sightings::default(),
                    tests: Sightings::default(),
                };
                found.insert(name, existing);
            }
        }
    }
    found
}

fn find_identifiers<'a>(
    root: &Path,
    sources: &[&str],
    names: &[Name<'a>],
) -> Result<Vec<(Name<'a>, Existing)>> {
    let is_small = names.iter().map(|name| name.text().len()).sum::<usize>() <= MAX_DFA_BYTES;
    let matcher = AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostLongest)
        .kind(is_small.then_some(AhoCorasickKind::DFA))
        .build(names.iter().map(|name| name.text()))
        .map_err(|cause| Error::new("issue.too_large", cause).with_hint("split the issue"))?;
    let tallies = (sources.par_iter().enumerate())
        .fold(
            || (Tallies::new(), Vec::new()),
            |(mut tallies, mut bytes), (file, path)| {
                match read_source(&root.join(path), &mut bytes) {
                    Ok(()) => tally(&mut tallies, &matcher, &bytes, file, is_test(path)),
                    Err(cause) => tracing::debug!("skipped {path:?}: {cause}"),
                }
                (tallies, bytes)
            },
        )
        .map(|(tallies, _)| tallies)
        .reduce(Tallies::new, |mut earlier, later| {
            for (name, tally) in later {
                earlier.entry(name).or_default().absorb(tally);
            }
            earlier
        });
    let existing =
        |(name, tally): (usize, Tally)| Some((names[name], tally.finish(names[name], sources)?));
    Ok(tallies.into_iter().filter_map(existing).collect())
}

/// Leaves `bytes` empty for what is not source text. A link is not followed.
fn read_source(path: &Path, bytes: &mut Vec<u8>) -> io::Result<()> {
    bytes.clear();
    let metadata = fs::symlink_metadata(path)?;
    if metadata.is_file() && metadata.len() <= MAX_SOURCE_BYTES {
        bytes.reserve(metadata.len() as usize);
        File::open(path)?.take(metadata.len()).read_to_end(bytes)?;
        if memchr::memchr(0, &bytes[..bytes.len().min(BINARY_PROBE_BYTES)]).is_some() {
            bytes.clear();
        }
    }
    Ok(())
}

fn is_prose(file: &str) -> bool {
    let extension = file.rsplit_once('.').map_or("", |(_, extension)| extension);
    PROSE_EXTENSIONS
        .iter()
        .any(|prose| extension.eq_ignore_ascii_case(prose))
        || file.starts_with("docs/")
        || file.starts_with("doc/")
}

fn is_test(file: &str) -> bool {
    file.split(['/', '.', '_', '-']).any(|word| {
        matches!(word, "test" | "tests" | "spec" | "specs" | "conftest")
            || word.ends_with("Test")
            || word.ends_with("Tests")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_are_known_by_the_habits_of_many_languages() {
        for file in [
            "tests/a.rs",
            "a/test_b.py",
            "a_test.go",
            "a.spec.ts",
            "__tests__/a.js",
            "ATest.java",
        ] {
            assert!(is_test(file), "{file}");
        }
        for file in ["src/latest.rs", "contest/a.py", "inspect.c"] {
            assert!(!is_test(file), "{file}");
        }
    }
}
