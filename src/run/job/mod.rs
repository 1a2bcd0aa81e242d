//! The steps of the main job, on one ledger.

mod from_transcripts;
mod intake;

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use jiff::Timestamp;
use jiff::civil::Date;

use super::last_run::{self, LastRun};
use super::summary::Planned;
use super::{Options, RunSummary, agenda};
use crate::analysis::SessionKey;
use crate::cache::{self, Entry};
use crate::config::Config;
use crate::error::Result;
use crate::git::Repo;
use crate::ledger::{Fact, Ledger, State, Tabled};
use crate::points::{Answer, Item, STUB};
use crate::query::{self, Fallback, Query, Scope, questions};
use crate::ui::Ui;
use crate::usage::Usd;
use crate::vendors::{Journal, Ladder, Lines};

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
    /// Their days, which a run with nothing new reads only if it comes to need them.
    own_days: Vec<RangeInclusive<Date>>,
    /// What the next run may build on, and where to keep it.
    last_run: Option<(Entry, LastRun)>,
    /// The ledger's tip before anything was read from it.
    first_tip: Option<git2::Oid>,
    fallback: Fallback,
    pub state: State,
    pub summary: RunSummary,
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
        let ladder = Ladder::chosen(options.vendor.as_deref(), config)?;
        Ok(Self {
            state: match ladder.starts_local() && !options.again {
                true => State::for_job(),
                false => State::default(),
            },
            ladder,
            repo,
            config,
            ledger,
            options,
            ui,
            journal: None,
            own: BTreeSet::new(),
            own_days: Vec::new(),
            last_run: None,
            first_tip: ledger.tip(),
            fallback: Fallback {
                embedded: options.dry_run,
                ..Fallback::default()
            },
            summary: RunSummary::default(),
        })
    }

    /// Decides and commits, unless the last run has left nothing to do, and leaves word of this
    /// one for the next.
    pub(super) fn finish(&mut self, scope: Option<&Scope>) -> Result<()> {
        let Some((entry, mut last)) = self.last_run.take() else {
            self.decide(scope)?;
            return self.commit();
        };
        // What a remote vendor is asked also depends on the clock.
        let is_repeatable = self.ladder.is_local()
            && !self.options.again
            && scope.is_none_or(|scope| scope.range.is_none())
            && !self
                .repo
                .state_folder()
                .join(JOURNAL)
                .metadata()
                .is_ok_and(|it| it.len() > 0);
        let asked = cache::key(scope.map(|it| (it.period.since, it.period.until)));
        if is_repeatable && last.decided.contains(&asked) {
            // The repository's settings may have opened a question about advice since.
            self.fallback.embedded = true;
            return Ok(());
        }
        self.decide(scope)?;
        self.commit()?;
        if self.options.dry_run {
            return Ok(());
        }
        if is_repeatable && self.summary.unanswered == 0 {
            last.decided.extend([asked, cache::key(None::<()>)]);
        }
        for session in last.groups.iter_mut().flat_map(|group| &mut group.own) {
            session.rows = last_run::rows_hash(&self.state, &session.footprint);
        }
        // A sync may meanwhile have brought rows that this run has not seen.
        let parent = |id| self.repo.stored_commit(id)?.parent_id(0).ok();
        let next = self
            .summary
            .commit
            .filter(|&id| parent(id) == self.first_tip);
        last.ledger = next.or(self.first_tip).map(Into::into);
        entry.write(&last);
        Ok(())
    }

    /// Asks what is open about the sessions taken in and about `scope`, whose range goes first.
    pub fn decide(&mut self, scope: Option<&Scope>) -> Result<()> {
        query::load_around(self.ledger, &mut self.state, self.own_days.clone())?;
        match scope {
            Some(scope) => query::load(self.ledger, &mut self.state, scope)?,
            None => query::load_recent(self.ledger, &mut self.state)?,
        }
        self.recover_answers()?;
        let items = agenda::items(
            self.repo,
            &self.state,
            scope,
            &self.own,
            self.options.agent,
            Timestamp::now(),
        );
        tracing::debug!(questions = items.len(), "deciding");

        let state = &self.state;
        let known = |item: &Item| questions::stored(state, item).cloned().collect();
        let budget = self
            .ladder
            .budget(self.options.max_calls.or(self.config.max_calls));
        if self.options.dry_run {
            let plan = self
                .ladder
                .plan(&items, &known, &budget, self.options.again);
            let planned = plan.into_iter().map(|planned| Planned {
                vendor: planned.vendor,
                question: items[planned.item].question.text.clone(),
                state: items[planned.item].state.clone(),
            });
            self.summary.planned = planned.collect();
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
            .ask(&items, &known, &budget, self.options.again, &mut keep);
        progress.finish_and_clear();
        asked
            .warnings
            .iter()
            .for_each(|warning| self.ui.warn(warning));
        self.summary.answered = asked.answers.len();
        self.summary.remote_calls = budget.spent().calls;
        self.summary.remote_usd = budget.spent().usd().map(Usd::from_dollars);
        self.summary.unanswered = asked.unanswered;
        self.summary.failure = asked.failure;
        // The stub's noise must never reach a ledger. The other rungs' answers must.
        let (noise, real) = (asked.answers.into_iter()).partition(|answer| answer.vendor == STUB);
        self.fallback.unsaved = noise;
        self.add_all(real)
    }

    /// Commits the new rows, if there are any.
    pub fn commit(&mut self) -> Result<()> {
        self.summary.rows += self.state.pending();
        if self.options.dry_run {
            return Ok(());
        }
        self.summary.commit = self.ledger.commit(&mut self.state)?.or(self.summary.commit);
        self.journal
            .take()
            .map_or(Ok(()), |mut journal| journal.clear())
    }

    /// Hands over the job's rows. `scope` is the one that was given to `decide`.
    pub fn query(&mut self, scope: Scope) -> Result<Query<'a>> {
        query::load_around(self.ledger, &mut self.state, self.own_days.clone())?;
        let state = std::mem::take(&mut self.state);
        let mut query = Query::load(self.repo, self.config, self.ledger, scope, state)?;
        query.fallback = self.fallback.clone();
        Ok(query)
    }

    /// Takes up the answers that a killed run had paid for, and opens the journal for this run's.
    fn recover_answers(&mut self) -> Result<()> {
        let path = self.repo.state_folder().join(JOURNAL);
        if self.options.dry_run {
            // Opening it would wait for a run that is asking.
            return self.add_all(Lines::<Answer>::peek(&path)?.rows);
        }
        if !self.ladder.has_remote() && !path.exists() {
            return Ok(());
        }
        let journal = Journal::open(&path)?;
        self.add_all(journal.answers().to_vec())?;
        self.journal = Some(journal);
        Ok(())
    }

    /// A row is new only if its own partition lacks it, so that partition is read first.
    fn add_all<T: Tabled>(&mut self, facts: Vec<T>) -> Result<()> {
        self.ledger
            .load(&mut self.state, facts.iter().map(Fact::partition))?;
        for fact in facts {
            self.state.add(fact);
        }
        Ok(())
    }
}
