//! Compares what sessions wrote with what commits hold.
//!
//! An edited line is spent on the first change that holds it, and an edited file on the first
//! change that touches it, so that later commits get no credit for the same work.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use jiff::{SignedDuration, Timestamp};

use super::changes::Change;
use super::waits::{CLOCK_SKEW, HORIZON};
use super::work_trees::WorkTrees;
use crate::git::FileLines;
use crate::usage::Edit;

/// Git's clock has whole seconds, and an edit is recorded only once it is done.
const SLACK: SignedDuration = SignedDuration::from_secs(2);
/// Work is taken to have been moved, to another file or work tree, from this many shared lines.
const MIN_MOVED_LINES: usize = 5;

/// What one session's edits have in common with one change.
#[derive(Debug, Default)]
pub struct Overlap {
    /// When each of the shared lines was written.
    pub lines: Vec<Timestamp>,
    pub files: u64,
    /// Lines that the session added to those files, and that the change does not hold.
    pub left_out: u64,
    pub last_edit: Option<Timestamp>,
    /// The change is dated before lines that it holds, so git's clock was behind.
    pub is_skewed: bool,
}

/// A changed line: its hash, and whether it was added.
pub type Line = (u64, bool);

pub fn lines_of<'a>(added: &'a [u64], removed: &'a [u64]) -> impl Iterator<Item = Line> + 'a {
    let added = added.iter().map(|&hash| (hash, true));
    added.chain(removed.iter().map(|&hash| (hash, false)))
}

/// Who wrote a line or a file, when and where.
#[derive(Clone, Copy)]
struct Written {
    session: usize,
    time: Timestamp,
    work_tree: Option<usize>,
}

/// Selects the edits that one commit can hold.
#[derive(Clone, Copy)]
struct EditFilter<'a> {
    committed: Timestamp,
    /// The work trees that the edits must be in. It is empty if any will do.
    work_trees: &'a [usize],
}

impl EditFilter<'_> {
    fn is_before(self, written: &Written) -> bool {
        written.time.duration_since(self.committed) < SLACK
    }

    fn is_in_work_tree(self, written: &Written) -> bool {
        let is_listed = |work_tree| self.work_trees.contains(&work_tree);
        self.work_trees.is_empty() || written.work_tree.is_none_or(is_listed)
    }

    fn is_recent(self, written: &Written) -> bool {
        self.committed.duration_since(written.time) <= HORIZON
    }
}

/// The edits to one file that no change has taken yet, oldest first.
#[derive(Default)]
struct Unspent {
    /// Each edit has the lines that it added, or `None` if all its lines were too short to hash.
    edits: Vec<(Written, Option<Vec<u64>>)>,
    lines: HashMap<Line, Vec<Written>>,
    /// Every edit, spent or not, with the lines that it added.
    additions: Vec<(Written, Vec<u64>)>,
}

/// For each change, its overlap with each session that has any. `edits` is by session.
pub fn measure(
    edits: &[Vec<(String, &Edit)>],
    changes: &[Change],
    work_trees: &WorkTrees,
) -> Vec<BTreeMap<usize, Overlap>> {
    let mut unspent = index(edits, work_trees);
    let moves = moves(&unspent, changes);
    let mut overlaps: Vec<BTreeMap<usize, Overlap>> =
        changes.iter().map(|_| BTreeMap::new()).collect();
    let mut unexplained = Vec::new();
    for (index, change) in changes.iter().enumerate() {
        let filter = EditFilter {
            committed: change.authored(),
            work_trees: &sources(change, work_trees.that_committed(change), &unspent),
        };
        for file in &change.newest().lines {
            let moved_from = moves.get(&(index, file.path.as_str())).copied();
            let names = [
                Some(file.path.as_str()),
                file.renamed_from.as_deref().or(moved_from),
            ];
            if !names.iter().flatten().any(|it| unspent.contains_key(it)) {
                continue;
            }
            let mut wanted =
                tally(lines_of(&file.added, &file.removed).chain(lines_of(&file.unwrapped, &[])));
            // The user's edits before someone else wrote a commit are not in it.
            for name in names.into_iter().flatten().filter(|_| !change.is_borrowed) {
                if let Some(unspent) = unspent.get_mut(name) {
                    unspent.spend(&mut wanted, filter, &mut overlaps[index]);
                }
            }
            unexplained.push((index, file, wanted));
        }
    }

    // An amended commit keeps its author time, yet may hold lines that were written later.
    for (index, file, wanted) in &mut unexplained {
        let change = &changes[*index];
        let unspent = unspent.get_mut(file.path.as_str());
        if let Some(unspent) = unspent.filter(|_| change.newest().committed > change.authored()) {
            let overlaps = &mut overlaps[*index];
            let filter = EditFilter {
                committed: change.amended(),
                work_trees: work_trees.that_committed(change),
            };
            for session in unspent.spend_lines(wanted, filter, overlaps) {
                let overlap = overlaps.entry(session).or_default();
                overlap.files = overlap.files.max(1);
            }
        }
    }

    for (index, file, mut wanted) in unexplained {
        let change = &changes[index];
        if let Some(unspent) = unspent
            .get_mut(file.path.as_str())
            .filter(|_| !change.is_borrowed)
        {
            let filter = EditFilter {
                committed: change.authored(),
                work_trees: work_trees.that_committed(change),
            };
            let least = MIN_MOVED_LINES.min(change.line_count());
            unspent.spend_despite_clock(file, &mut wanted, filter, least, &mut overlaps[index]);
        }
    }
    overlaps
}

/// The work trees that committed a change, and any other that most of a file was brought from.
fn sources(change: &Change, own: &[usize], unspent: &HashMap<&str, Unspent>) -> Vec<usize> {
    if own.is_empty() {
        return Vec::new();
    }
    let filter = EditFilter {
        committed: change.authored(),
        work_trees: own,
    };
    let files = &change.newest().lines;
    let size = |file: &FileLines| file.added.len() + file.removed.len();
    let least = MIN_MOVED_LINES.min(files.iter().map(size).sum());
    let mut sources = own.to_vec();
    for file in files {
        let Some(unspent) = unspent.get(file.path.as_str()) else {
            continue;
        };
        let source_tree = |line| {
            let writes = unspent.lines.get(&line)?;
            let due = &writes[..writes.partition_point(|it| filter.is_before(it))];
            due.last()?
                .work_tree
                .filter(|_| !due.iter().any(|it| filter.is_in_work_tree(it)))
        };
        let borrowed = tally(lines_of(&file.added, &file.removed).filter_map(source_tree));
        let most = borrowed
            .into_iter()
            .find(|&(_, lines)| lines * 2 > size(file) && lines >= least);
        sources.extend(most.map(|(work_tree, _)| work_tree));
    }
    sources
}

fn index<'a>(
    edits: &'a [Vec<(String, &Edit)>],
    work_trees: &WorkTrees,
) -> HashMap<&'a str, Unspent> {
    let by_session = edits.iter().enumerate();
    let mut all: Vec<_> = by_session
        .flat_map(|(s, edits)| edits.iter().map(move |e| (s, e)))
        .collect();
    all.sort_by_key(|(_, (_, edit))| edit.time);
    let mut files: HashMap<&str, Unspent> = HashMap::default();
    for (session, (path, edit)) in all {
        let file = files.entry(path).or_default();
        let written = Written {
            session,
            time: edit.time,
            work_tree: work_trees.holding(&edit.path),
        };
        let counts = tally(lines_of(&edit.added, &edit.removed));
        let mut added = Vec::new();
        for (&(hash, is_added), &count) in &counts {
            // A line on both sides of an edit is only its context.
            let net = count.saturating_sub(counts.get(&(hash, !is_added)).copied().unwrap_or(0));
            if net > 0 {
                let writes = file.lines.entry((hash, is_added)).or_default();
                writes.extend(std::iter::repeat_n(written, net));
                added.extend(is_added.then_some(hash));
            }
        }
        file.additions.push((written, added.clone()));
        file.edits
            .push((written, Some(added).filter(|_| !counts.is_empty())));
    }
    files
}

pub fn tally<T: Eq + std::hash::Hash>(items: impl Iterator<Item = T>) -> HashMap<T, usize> {
    let mut counts = HashMap::default();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}

/// For a change's new file that no session edited, the edited path that it was moved from
/// before it was ever committed.
fn moves<'e, 'c>(
    unspent: &HashMap<&'e str, Unspent>,
    changes: &'c [Change],
) -> HashMap<(usize, &'c str), &'e str> {
    let files = || {
        let by_change = changes.iter().enumerate();
        by_change.flat_map(|(index, c)| c.newest().lines.iter().map(move |file| (index, file)))
    };
    let committed = tally(files().map(|(_, file)| file.path.as_str()));
    let mut written_in: HashMap<u64, Vec<&str>> = HashMap::default();
    for (&path, file) in unspent
        .iter()
        .filter(|(path, _)| !committed.contains_key(*path))
    {
        for &(hash, _) in file.lines.keys().filter(|(_, is_added)| *is_added) {
            written_in.entry(hash).or_default().push(path);
        }
    }
    if written_in.is_empty() {
        return HashMap::default();
    }
    let source = |file: &FileLines| {
        let paths = file
            .added
            .iter()
            .filter_map(|hash| written_in.get(hash))
            .flatten();
        let (lines, path) = tally(paths)
            .into_iter()
            .map(|(path, lines)| (lines, *path))
            .max()?;
        (lines >= MIN_MOVED_LINES && lines * 2 > file.added.len()).then_some(path)
    };
    let new = files().filter(|(_, file)| file.is_new && !unspent.contains_key(file.path.as_str()));
    new.filter_map(|(index, file)| Some(((index, file.path.as_str()), source(file)?)))
        .collect()
}

impl Unspent {
    /// Credits this file's pending edits, and the `wanted` lines among them, to one commit.
    fn spend(
        &mut self,
        wanted: &mut HashMap<Line, usize>,
        filter: EditFilter<'_>,
        overlaps: &mut BTreeMap<usize, Overlap>,
    ) {
        let due = self
            .edits
            .partition_point(|(edit, _)| filter.is_before(edit));
        let spent = self
            .edits
            .extract_if(..due, |(edit, _)| filter.is_in_work_tree(edit));
        let gained = wanted.keys().filter(|(_, is_added)| *is_added).count();
        let mut touched = BTreeMap::new();
        for (edit, added) in spent.filter(|(edit, _)| filter.is_recent(edit)) {
            // An edit of short lines alone says nothing about a file that gained many long ones.
            if added.is_some() || gained < MIN_MOVED_LINES {
                let added = added.iter().flatten();
                let left_out = added.filter(|&&hash| !wanted.contains_key(&(hash, true)));
                overlaps.entry(edit.session).or_default().left_out += left_out.count() as u64;
                touched.insert(edit.session, edit.time);
            }
        }
        for (session, edited) in touched {
            let overlap = overlaps.entry(session).or_default();
            overlap.files += 1;
            overlap.last_edit = overlap.last_edit.max(Some(edited));
        }
        self.spend_lines(wanted, filter, overlaps);
    }

    /// Credits edits that are dated a little after the commit, if the commit holds all that lasted
    /// of them. An edit that wrote a committed file out again has other lines too, and fails that.
    fn spend_despite_clock(
        &mut self,
        file: &FileLines,
        wanted: &mut HashMap<Line, usize>,
        filter: EditFilter<'_>,
        least: usize,
        overlaps: &mut BTreeMap<usize, Overlap>,
    ) {
        let is_wanted = |hash: &&u64| wanted.get(&(**hash, true)).is_some_and(|&left| left > 0);
        let is_kept = |hash: &u64| {
            wanted.contains_key(&(*hash, true)) || self.lines.contains_key(&(*hash, false))
        };
        let later = self
            .additions
            .partition_point(|(edit, _)| filter.is_before(edit));
        let soon = self.additions[later..]
            .iter()
            .take_while(|(edit, _)| edit.time.duration_since(filter.committed) <= CLOCK_SKEW);
        let mut lines = HashSet::default();
        let mut last = filter.committed;
        for (edit, added) in soon.filter(|(edit, _)| filter.is_in_work_tree(edit)) {
            let is_unspent = |hash: &&u64| {
                let mut writes = self.lines.get(&(**hash, true)).into_iter().flatten();
                writes.any(|written| written.time == edit.time)
            };
            if added.iter().all(is_kept) {
                let before = lines.len();
                lines.extend(added.iter().filter(is_wanted).filter(is_unspent).copied());
                last = if lines.len() > before {
                    edit.time
                } else {
                    last
                };
            }
        }
        if lines.len() < least.max(1) || lines.len() * 2 <= file.added.len() {
            return;
        }
        let filter = EditFilter {
            committed: last,
            ..filter
        };
        let writers: HashSet<usize> = self
            .spend_lines(wanted, filter, overlaps)
            .into_iter()
            .collect();
        for session in writers {
            let overlap = overlaps.entry(session).or_default();
            overlap.files += 1;
            overlap.is_skewed = true;
        }
    }

    /// Each line goes to whoever wrote it last. Returns the sessions that got any.
    fn spend_lines(
        &mut self,
        wanted: &mut HashMap<Line, usize>,
        filter: EditFilter<'_>,
        overlaps: &mut BTreeMap<usize, Overlap>,
    ) -> Vec<usize> {
        let mut writers = Vec::new();
        for (line, count) in wanted.iter_mut().filter(|(_, count)| **count > 0) {
            let Some(writes) = self.lines.get_mut(line) else {
                continue;
            };
            let due = writes.partition_point(|written| filter.is_before(written));
            let spent = Vec::from_iter(writes.extract_if(..due, |it| filter.is_in_work_tree(it)));
            for written in spent.into_iter().rev().take(*count) {
                if filter.is_recent(&written) {
                    *count -= 1;
                    let overlap = overlaps.entry(written.session).or_default();
                    overlap.lines.push(written.time);
                    overlap.last_edit = overlap.last_edit.max(Some(written.time));
                    writers.push(written.session);
                }
            }
        }
        writers
    }
}
