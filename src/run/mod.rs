//! The main job: read, link, analyze, decide, and commit the ledger.
//!
//! [`Job`] does each step on any ledger, so that a laptop, a hook and CI share them.
//! [`record`] and [`record_and_report`] run them all on the repository's own.

mod agenda;
mod itemise;
mod job;
mod last_run;
pub mod profiles;
mod replay;
mod session_rows;
mod summary;

use std::path::PathBuf;

pub use itemise::Itemiser;
pub use job::Job;
pub use replay::own_work;
pub use summary::RunSummary;

use crate::config::Config;
use crate::error::Result;
use crate::git::Repo;
use crate::ledger::{self, Ledger, Lock};
use crate::query::{Report, Scope};
use crate::ui::Ui;
use crate::usage::AgentId;

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// A ladder such as `local,jev`, in place of the configured one.
    pub vendor: Option<String>,
    /// In place of the configured budget.
    pub max_calls: Option<u64>,
    /// Read only this agent's sessions.
    pub agent: Option<AgentId>,
    /// Ask nothing and write nothing.
    pub dry_run: bool,
    /// Ask anew what the named vendor has answered.
    pub again: bool,
    /// An analyze stage's folder, to read in place of transcripts.
    pub input: Option<PathBuf>,
    /// More transcript files or folders.
    pub transcripts: Vec<PathBuf>,
}

/// Brings the ledger up to date with this machine's sessions.
pub fn record(repo: &Repo, config: &Config, options: &Options, ui: &Ui) -> Result<RunSummary> {
    let lock = wait(repo, options)?;
    with_job(repo, config, options, ui, None, lock, |job| Ok(job.summary))
}

/// The same, but `None` at once if another run is recording.
pub fn record_unless_busy(
    repo: &Repo,
    config: &Config,
    options: &Options,
    ui: &Ui,
) -> Result<Option<RunSummary>> {
    let record = |lock| {
        with_job(repo, config, options, ui, None, Some(lock), |job| {
            Ok(job.summary)
        })
    };
    ledger::try_lock(repo)?.map(record).transpose()
}

/// Like [`record`], also deciding what is open in `scope`, and then the report on it.
pub fn record_and_report(
    repo: &Repo,
    config: &Config,
    options: &Options,
    scope: &Scope,
    ui: &Ui,
) -> Result<(RunSummary, Report)> {
    let lock = wait(repo, options)?;
    with_job(repo, config, options, ui, Some(scope), lock, |mut job| {
        let report = job.query(scope.clone())?.report()?;
        Ok((job.summary, report))
    })
}

fn wait(repo: &Repo, options: &Options) -> Result<Option<Lock>> {
    (!options.dry_run).then(|| ledger::lock(repo)).transpose()
}

/// `lock` is held from reading the answers to committing them, so two runs never ask the same
/// question.
fn with_job<T>(
    repo: &Repo,
    config: &Config,
    options: &Options,
    ui: &Ui,
    scope: Option<&Scope>,
    lock: Option<Lock>,
    then: impl FnOnce(Job) -> Result<T>,
) -> Result<T> {
    let ledger = Ledger::open(repo, config)?;
    let mut job = Job::new(repo, config, &ledger, options, ui)?;
    job.take_in()?;
    job.finish(scope)?;
    drop(lock);
    let result = then(job);
    repo.save_graph();
    result
}
