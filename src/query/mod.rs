//! Loads the rows and commits of a [`Scope`], settles their links, and gives one [`Report`].
//!
//! A report is a function of the ledger and of git, never of transcripts, so a laptop and a CI
//! job that hold the same rows print the same figures.

mod assemble;
mod commits;
mod load;
mod model;
mod peers;
pub mod questions;
mod scope;
mod weigh;

pub use load::{load, load_around, load_recent, recent_period, start_of_long_ledger, team_advice};
pub use model::*;
pub use questions::Fallback;
pub use scope::{Period, Range, Scope};
pub use weigh::{SettledLinks, Weight};

use crate::config::Config;
use crate::error::Result;
use crate::git::Repo;
use crate::ledger::{Ledger, State};

/// The report on `scope` from the repository's own ledger.
pub fn build(repo: &Repo, config: &Config, scope: &Scope) -> Result<Report> {
    Report::new(
        repo,
        &read(repo, config, scope)?,
        scope,
        &Fallback::embedded(),
    )
}

/// The rows of the repository's own ledger that `scope` needs.
pub fn read(repo: &Repo, config: &Config, scope: &Scope) -> Result<State> {
    let mut state = State::default();
    load(&Ledger::open(repo, config)?, &mut state, scope)?;
    Ok(state)
}
