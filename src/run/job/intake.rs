//! The job's first step: from transcripts, or an analyze stage's files, to session and link rows.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use jiff::Timestamp;
use rayon::prelude::*;

use super::Job;
use crate::analysis::{self, Itemised, SessionKey, Snapshot, Source};
use crate::digest;
use crate::error::{Error, Result};
use crate::git::{Identity, Repo};
use crate::ledger::{Continued, Fact, State};
use crate::link::{ImpactRow, Link};
use crate::linker::claim::{self, Division, Selection};
use crate::linker::{self, Footprint, Loss, Timeline};
use crate::query::{self, LocalBills};
use crate::run::itemise::{Itemiser, SharedFiles};
use crate::run::replay;
use crate::run::session_rows::{self, SessionRows};
use crate::stage;
use crate::text::count;
use crate::transcripts::PARSER_VERSION;
use crate::usage::{Session, day_of};

const PARSER: u32 = PARSER_VERSION + analysis::VERSION;

impl Job<'_> {
    /// Adds this repository's sessions and their links, from transcripts or from `Options::input`.
    pub fn take_in(&mut self) -> Result<()> {
        match &self.options.input {
            Some(folder) => self.take_in_stage_files(folder),
            None => self.take_in_transcripts(),
        }
    }

    /// Adds sessions that are known to be this repository's, and their links.
    pub fn add_sessions(&mut self, sessions: Vec<Session>) -> Result<()> {
        let sessions = replay::own_work(sessions, self.ledger, &mut self.state)?;
        let footprints = Vec::from_iter(sessions.iter().map(|it| Footprint::of(it, self.repo)));
        let timeline = Timeline::load(self.repo, self.config, &Vec::from_iter(&footprints))?;
        let keys: HashSet<SessionKey> = sessions.iter().map(SessionKey::of).collect();
        self.summary.sessions += sessions.len();
        self.own.extend(keys.iter().cloned());
        let selection = Selection {
            sessions,
            ..Selection::default()
        };
        let warnings = self.add_selection(selection, &timeline, Timestamp::MIN, keys)?;
        warnings.iter().for_each(|warning| self.ui.warn(warning));
        Ok(())
    }

    /// Links the changes that were written from `from` on, and derives the rows of the sessions
    /// that are `outdated` or have a link to one. Returns the linker's warnings.
    pub(super) fn add_selection(
        &mut self,
        selection: Selection,
        timeline: &Timeline,
        from: Timestamp,
        mut outdated: HashSet<SessionKey>,
    ) -> Result<Vec<Error>> {
        let mut sessions = selection.sessions;
        let undivided = Division::default();
        let plan = |session| {
            let division = selection.divisions.get(&SessionKey::of(session));
            SessionRows::plan(session, division.unwrap_or(&undivided), &self.state, PARSER)
        };
        let plans: Vec<SessionRows> = sessions.iter().map(plan).collect();
        let mut losses = HashMap::new();
        for (session, plan) in sessions.iter().zip(&plans) {
            let key = SessionKey::of(session);
            if plan.exceed_transcript() {
                losses.insert(key, Loss::Requests);
            } else if (selection.divisions.get(&key)).is_some_and(|it| it.has_lost_folder) {
                losses.insert(key, Loss::Folder);
            }
        }

        let task = linker::Task {
            timeline,
            from,
            sessions: &sessions,
            own: &self.own,
            known: &Vec::from_iter(self.state.links.values()),
            losses: &losses,
        };
        let mut linked = linker::find(self.repo, self.config, &task)?;
        outdated.extend(linked.links.iter().map(|link| link.session.clone()));
        // A transcript that has lost its beginning starts later than the day it is filed under.
        for link in &mut linked.links {
            if losses.get(&link.session) == Some(&Loss::Requests)
                && let Some(recorded) = self.state.sessions.get(&link.session.to_string())
            {
                link.session_day = recorded.day();
            }
        }
        self.add_all(linked.links)?;
        self.add_all(linked.rewrites)?;

        let mut cuts: HashMap<&SessionKey, Vec<Timestamp>> = HashMap::new();
        for link in self.state.links.values() {
            cuts.entry(&link.session).or_default().extend(link.cuts());
        }
        let prices = self.config.prices.table()?;
        let user = Identity::of(self.repo, &self.config.email)
            .primary()
            .map(digest::pseudonym);
        let mut itemiser = Itemiser::new(self.repo, self.config);
        let due = sessions.iter_mut().zip(plans);
        let due = due.filter(|(session, _)| outdated.contains(&SessionKey::of(session)));
        let due = due.map(|(session, plan)| (itemiser.prepare(session), &*session, plan));
        let bills = (!self.options.dry_run).then(|| LocalBills::of(self.repo));
        let derive = |(shared, session, plan): (SharedFiles, &Session, SessionRows)| {
            let key = SessionKey::of(session);
            let exceeds_transcript = plan.exceed_transcript();
            let mut bill = None;
            let rows = plan.derive(session, |part| {
                let linked = cuts.get(&key).into_iter().flatten();
                let cuts: Vec<Timestamp> = linked.chain(&part.cuts).copied().collect();
                let mut row = Snapshot::of(part.own, &cuts, &prices, user.clone(), PARSER);
                bill = Some(shared.itemise(part.in_context, &mut row));
                row
            });
            // The bill of what is left of a transcript must not replace that of the whole.
            let Some(bills) = bills.as_ref().filter(|_| !exceeds_transcript) else {
                return (rows, None);
            };
            if let [first, _, ..] = &rows[..] {
                let whole = first.joined(&Vec::from_iter(&rows[1..]), &[]);
                bill = Some(Itemised::of(session, &whole));
            }
            (rows, bill.and_then(|bill| bills.write(&key, &bill).err()))
        };
        let due = Vec::from_iter(due).into_par_iter().with_max_len(1);
        let (snapshots, failures): (Vec<_>, Vec<_>) = due.map(derive).unzip();
        let mut snapshots = Vec::from_iter(snapshots.into_iter().flatten());
        for (key, division) in &selection.divisions {
            if !self.own.contains(key) {
                snapshots.extend(session_rows::given_away(key, division, &self.state));
            }
        }
        if let Some(warning) = failures.into_iter().flatten().next_back() {
            self.warn(warning);
        }
        self.add_snapshots(snapshots)?;
        Ok(linked.warnings)
    }

    fn take_in_stage_files(&mut self, folder: &Path) -> Result<()> {
        let mut files = stage::input::read(folder)?;
        files
            .sessions
            .retain(|row| self.options.agent.is_none_or(|agent| agent == row.agent));
        let read = files.sessions.len();
        files
            .sessions
            .retain(|row| claim::is_ours(self.repo, self.config, row, &files.impact));
        self.summary.sessions += files.sessions.len();
        self.summary.other_sessions = read - files.sessions.len();
        if files.sessions.is_empty() && read > 0 {
            let cause = format!(
                "none of its {} is this repository's",
                count(read, "session")
            );
            self.warn(
                Error::new("input.other_repository", cause)
                    .in_file(folder)
                    .with_hint(
                        "if their `repo` is a checkout of this one: git config --add decide.path \
                         FOLDER",
                    ),
            );
        }

        let spans = files
            .sessions
            .iter()
            .map(|row| day_of(row.start)..=day_of(row.end));
        query::load_around(self.ledger, &mut self.state, spans)?;
        let prices = self.config.prices.table()?;
        let mut snapshots = Vec::new();
        // What a transcript has told already is finer than these totals, links included.
        files.sessions.retain(|row| {
            let snapshot = Snapshot::from_summary(row, &prices);
            let known = self.state.sessions.get(&snapshot.key());
            let is_news = known.is_none_or(|known| known.source == Source::Analyze);
            self.own.insert(snapshot.session.clone());
            snapshots.extend(is_news.then_some(snapshot));
            is_news
        });
        let mut links = linker::from_stage(self.repo, self.config, &files.sessions, &files.impact)?;
        if !files.impact.is_empty() {
            let said = &files.impact;
            links.extend(withdrawn(self.repo, &self.state, &snapshots, said, &links));
        }
        self.add_snapshots(snapshots)?;
        self.add_all(links)
    }

    fn add_snapshots(&mut self, mut snapshots: Vec<Snapshot>) -> Result<()> {
        for absurd in snapshots.extract_if(.., |snapshot| !snapshot.is_plausible()) {
            let warning = Error::new(
                "input.implausible",
                "its figures cannot be true; not recorded",
            );
            self.warn(
                warning
                    .at(format_args!("session {}", absurd.session))
                    .with_hint(
                        "look for a wrong date or token count in its source; docs/ledger.md gives \
                         the bounds",
                    ),
            );
        }
        self.add_all(snapshots.iter().flat_map(Continued::all_of).collect())?;
        self.add_all(snapshots)
    }

    pub(super) fn warn(&mut self, warning: Error) {
        self.ui.warn(&warning);
        self.summary.warnings.push(warning);
    }
}

/// Undoes the links that an analyze stage gave these sessions before, and no longer does.
fn withdrawn(
    repo: &Repo,
    state: &State,
    snapshots: &[Snapshot],
    impact: &[ImpactRow],
    links: &[Link],
) -> Vec<Link> {
    let sessions: HashSet<_> = snapshots.iter().map(|snapshot| &snapshot.session).collect();
    let standing: HashSet<_> = links.iter().map(Fact::key).collect();
    let earlier = state
        .links
        .values()
        .filter(|link| sessions.contains(&link.session));
    let mut named: HashMap<_, Vec<&str>> = HashMap::new();
    for row in impact {
        let commits = named.entry((row.agent, &row.session_id)).or_default();
        commits.extend(row.commits.iter().map(|commit| commit.sha.as_str()));
    }
    // `links` says nothing of a commit that this clone lacks, as a shallow one lacks most.
    let may_stand_unseen = |link: &Link| {
        let sha = &link.commit.sha;
        let named = named.get(&(link.session.agent, &link.session.id));
        repo.commit_by_id(sha).is_none()
            && named.is_none_or(|named| {
                named
                    .iter()
                    .any(|id| sha.starts_with(&id.to_ascii_lowercase()))
            })
    };
    let undo = |link: &Link| {
        let mut link = link.clone();
        (link.p, link.evidence.given) = (0.0, Some(0.0));
        link
    };
    earlier
        .filter(|link| !standing.contains(&link.key()) && !may_stand_unseen(link))
        .map(undo)
        .collect()
}
