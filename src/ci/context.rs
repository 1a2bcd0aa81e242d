//! What every event needs: the checkout, the settings, the ledger, and one budget for the run.

use std::cell::{Cell, RefCell};

use git2::Oid;

use super::checkout::Checkout;
use super::store::Store;
use super::{Options, failure, remotes};
use crate::config::{self, Config, REPOSITORY_FILE, RepositoryFile};
use crate::error::{Error, Result};
use crate::git::{Repo, Settings};
use crate::github::{Client, Event, PullRequest, Runner, Trigger};
use crate::ledger::{self, Ledger, Lock};
use crate::query::{Query, Scope};
use crate::run::{self, Job};
use crate::ui::Ui;
use crate::vendors::{self, DEFAULT_MAX_CALLS};

pub struct Context<'a> {
    pub runner: &'a Runner,
    pub ui: &'a Ui,
    pub options: &'a Options,
    /// With no usable token there is still a summary to write.
    client: &'a Result<Client>,
    pub checkout: Checkout,
    /// The default branch's name, and its tip.
    pub trunk: Option<(String, Oid)>,
    pub config: Config,
    pub store: Store,
    /// A fork's run, which gets no secrets and a token that cannot write.
    pub is_read_only: bool,
    /// The options of the next main job. Each leaves less budget to the one after it.
    next_job: RefCell<run::Options>,
    takes_in: Cell<bool>,
    _lock: Lock,
}

impl<'a> Context<'a> {
    pub fn new(
        runner: &'a Runner,
        repo: &Repo,
        options: &'a Options,
        client: &'a Result<Client>,
        ui: &'a Ui,
    ) -> Result<Self> {
        let checkout = Checkout::new(repo, remotes::origin(repo, runner));
        let trunk = find_trunk(&checkout, &runner.event);
        let repo = checkout.open()?;
        let config = settings(runner, &checkout, trunk.as_ref().map(|(_, tip)| *tip), ui)?;
        let lock = ledger::lock(&repo)?;
        let store = Store::open(&repo, &config, remotes::of_ledger(&repo, runner, &config)?)?;
        store.fault().iter().for_each(|fault| ui.warn(fault));

        let is_read_only = runner.event.trigger.is_forks_own();
        let mut next_job = options.job.clone();
        next_job.max_calls = next_job.max_calls.or(config.max_calls);
        if is_read_only {
            next_job.vendor = Some(crate::points::LOCAL.to_owned());
        }
        Ok(Self {
            runner,
            ui,
            options,
            client,
            checkout,
            trunk,
            config,
            store,
            is_read_only,
            next_job: RefCell::new(next_job),
            takes_in: Cell::new(options.takes_in),
            _lock: lock,
        })
    }

    pub fn client(&self) -> Result<&Client> {
        self.client.as_ref().map_err(Error::clone)
    }

    pub fn may_push(&self) -> bool {
        !self.is_read_only && self.config.ledger.share != Some(false)
    }

    /// Runs the main job on `scope` and commits its rows. Adds to `notices` what readers must know.
    pub fn decide<'q>(
        &'q self,
        repo: &'q Repo,
        ledger: &Ledger,
        scope: Scope,
        notices: &mut Vec<String>,
    ) -> Result<Query<'q>> {
        let options = self.next_job.borrow().clone();
        let mut job = Job::new(repo, &self.config, ledger, &options, self.ui)?;
        if self.takes_in.take() {
            job.take_in()?;
        }
        job.decide(Some(&scope))?;
        job.commit()?;

        let Job { state, summary, .. } = job;
        self.next_job.borrow_mut().max_calls = match (summary.remote_calls, options.max_calls) {
            _ if summary
                .failure
                .as_ref()
                .is_some_and(vendors::ends_the_asking) =>
            {
                Some(0)
            }
            (0, budget) => budget.map(|budget| budget.saturating_sub(summary.answered as u64)),
            (calls, budget) => Some(budget.unwrap_or(DEFAULT_MAX_CALLS).saturating_sub(calls)),
        };
        if self.store.fault().is_some() {
            let next = match self.config.ledger.remote {
                Some(_) => "Check `ledger-remote` and `ledger-token`; the job's log says more.",
                None => "The job's log says why.",
            };
            notices.push(format!(
                "The team's ledger could not be read, so sessions may be missing. {next}"
            ));
        }
        if summary.failure.is_some() {
            notices.push(
                "The vendor failed, so `local` stands in for it. The job's log says why.".into(),
            );
        }
        let mut query = Query::load(repo, &self.config, ledger, scope, state)?;
        query.is_published = true;
        Ok(query)
    }

    pub fn push(&self, ledger: &Ledger, notices: &mut Vec<String>) {
        if self.may_push()
            && let Err(refusal) = self.store.push(ledger)
        {
            self.not_saved(&refusal, notices);
        }
    }

    /// Reports a failed push, which stops nothing else.
    pub fn not_saved(&self, refusal: &Error, notices: &mut Vec<String>) {
        const NOT_SAVED: &str = "This run's answers were not saved";
        if self.store.fault().is_some() {
            return notices.push(format!("{NOT_SAVED}."));
        }
        if refusal.code() != "sync.refused" {
            self.ui.warn(refusal);
            return notices.push(format!("{NOT_SAVED}. The job's log says why."));
        }
        let need = match self.config.ledger.remote {
            Some(_) => "`ledger-token` needs `contents: write` on `ledger-remote`",
            None => "the job needs `contents: write`",
        };
        let hint = format!("{need}, and a way past any rule on this ref");
        self.ui.warn(&refusal.clone().with_hint(hint));
        notices.push(format!("{NOT_SAVED}. To push the ledger, {need}."));
    }

    /// `pull`, with whatever an agent in this job has pushed to it. A push with the job's token
    /// starts no workflow, so no later run would cover that.
    pub fn caught_up(&self, pull: &PullRequest) -> PullRequest {
        let mut pull = pull.clone();
        if self.options.takes_in
            && pull.is_open()
            && let Some(head) = self.checkout.head_of(&pull)
        {
            pull.head.sha = head;
        }
        pull
    }
}

fn find_trunk(checkout: &Checkout, event: &Event) -> Option<(String, Oid)> {
    let named = event.default_branch.as_deref();
    let names = named.map_or(vec!["main", "master"], |name| vec![name]);
    let tip = |name: &&str| Some(((*name).to_owned(), checkout.tip_of(name)?));
    names.iter().find_map(tip).or_else(|| {
        let Trigger::PullRequest { pull, .. } = &event.trigger else {
            return None;
        };
        let base = pull
            .base
            .branch
            .clone()
            .filter(|base| named.is_none_or(|name| name == base))?;
        Some((base, checkout.named_base(pull).ok()?))
    })
}

/// The repository's part comes from the default branch, so that a pull request cannot change it.
fn settings(runner: &Runner, checkout: &Checkout, trunk: Option<Oid>, ui: &Ui) -> Result<Config> {
    let file = trunk
        .map(|tip| checkout.file_at(tip, REPOSITORY_FILE))
        .transpose()?;
    if trunk.is_none() {
        ui.warn(
            &Error::new(
                "ci.no_default_branch",
                "cannot get the default branch, so .decide.toml is not applied",
            )
            .with_hint("let the job read the repository, or check out with `fetch-depth: 0`"),
        );
    }
    let file = file.flatten().map(RepositoryFile);
    let check = file.as_ref().map_or(Ok(()), RepositoryFile::check);
    check.map_err(|error| failure::name_default_branch(runner, error))?;
    let (config, warnings) = config::load(file, &Settings::of(Some(&checkout.open()?))?.0)?;
    warnings.iter().for_each(|warning| ui.warn(warning));
    Ok(config)
}
