//! Measures how much of a period's work the ledger knows of. It counts people and names none.

use std::collections::HashSet;

use jiff::civil::Date;
use jiff::tz::Offset;

use super::{Query, Report, SettledLinks};
use crate::digest::pseudonym;
use crate::error::Result;
use crate::git::{Pulls, keys_without_patch};
use crate::ledger::{self, State};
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

impl Completeness {
    pub(super) fn of(
        query: &Query,
        state: &State,
        settled: &SettledLinks,
        report: &Report,
    ) -> Result<Self> {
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
        let history = repo.history(Offset::UTC.to_timestamp(first.into()).unwrap_or_default())?;
        let pulls = Pulls::of(repo, &history);
        let mailmap = repo.raw().mailmap().ok();

        let counted = settled.weights.iter().filter(|weight| weight.counts());
        let linked: HashSet<&str> = counted.map(|it| &*it.link.commit.author_key).collect();
        let rewritten: HashSet<&str> = state.rewrites.values().map(|it| &*it.new).collect();
        let costed: HashSet<u64> = report.commits.iter().filter_map(|it| it.pull).collect();
        let in_period = state
            .sessions
            .values()
            .filter(|it| scope.period.overlaps(it));
        let users: HashSet<&String> = in_period.flat_map(|session| &session.user).collect();

        let mut commits = HashSet::new();
        let mut known = HashSet::new();
        let mut committers = HashSet::new();
        let mut recording = HashSet::new();
        for commit in history
            .commits()
            .into_iter()
            .filter(|it| it.parent_count() < 2)
        {
            let keys = keys_without_patch(commit);
            let day = day_of(keys.authored);
            let author = commit.author();
            let mapped = mailmap
                .as_ref()
                .and_then(|it| it.resolve_signature(&author).ok());
            let email = String::from_utf8_lossy(mapped.as_ref().unwrap_or(&author).email_bytes());
            if day < first || !scope.period.holds(day) || is_robot(&email) {
                continue;
            }
            let person = pseudonym(&email);
            let is_linked = linked.contains(&*keys.author_key);
            let squashes = |number| {
                pulls
                    .get(number)
                    .is_some_and(|it| it.landed == Some(commit.id()))
            };
            let is_squash = pulls
                .number_of(commit.id())
                .is_some_and(|it| squashes(it) && costed.contains(&it));
            if is_linked || users.contains(&person) {
                recording.insert(person.clone());
            }
            if is_linked || is_squash || rewritten.contains(&*keys.sha) {
                known.insert(keys.author_key.clone());
            }
            committers.insert(person);
            commits.insert(keys.author_key);
        }
        found.committers = committers.len();
        found.recording = recording.len();
        found.commits = commits.len();
        found.unknown_commits = commits.len() - known.len();
        Ok(found)
    }
}

/// Bots install no hooks, and the ledger's own commits are on a branch in some teams.
fn is_robot(email: &str) -> bool {
    email.contains("[bot]") || email.starts_with("noreply@") || email.ends_with("@invalid")
}
