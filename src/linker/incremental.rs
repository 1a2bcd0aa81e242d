//! Works out which links may have changed since the last run, and which sessions they rest on.
//!
//! An edit is spent on the first change that holds it, so whatever is new can only bear on the
//! changes from its own time on. Those are weighed again, against every session that could have a
//! part in them. The links of earlier changes stand.

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::changes::Change;
use super::footprint::{Footprint, NameKey, name_key};
use super::timeline::{self, Timeline};
use super::waits::CLOCK_SKEW;
use crate::cache;
use crate::error::Result;
use crate::git::{Repo, StoredId};
use crate::link::Link;

/// Every commit of the sessions' period, whoever made it.
#[derive(Default, Serialize, Deserialize)]
pub struct SeenCommits(Vec<StoredId>);

/// The commits that have come since a `SeenCommits`.
#[derive(Default)]
pub struct NewCommits {
    times: Vec<Timestamp>,
    /// The files that they change, as far as `doubtful` sessions could have edited them.
    names: HashSet<NameKey>,
}

impl SeenCommits {
    /// Moves on to the history as it is now.
    pub fn update<'a>(
        &mut self,
        repo: &Repo,
        own: impl Iterator<Item = &'a Footprint>,
        doubtful: impl Iterator<Item = &'a Footprint> + Clone,
    ) -> Result<NewCommits> {
        let history = repo.history(timeline::start_of(own.chain(doubtful.clone())))?;
        let seen: HashSet<StoredId> = self.0.drain(..).collect();
        self.0
            .extend(history.commits().map(|it| StoredId::from(it.id())));
        let mut new = NewCommits::default();
        for commit in history
            .commits()
            .filter(|it| !seen.contains(&it.id().into()))
        {
            new.times.extend([commit.authored(), commit.committed()]);
            if !seen.is_empty() && doubtful.clone().any(|it| it.reaches(commit.authored())) {
                let paths = repo.changed_paths(commit.id()).into_iter().flatten();
                new.names.extend(paths.map(name_key));
            }
        }
        Ok(new)
    }
}

impl NewCommits {
    /// Whether the session may have made one itself, under whatever name.
    pub fn came_during(&self, session: &Footprint) -> bool {
        self.times.iter().any(|&time| session.is_active_at(time))
    }

    /// Whether one may show that a doubtful session worked on this repository.
    pub fn may_prove(&self, session: &Footprint) -> bool {
        self.came_during(session)
            || (session.edited_any(&self.names) && self.times.iter().any(|&it| session.reaches(it)))
    }
}

/// For each change, when it was written, and a hash of all but its sessions that its links rest on.
#[derive(Default, Serialize, Deserialize)]
pub struct SeenChanges(Vec<(i64, u64)>);

/// The changes that are weighed again.
pub struct Affected<'a> {
    /// They are those that were written from this time on.
    pub from: Timestamp,
    /// With no change at all, only the sessions' edits can show that the user's address is unknown.
    needs_all: bool,
    names: HashSet<NameKey>,
    /// The lines of their new files.
    new_lines: HashSet<u32>,
    /// The sessions that the ledger or another tool links to them.
    linked: HashSet<&'a str>,
}

impl Timeline {
    /// `others` are the links of sessions whose transcripts are not on this machine.
    pub fn seen<'a>(&self, others: impl Iterator<Item = &'a Link>) -> SeenChanges {
        let mut claims: HashMap<&str, Vec<&Link>> = HashMap::default();
        for link in others {
            claims
                .entry(&link.commit.author_key)
                .or_default()
                .push(link);
        }
        let seen = |(index, (change, branches)): (usize, (&Change, u64))| {
            let newest = change.newest();
            let claims = claims.get(&*newest.keys.author_key).into_iter().flatten();
            let copies = change.copies.iter().map(|it| (it.id, &it.keys.patch_id));
            let hash = cache::key((
                Vec::from_iter(copies),
                Vec::from_iter(claims.map(|link| format!("{link:?}"))),
                change.is_borrowed,
                branches,
                &self.recorded[index],
                self.work_trees.that_committed(change),
            ));
            (change.authored().as_second(), hash)
        };
        let changes = self.changes.iter().zip(self.branches.hashes(&self.changes));
        SeenChanges(changes.enumerate().map(seen).collect())
    }

    /// `changed_from` is the earliest start of a session that is new, changed or gone.
    pub fn affected<'a>(
        &'a self,
        [before, now]: [&SeenChanges; 2],
        changed_from: Option<Timestamp>,
        known: impl Iterator<Item = &'a Link>,
    ) -> Affected<'a> {
        let [before, now] = [before, now].map(|seen| HashSet::from_iter(&seen.0));
        let differing = before.symmetric_difference(&now).map(|(second, _)| *second);
        let differs_from = differing
            .min()
            .and_then(|it| Timestamp::from_second(it).ok());
        let news = differs_from.into_iter().chain(changed_from).min();
        let news = news.map_or(Timestamp::MAX, |it| {
            it.checked_sub(2 * CLOCK_SKEW).unwrap_or(it)
        });
        // An amended change keeps its author time, yet may hold what was written later.
        let mut changes = self.changes.iter();
        let amended = changes.find(|change| change.newest().committed >= news);
        let from = amended.map_or(news, |change| change.authored().min(news));

        let first = self.first_from(from);
        let files = self.changes[first..].iter();
        let files = files.flat_map(|change| &change.newest().lines);
        let new_lines = files.filter(|it| it.is_new).flat_map(|it| &it.added);
        let linked = known.filter(|link| link.commit.authored >= from);
        let recorded = self.recorded[first..].iter().flatten();
        Affected {
            from,
            needs_all: self.changes.is_empty(),
            names: timeline::names(&self.changes[first..]),
            new_lines: new_lines.map(|&line| line as u32).collect(),
            linked: (linked.map(|link| &link.session.id).chain(recorded))
                .map(String::as_str)
                .collect(),
        }
    }
}

impl Affected<'_> {
    /// Whether the session could have a part in one of the changes.
    pub fn may_involve(&self, session: &Footprint) -> bool {
        self.needs_all
            || session.is_active_from(self.from)
            || self.linked.contains(session.key.id.as_str())
            || (session.reaches(self.from)
                && (session.edited_any(&self.names) || session.left_any(&self.new_lines)))
    }
}
