//! Takes in what has changed in the transcripts and in git since the last run.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use jiff::Timestamp;

use super::Job;
use crate::analysis::SessionKey;
use crate::error::Result;
use crate::git::{Identity, Repo};
use crate::linker::claim::{self, Selection};
use crate::linker::{Footprint, NewCommits, SeenCommits, Timeline};
use crate::query;
use crate::run::last_run::{self, Folders, Group, LastRun, OwnSession};
use crate::run::{profiles, replay};
use crate::transcripts::{self, FileGroup, Files};
use crate::usage::Session;

/// The transcripts, and the sessions that this run has read from them so far.
struct Reader<'a> {
    files: Files<'a>,
    checkouts: Vec<PathBuf>,
    folders: Folders,
    selection: Selection,
}

impl Reader<'_> {
    fn is_unchanged(&mut self, group: &Group) -> bool {
        self.files.is_unchanged(&group.files) && self.folders.are_unchanged(group)
    }
}

impl Job<'_> {
    pub(super) fn take_in_transcripts(&mut self) -> Result<()> {
        let prices = self.config.prices.table()?;
        let checkouts = claim::checkouts(self.repo, self.config);
        let wanted = transcripts::Options {
            agent: self.options.agent,
            profiles: profiles::remembered(self.repo),
            extra: self.options.transcripts.clone(),
            scope: Some(checkouts.clone()),
            evidence: true,
        };
        let progress = self.ui.progress("Reading and linking sessions", None);
        let mut reader = Reader {
            files: transcripts::find(&wanted, &prices),
            checkouts,
            folders: Folders::default(),
            selection: Selection::default(),
        };
        if !self.options.dry_run {
            profiles::remember(self.repo, &reader.files.searched);
        }

        let identity = Identity::of(self.repo, &self.config.email);
        // A run on other transcripts than the usual would only spoil what the next can use.
        let is_usual = wanted.agent.is_none() && wanted.extra.is_empty();
        let entry = is_usual.then(|| LastRun::entry(self.repo, self.config, &prices, &identity));
        let mut last: LastRun = entry.as_ref().and_then(|it| it.read()).unwrap_or_default();
        let repository = last_run::repository_stamp(self.repo, &identity);
        let has_news = last.repository != repository
            || last.ledger != self.first_tip.map(Into::into)
            || !last.groups.iter().all(|group| reader.is_unchanged(group))
            || (reader.files).exceed(last.groups.iter().map(AsRef::as_ref));
        let warned = self.summary.warnings.len();
        if has_news {
            last.repository = repository;
            last.decided.clear();
            self.catch_up(&mut last, &mut reader)?;
        }
        drop(progress);
        // What could not be recorded must be tried, and warned of, again.
        let is_complete = self.summary.warnings.len() == warned;

        let groups = || last.groups.iter();
        let mut warnings = reader.files.warnings(groups().map(AsRef::as_ref));
        let gaps = groups().flat_map(|group| group.gaps.iter().copied());
        warnings.extend(transcripts::gap_warnings(gaps));
        warnings.into_iter().for_each(|warning| self.warn(warning));
        last.link_warnings.iter().for_each(|it| self.ui.warn(it));
        self.own.extend(last.footprints().map(|it| it.key.clone()));
        self.own_days.extend(last.footprints().map(Footprint::days));
        self.summary.sessions += last.footprints().count();
        self.summary.other_sessions = groups().map(|group| group.others).sum();
        self.summary.searched = reader.files.searched;
        self.last_run = entry.filter(|_| is_complete).map(|entry| (entry, last));
        Ok(())
    }

    fn catch_up(&mut self, last: &mut LastRun, reader: &mut Reader) -> Result<()> {
        let (mut read, changed_from) = self.read_changed(last, reader)?;
        let changed = reader.selection.sessions.iter().map(SessionKey::of);
        let mut outdated: HashSet<SessionKey> = changed.collect();

        // A recent link can be followed into a squash merge even when its transcript is gone.
        query::load_recent(self.ledger, &mut self.state)?;
        let all = Vec::from_iter(last.groups.iter().chain(&read).flat_map(Group::footprints));
        self.own.extend(all.iter().map(|it| it.key.clone()));
        let timeline = Timeline::load(self.repo, self.config, &all)?;
        let known = || self.state.links.values();
        let seen = timeline.seen(known().filter(|link| !self.own.contains(&link.session)));
        let affected = timeline.affected([&last.changes, &seen], changed_from, known());
        let from = affected.from;
        let is_involved = |group: &mut Group| group.footprints().any(|it| affected.may_involve(it));
        let involved = Vec::from_iter(last.groups.extract_if(.., is_involved));
        last.changes = seen;

        let involved = reader.files.read_again(&involved);
        read.extend(self.claim(involved, reader)?);
        let selection = std::mem::take(&mut reader.selection);
        tracing::debug!(sessions = selection.sessions.len(), %from, "linking");
        let active = read.iter().flat_map(Group::footprints);
        let active = active.filter(|footprint| footprint.is_active_from(from));
        outdated.extend(active.map(|footprint| footprint.key.clone()));
        let footprints = read.iter_mut().flat_map(|group| &mut group.own);
        let footprints = footprints.map(|session| &mut session.footprint);
        timeline.note_uncommitted(&selection.sessions, footprints);
        last.groups.extend(read);
        last.link_warnings = self.add_selection(selection, &timeline, from, outdated)?;
        Ok(())
    }

    /// Takes out of `last` each group that may have changed, and reads those and the new ones.
    /// With them comes the earliest start of a session whose evidence is not what it was.
    fn read_changed(
        &mut self,
        last: &mut LastRun,
        reader: &mut Reader,
    ) -> Result<(Vec<Group>, Option<Timestamp>)> {
        let days = last.footprints().map(Footprint::days);
        query::load_around(self.ledger, &mut self.state, days)?;
        // By session: when it began, and the evidence that its rows in the ledger rest on.
        let mut recorded = HashMap::new();
        for OwnSession { footprint, rows } in last.groups.iter().flat_map(|group| &group.own) {
            let has_same_rows = *rows == last_run::rows_hash(&self.state, footprint);
            let evidence = has_same_rows.then_some(footprint.evidence);
            recorded.insert(footprint.key.clone(), (footprint.start, evidence));
        }
        let is_first = last.groups.is_empty();
        if !is_first {
            let commits = see_commits(self.repo, &mut last.commits, &last.groups)?;
            last.groups.retain(|group| {
                reader.is_unchanged(group)
                    && group.footprints().all(|it| recorded[&it.key].1.is_some())
                    && !group.footprints().any(|it| commits.came_during(it))
                    && !group.doubtful.iter().any(|it| commits.may_prove(it))
            });
        }
        let changed = reader.files.read_others(&mut last.groups);
        let read = self.claim(changed, reader)?;
        if is_first {
            see_commits(self.repo, &mut last.commits, &read)?;
        }

        let mut starts = Vec::new();
        for footprint in last.groups.iter().chain(&read).flat_map(Group::footprints) {
            let before = recorded.remove(&footprint.key);
            if before.is_none_or(|(_, evidence)| evidence != Some(footprint.evidence)) {
                starts.push(before.map_or(footprint.start, |it| footprint.start.min(it.0)));
            }
        }
        starts.extend(recorded.into_values().map(|(start, _)| start));
        Ok((read, starts.into_iter().min()))
    }

    /// Adds this repository's sessions among those of `read` to the reader's selection.
    fn claim(
        &mut self,
        read: Vec<(FileGroup, Vec<Session>)>,
        reader: &mut Reader,
    ) -> Result<Vec<Group>> {
        let mut groups = Vec::new();
        let mut group_of = HashMap::new();
        let mut all = Vec::new();
        for (files, sessions) in read {
            group_of.extend(sessions.iter().map(|it| (SessionKey::of(it), groups.len())));
            groups.push(Group::new(
                files,
                &sessions,
                &reader.checkouts,
                &mut reader.folders,
            ));
            all.extend(sessions);
        }
        if all.is_empty() {
            return Ok(groups);
        }
        all.sort_by_cached_key(|it| (it.agent, it.start(), it.id.clone()));
        let found = claim::divide(self.repo, self.config, self.ledger, &mut self.state, all)?;
        for footprint in found.unproven {
            groups[group_of[&footprint.key]].doubtful.push(footprint);
        }
        for session in &found.sessions {
            let group = &mut groups[group_of[&SessionKey::of(session)]];
            group.others -= 1;
            group.gaps.push(session.gaps);
        }
        for session in replay::own_work(found.sessions, self.ledger, &mut self.state)? {
            let footprint = Footprint::of(&session, self.repo);
            let group = &mut groups[group_of[&footprint.key]];
            group.own.push(OwnSession { footprint, rows: 0 });
            reader.selection.sessions.push(session);
        }
        reader.selection.divisions.extend(found.divisions);
        Ok(groups)
    }
}

fn see_commits(repo: &Repo, seen: &mut SeenCommits, groups: &[Group]) -> Result<NewCommits> {
    let doubtful = groups.iter().flat_map(|group| &group.doubtful);
    seen.update(repo, groups.iter().flat_map(Group::footprints), doubtful)
}
