//! The steps of the main job, on one ledger.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use jiff::Timestamp;

use super::outcome::Planned;
use super::replay::session_key;
use super::{Options, Outcome, agenda, claim, links, replay, stage_files};
use crate::analysis::{self, SessionKey, Snapshot, Source};
use crate::config::Config;
use crate::digest;
use crate::error::Result;
use crate::git::{Identity, Repo};
use crate::ledger::{Fact, Ledger, State};
use crate::link::Link;
use crate::points::{Answer, Item};
use crate::report::{self, Fallback, Report, Scope, questions};
use crate::transcripts::{self, PARSER_VERSION};
use crate::ui::Ui;
use crate::usage::{Session, Usd, day_of};
use crate::vendors::{Journal, Ladder};

/// Paid answers wait here from their arrival until the ledger holds them.
const JOURNAL: &str = "answers.jsonl";

pub struct Job<'a> {
    repo: &'a Repo,
    config: &'a Config,
    ledger: &'a Ledger<'a>,
    options: &'a Options,
    ui: &'a Ui,
    ladder: Ladder,
    journal: Option<Journal>,
    /// The sessions taken in by this run.
    own: BTreeSet<SessionKey>,
    fallback: Fallback,
    pub state: State,
    pub outcome: Outcome,
}

impl<'a> Job<'a> {
    /// The caller holds the ledger's lock, if others may be running.
    pub fn new(
        repo: &'a Repo,
        config: &'a Config,
        ledger: &'a Ledger<'a>,
        options: &'a Options,
        ui: &'a Ui,
    ) -> Result<Self> {
        Ok(Self {
            ladder: Ladder::chosen(options.vendor.as_deref(), config)?,
            repo,
            config,
            ledger,
            options,
            ui,
            journal: None,
            own: BTreeSet::new(),
            fallback: Fallback {
                embedded: options.dry_run,
                ..Fallback::default()
            },
            state: State::default(),
            outcome: Outcome::default(),
        })
    }

    /// Adds this repository's sessions and their links, from transcripts or from `Options::input`.
    pub fn take_in(&mut self) -> Result<()> {
        match &self.options.input {
            Some(folder) => self.take_in_stage_files(folder),
            None => self.take_in_transcripts(),
        }
    }

    /// Asks what is open about the sessions taken in and about `scope`, whose range goes first.
    pub fn decide(&mut self, scope: Option<&Scope>) -> Result<()> {
        match scope {
            Some(scope) => report::load(self.ledger, &mut self.state, scope)?,
            None => report::load_recent(self.ledger, &mut self.state)?,
        }
        self.recover_answers()?;
        let items = agenda::items(
            self.repo,
            &self.state,
            scope,
            &self.own,
            self.options.harness,
            Timestamp::now(),
        );
        tracing::debug!(questions = items.len(), "deciding");

        let state = &self.state;
        let known = |item: &Item| questions::stored(state, item).cloned().collect();
        let mut budget = self
            .ladder
            .budget(self.options.max_calls.or(self.config.max_calls));
        if self.options.dry_run {
            let plan = self
                .ladder
                .plan(&items, &known, &budget, self.options.again);
            let planned = plan.into_iter().map(|planned| Planned {
                vendor: planned.vendor,
                question: items[planned.item].question.clone(),
                state: items[planned.item].state.clone(),
            });
            self.outcome.planned = planned.collect();
            return Ok(());
        }

        let progress = self.ui.progress("Asking", None);
        let journal = &mut self.journal;
        let mut keep = |answer: &Answer| {
            journal
                .as_mut()
                .map_or(Ok(()), |journal| journal.append(answer))
        };
        let asked = self
            .ladder
            .ask(&items, &known, &mut budget, self.options.again, &mut keep);
        progress.finish_and_clear();
        asked
            .failure
            .iter()
            .for_each(|failure| self.ui.warn(failure));
        self.outcome.answered = asked.answers.len();
        self.outcome.remote_calls = asked.calls_remote;
        self.outcome.remote_usd = asked.spent.usd().map(Usd::from_dollars);
        self.outcome.unanswered = asked.unanswered;
        self.outcome.failure = asked.failure;
        if self.ladder.is_stub() {
            self.fallback.unsaved = asked.answers;
            return Ok(());
        }
        self.add_all(asked.answers, State::add)
    }

    /// Commits the new rows, if there are any.
    pub fn commit(&mut self) -> Result<()> {
        self.outcome.rows += self.state.pending();
        if self.options.dry_run {
            return Ok(());
        }
        self.outcome.commit = self.ledger.commit(&mut self.state)?.or(self.outcome.commit);
        self.journal
            .take()
            .map_or(Ok(()), |mut journal| journal.clear())
    }

    /// `scope` is the one that was given to `decide`.
    pub fn report(&self, scope: &Scope) -> Result<Report> {
        Report::new(self.repo, &self.state, scope, &self.fallback)
    }

    fn take_in_transcripts(&mut self) -> Result<()> {
        let prices = transcripts::prices(self.config)?;
        let wanted = transcripts::Options {
            harness: self.options.harness,
            extra: self.options.transcripts.clone(),
            scope: Some(claim::checkouts(self.repo, self.config)),
            evidence: true,
        };
        let found = transcripts::read(&wanted, &prices, self.ui);
        found
            .warnings
            .iter()
            .for_each(|warning| self.ui.warn(warning));
        let read = found.sessions.len();
        let sessions = claim::select(self.repo, self.config, found.sessions)?;
        self.outcome.searched = found.searched;
        self.outcome.warnings = found.warnings;
        self.outcome.other_sessions = read - sessions.len();
        self.add_sessions(sessions)
    }

    /// Adds sessions that are known to be this repository's, and their links.
    pub fn add_sessions(&mut self, sessions: Vec<Session>) -> Result<()> {
        let spans = sessions
            .iter()
            .map(|session| day_of(session.start())..=day_of(session.end()));
        report::load_around(self.ledger, &mut self.state, spans)?;
        let sessions = replay::keep_own_work(sessions, &self.state);
        self.outcome.sessions += sessions.len();
        self.own.extend(sessions.iter().map(session_key));

        let known: Vec<&Link> = self
            .state
            .links
            .values()
            .filter(|link| self.own.contains(&link.session))
            .collect();
        let linked = links::find(self.repo, self.config, &sessions, &known, self.ui)?;
        tracing::debug!(
            sessions = sessions.len(),
            links = linked.links.len(),
            "linked"
        );
        self.add_all(linked.links, State::add)?;
        self.add_all(linked.rewrites, State::add)?;

        let mut cuts: HashMap<&SessionKey, BTreeSet<Timestamp>> = HashMap::new();
        for link in self.state.links.values() {
            cuts.entry(&link.session).or_default().insert(link.cut);
        }
        let prices = transcripts::prices(self.config)?;
        let user = Identity::of(self.repo, &self.config.email)
            .primary()
            .map(digest::pseudonym);
        let snapshot = |session: &Session| {
            let cuts: Vec<_> = cuts
                .get(&session_key(session))
                .into_iter()
                .flatten()
                .copied()
                .collect();
            Snapshot::of(
                session,
                &cuts,
                &prices,
                user.clone(),
                PARSER_VERSION + analysis::VERSION,
            )
        };
        let snapshots = sessions.iter().map(snapshot).collect();
        self.add_all(snapshots, State::add)
    }

    fn take_in_stage_files(&mut self, folder: &Path) -> Result<()> {
        let mut files = stage_files::read(folder)?;
        files.sessions.retain(|row| {
            self.options
                .harness
                .is_none_or(|harness| harness == row.harness)
        });
        let read = files.sessions.len();
        files
            .sessions
            .retain(|row| claim::is_ours(self.repo, self.config, row, &files.impact));
        self.outcome.sessions += files.sessions.len();
        self.outcome.other_sessions = read - files.sessions.len();

        let spans = files
            .sessions
            .iter()
            .map(|row| day_of(row.start)..=day_of(row.end));
        report::load_around(self.ledger, &mut self.state, spans)?;
        let prices = transcripts::prices(self.config)?;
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
        let links = links::from_stage(self.repo, self.config, &files.sessions, &files.impact)?;
        self.add_all(snapshots, State::add)?;
        self.add_all(links, State::add)
    }

    /// Takes up the answers that a killed run had paid for, and opens the journal for this run's.
    fn recover_answers(&mut self) -> Result<()> {
        let path = self.repo.state_folder().join(JOURNAL);
        let writes = self.ladder.has_remote() && !self.options.dry_run;
        if self.ladder.is_stub() || !(writes || path.exists()) {
            return Ok(());
        }
        let journal = Journal::open(&path)?;
        self.add_all(journal.answers().to_vec(), State::add)?;
        self.journal = Some(journal);
        Ok(())
    }

    /// A row is new only if its own shelf lacks it, so that shelf is read first.
    fn add_all<T: Fact>(&mut self, facts: Vec<T>, add: fn(&mut State, T) -> bool) -> Result<()> {
        self.ledger
            .load(&mut self.state, facts.iter().map(Fact::shelf))?;
        for fact in facts {
            add(&mut self.state, fact);
        }
        Ok(())
    }
}
