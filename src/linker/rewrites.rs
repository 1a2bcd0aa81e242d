//! Recognises, with no hook's help, what linked commits were rewritten into.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use git2::Oid;

use super::changes::Change;
use super::comparison::Comparison;
use super::overlap::{Line, lines_of, tally};
use crate::error::Result;
use crate::git::{FileLines, History, Node, Repo};
use crate::link::{ACCEPTED_FROM, CommitKeys, Link, Rewrite};
use crate::usage::day_of;

/// Fewer shared lines than this may be chance.
const MIN_SQUASHED_LINES: usize = 5;

/// From each older copy of a change to its newest.
pub fn copies(change: &Change) -> impl Iterator<Item = Rewrite> {
    let newest = &change.newest().keys;
    let older = change
        .copies
        .iter()
        .filter(|copy| copy.keys.sha != newest.sha);
    older.map(|copy| Rewrite::between(&copy.keys, newest))
}

/// Pairs (part, whole) of changes, where a later commit off another line of history holds most
/// of the part's lines: a squash merge, a fixup, or the same patch under a new date. Only the
/// changes from `first` on are tried as wholes.
pub fn squashes(
    comparison: &Comparison<'_>,
    linked: &BTreeSet<usize>,
    first: usize,
) -> Vec<(usize, usize)> {
    let changes = comparison.changes;
    let files = |change: usize| changes[change].newest().lines.iter();
    let wholes = first..changes.len();
    let paths: HashSet<&String> = wholes.clone().flat_map(files).map(|it| &it.path).collect();
    let mut holders: HashMap<&String, HashMap<Line, Vec<usize>>> = HashMap::default();
    for &part in linked {
        for file in files(part).filter(|file| paths.contains(&file.path)) {
            let holders = holders.entry(&file.path).or_default();
            for line in distinct_lines(file) {
                holders.entry(line).or_default().push(part);
            }
        }
    }
    let mut sizes = HashMap::default();
    let mut size = |change: usize| {
        let count = || files(change).map(|it| distinct_lines(it).len()).sum();
        *sizes.entry(change).or_insert_with(count)
    };

    let mut found = Vec::new();
    for whole in wholes {
        let change = &changes[whole];
        let held = files(whole).filter_map(|file| {
            let holders = holders.get(&file.path)?;
            let lines = distinct_lines(file).into_iter();
            Some(lines.filter_map(|line| holders.get(&line)).flatten())
        });
        let mut parts = Vec::from_iter(tally(held.flatten().copied()));
        parts.retain(|&(part, shared)| {
            part != whole
                && shared * 2 > size(part)
                && may_replace(change, &changes[part], comparison.history)
        });
        if parts.is_empty() {
            continue;
        }
        let shared: usize = parts.iter().map(|(_, shared)| shared).sum();
        // Lines that a session wrote afresh for this commit were done again, not squashed.
        let afresh: usize = comparison.overlaps[whole]
            .values()
            .map(|o| o.lines.len())
            .sum();
        let taken_over = change.line_count().saturating_sub(afresh) * 2 > shared;
        if taken_over && (shared >= MIN_SQUASHED_LINES || shared == size(whole)) {
            found.extend(parts.into_iter().map(|(part, _)| (part, whole)));
        }
    }
    found.sort_unstable();
    found
}

/// Whether `whole` came after `part`, and neither was built on top of the other.
fn may_replace(whole: &Change, part: &Change, history: &History) -> bool {
    let made = whole.newest().committed;
    let mut later_copies = part.copies.iter().filter(|copy| copy.committed >= made);
    part.copies[0].committed < made
        && !whole
            .copies
            .iter()
            .any(|copy| part.precedes(copy.id, history))
        && !later_copies.any(|copy| whole.precedes(copy.id, history))
}

fn distinct_lines(file: &FileLines) -> HashSet<Line> {
    lines_of(&file.added, &file.removed).collect()
}

/// The change that is the only one with a lost commit's patch id on its day, or its author key.
pub fn same_keys(changes: &[Change], lost: &Link) -> Option<usize> {
    let lost = &lost.commit;
    let first = changes.partition_point(|change| day_of(change.authored()) < day_of(lost.authored));
    let day = (first..changes.len())
        .take_while(|&i| day_of(changes[i].authored()) == day_of(lost.authored));
    let same_patch = |&index: &usize| {
        lost.patch_id.is_some()
            && changes[index]
                .copies
                .iter()
                .any(|copy| copy.keys.patch_id == lost.patch_id)
    };
    let same_author = |&index: &usize| changes[index].newest().keys.author_key == lost.author_key;
    let fitting: [Vec<usize>; 3] = [
        day.clone().filter(same_patch).filter(same_author).collect(),
        day.clone().filter(same_patch).collect(),
        day.filter(same_author).collect(),
    ];
    fitting
        .into_iter()
        .find(|found| found.len() == 1)
        .map(|found| found[0])
}

/// The change that took over the lines which the session wrote for a lost commit.
/// `held_before` gives the number of the session's lines that a change was already known to hold.
pub fn same_lines(
    comparison: &Comparison<'_>,
    session: usize,
    lost: &Link,
    held_before: impl Fn(usize) -> u64,
) -> Option<usize> {
    let held = comparison
        .overlaps
        .iter()
        .enumerate()
        .filter_map(|(change, overlaps)| {
            let lines = &overlaps.get(&session)?.lines;
            let in_time = lines.iter().filter(|&&written| written <= lost.cut).count() as u64;
            let gained = (lines.len() as u64)
                .saturating_sub(held_before(change))
                .min(in_time);
            let later = comparison.changes[change].newest().committed >= lost.commit.authored;
            later.then_some((gained, change))
        });
    let (gained, change) = held.max()?;
    (gained > 0 && gained * 4 >= lost.evidence.lines_from_session).then_some(change)
}

/// From the commits of accepted links to the squash merges that shipped them, whoever merged.
/// It needs no transcript.
pub fn squash_merges(repo: &Repo, links: &[&Link]) -> Result<Vec<Rewrite>> {
    let accepted = links.iter().filter(|link| link.p >= ACCEPTED_FROM);
    let commits: HashMap<Oid, &CommitKeys> = accepted
        .filter_map(|link| Some((link.commit.sha.parse().ok()?, &link.commit)))
        .collect();
    let Some(since) = commits.values().map(|commit| commit.authored).min() else {
        return Ok(Vec::new());
    };
    let ids: Vec<Oid> = commits.keys().copied().collect();
    let history = repo.history(since)?;
    let mut rewrites = Vec::new();
    for (old, new) in repo.squash_merges(&history, &ids)? {
        let new = history.get(new).map(Node::keys);
        rewrites.extend(new.map(|new| Rewrite::between(commits[&old], &new)));
    }
    Ok(rewrites)
}
