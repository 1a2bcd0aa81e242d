//! Measures how much of a period's work the ledger knows of. It counts people and names none.

use foldhash::{HashSet, HashSetExt};
use jiff::civil::Date;
use jiff::tz::Offset;

use super::{Query, Report};
use crate::error::Result;
use crate::ledger;
use crate::usage::day_of;

#[derive(Debug, Default)]
pub struct Completeness {
    /// The people who wrote the period's commits, on any branch.
    pub committers: usize,
    /// Those of them with a session in the ledger.
    pub recording: usize,
    /// Merges are left out, and the copies of a commit count once.
    pub commits: usize,
    /// Those that no recorded session is behind. Some were written by hand.
    pub unknown_commits: usize,
    pub has_remote: bool,
    /// The day of this clone's last sync.
    pub synced: Option<Date>,
}

/// What the ledger knows of a period.
pub(super) struct Recorded<'a> {
    /// Whether a session is behind the commits with an author key.
    pub is_linked: &'a dyn Fn(&str) -> bool,
    /// The commits that others were rewritten into.
    pub rewritten: HashSet<&'a str>,
    /// The pull requests that have a cost.
    pub pulls: HashSet<u64>,
    pub users: HashSet<&'a String>,
}

impl Completeness {
    pub(super) fn of(query: &Query, recorded: &Recorded, report: &Report) -> Result<Self> {
        let Query { repo, scope, .. } = query;
        let mut found = Self {
            has_remote: query.config.ledger.remote.is_some() || !repo.raw().remotes()?.is_empty(),
            synced: ledger::last_sync(repo).map(day_of),
            ..Self::default()
        };
        // A CI job reads the team's ledger itself, and has no need to sync.
        found.has_remote &= !query.is_published;
        // A shallow clone would count only the few commits that it has.
        if repo.raw().is_shallow() {
            return Ok(found);
        }
        let Some(first) = scope.period.since.or(report.days.map(|(first, _)| first)) else {
            return Ok(found);
        };
        let since = Offset::UTC.to_timestamp(first.into()).unwrap_or_default();
        let authorships = repo.authorships(since)?;

        let mut commits = HashSet::new();
        let mut known = HashSet::new();
        let mut committers = HashSet::new();
        let mut recording = HashSet::new();
        for commit in &authorships {
            let day = day_of(commit.authored);
            if day < first || !scope.period.holds(day) {
                continue;
            }
            let is_linked = (recorded.is_linked)(&commit.author_key);
            let is_squash = commit
                .squashed
                .is_some_and(|it| recorded.pulls.contains(&it));
            if is_linked || recorded.users.contains(&commit.person) {
                recording.insert(&commit.person);
            }
            if is_linked || is_squash || recorded.rewritten.contains(&*commit.sha) {
                known.insert(&commit.author_key);
            }
            committers.insert(&commit.person);
            commits.insert(&commit.author_key);
        }
        found.committers = committers.len();
        found.recording = recording.len();
        found.commits = commits.len();
        found.unknown_commits = commits.len() - known.len();
        Ok(found)
    }
}
