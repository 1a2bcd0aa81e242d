//! The user's commits around the sessions, with the copies of one change taken together.

use std::collections::{BTreeMap, HashSet};

use git2::Oid;
use jiff::{SignedDuration, Timestamp};

use super::footprint::Footprint;
use super::waits::{CLOCK_SKEW, HORIZON};
use crate::config::Config;
use crate::error::Result;
use crate::git::{Commit, History, Identity, Repo};
use crate::link::Groups;

/// More commits than this in one second came from a script. Only equal patches are then copies.
const MAX_COMPARED: usize = 64;

/// A commit and the others that amend, rebase or cherry-pick made of it.
pub struct Change {
    /// Oldest first. There is at least one.
    pub copies: Vec<Commit>,
    /// Someone else wrote it, and the user only amended, rebased or picked it.
    pub is_borrowed: bool,
}

impl Change {
    pub fn newest(&self) -> &Commit {
        &self.copies[self.copies.len() - 1]
    }

    pub fn authored(&self) -> Timestamp {
        self.newest().keys.authored
    }

    /// The end of the second in which the change was first committed.
    pub fn first_cut(&self) -> Timestamp {
        end_of_second(self.authored())
    }

    /// When the change got its present content. A rebase after that added nothing.
    pub fn amended(&self) -> Timestamp {
        let newest = self.newest();
        let mut copies = self.copies.iter();
        let first = copies.find(|copy| copy.keys.patch_id == newest.keys.patch_id);
        first.unwrap_or(newest).committed
    }

    /// The number of changed lines that are long enough to compare.
    pub fn line_count(&self) -> usize {
        let files = self.newest().lines.iter();
        files
            .map(|file| file.added.len() + file.removed.len())
            .sum()
    }

    /// Whether a copy of this change is an ancestor of `commit`.
    pub fn precedes(&self, commit: Oid, history: &History) -> bool {
        self.copies
            .iter()
            .any(|copy| history.leads_to(copy.id, commit))
    }
}

/// Git's clock has whole seconds.
pub fn end_of_second(time: Timestamp) -> Timestamp {
    let end = time.checked_add(SignedDuration::from_millis(999));
    end.unwrap_or(time)
}

/// Returns the changes in the order in which they were written.
pub fn load(
    repo: &Repo,
    config: &Config,
    history: &History,
    sessions: &[&Footprint],
) -> Result<Vec<Change>> {
    let mut commits = Vec::from_iter(history.commits());
    // By start, each with the latest end so far.
    let mut spans: Vec<_> = sessions.iter().map(|it| (it.start, it.end)).collect();
    spans.sort_unstable();
    for next in 1..spans.len() {
        spans[next].1 = spans[next].1.max(spans[next - 1].1);
    }
    commits.retain(|commit| {
        let authored = commit.authored();
        let committed = commit.committed();
        let begun =
            spans.partition_point(|(start, _)| start.duration_since(committed) <= CLOCK_SKEW);
        spans[..begun]
            .last()
            .is_some_and(|&(_, end)| authored.duration_since(end) <= HORIZON)
    });

    let mut identity = Identity::of(repo, &config.email);
    for committer in sessions.iter().flat_map(|session| &session.committers) {
        identity.adopt(committer);
    }
    let mut borrowed = HashSet::new();
    if identity.primary().is_some() {
        commits.retain(|commit| {
            identity.made(commit)
                || (identity.is(&commit.committer) && borrowed.insert(commit.id()))
        });
    }

    let mut by_author_key: BTreeMap<String, Vec<Commit>> = BTreeMap::new();
    for commit in repo.describe_for_linking(&commits)? {
        by_author_key
            .entry(commit.keys.author_key.clone())
            .or_default()
            .push(commit);
    }
    let groups = by_author_key.into_values();
    let change = |copies: Vec<Commit>| Change {
        is_borrowed: copies.iter().all(|copy| borrowed.contains(&copy.id)),
        copies,
    };
    let mut changes: Vec<Change> = groups
        .flat_map(|group| copies(group, history))
        .map(change)
        .collect();
    changes.sort_by_key(Change::authored);
    Ok(changes)
}

/// Sorts out commits with one author and author time. They are copies, unless a quick agent
/// made several in one second.
fn copies(commits: Vec<Commit>, history: &History) -> Vec<Vec<Commit>> {
    if commits.len() > MAX_COMPARED {
        let mut by_patch: BTreeMap<String, Vec<Commit>> = BTreeMap::new();
        for commit in commits {
            let key = commit
                .keys
                .patch_id
                .as_ref()
                .unwrap_or(&commit.keys.sha)
                .clone();
            by_patch.entry(key).or_default().push(commit);
        }
        return by_patch.into_values().collect();
    }
    let pairs = || (0..commits.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    let related = |(a, b): (usize, usize)| {
        history.leads_to(commits[a].id, commits[b].id)
            || history.leads_to(commits[b].id, commits[a].id)
    };
    let several = pairs().any(related);
    let mut groups = Groups::new(commits.len());
    for (a, b) in pairs() {
        let one = &commits[a];
        let other = &commits[b];
        let same_patch = one.keys.patch_id.is_some() && one.keys.patch_id == other.keys.patch_id;
        let same_files = || {
            let paths: HashSet<&String> = one.paths.iter().collect();
            other.paths.iter().any(|path| paths.contains(path))
        };
        let alike = match several {
            true => {
                (same_patch || (one.subject == other.subject && same_files())) && !related((a, b))
            }
            false => same_patch || same_files(),
        };
        if alike {
            groups.join(a, b);
        }
    }
    let mut commits: Vec<Option<Commit>> = commits.into_iter().map(Some).collect();
    let take = |members: Vec<usize>| {
        members
            .iter()
            .filter_map(|&it| commits[it].take())
            .collect()
    };
    groups.into_lists().into_iter().map(take).collect()
}
