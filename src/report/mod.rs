//! Turns ledger rows into one [`Report`], and that into each format.
//!
//! A report is a function of the ledger and of git, never of transcripts, so a laptop and a CI
//! job that hold the same rows print the same figures. [`load`] reads just the days that a
//! [`Scope`] needs, and [`Report::new`] works on what was read.

mod assemble;
mod commits;
pub mod explain;
pub mod export;
pub mod html;
pub mod json;
pub mod markdown;
mod model;
mod peers;
pub mod questions;
mod scope;
mod screen;
mod shelves;
mod stage_impact;
pub mod terminal;
mod weigh;
pub mod words;

pub use model::*;
pub use questions::Fallback;
pub use scope::{Period, Range, Scope};
pub use shelves::{
    load, load_around, load_recent, recent_period, start_of_long_ledger, team_advice,
};
pub use weigh::{Books, Weight};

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
