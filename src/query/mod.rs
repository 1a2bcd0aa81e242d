//! Loads the rows and commits of a [`Scope`], settles their links, and gives one [`Report`].
//!
//! A report is a function of the ledger and of git, never of transcripts, so a laptop and a CI
//! job that hold the same rows print the same figures. Only the names of files may differ.

mod advice;
mod assemble;
mod commits;
mod completeness;
mod forecast;
mod gaps;
mod groups;
mod instructions;
mod load;
mod local_bills;
mod model;
mod named;
mod peers;
mod plans;
mod previous;
pub mod questions;
mod related;
mod repository;
mod scope;
mod settings;
mod sources;
mod summarised;
mod trend;
mod weigh;

pub use advice::is_set;
pub use completeness::Completeness;
pub use forecast::{Forecast, SettingChange, changes_settings};
pub use groups::{GROUPINGS, Group, Grouping, Groups};
pub use instructions::opening_instructions;
pub use load::{
    days_around, load, load_around, load_recent, recent_days, recent_period, start_of_long_ledger,
    team_advice,
};
pub use local_bills::LocalBills;
pub use model::*;
pub use plans::{LimitUse, PlanCost};
pub use questions::Fallback;
pub use repository::Repository;
pub use scope::{Period, Range, Scope};
pub use settings::LONGEST_HISTORY;
pub use sources::{SourceCost, Sources};
pub use summarised::summarised;
pub use trend::{MonthEnd, Stretch, Trend};
pub use weigh::{SettledLinks, Weight};

use crate::config::Config;
use crate::error::Result;
use crate::git::Repo;
use crate::ledger::{Ledger, State};

/// A scope, and the rows that a report on it rests on.
pub struct Query<'a> {
    pub repo: &'a Repo,
    pub config: &'a Config,
    /// Its range is without the commits that other pull requests have merged.
    pub scope: Scope,
    /// Jobs add their rulings and other new rows here, and commit them.
    pub state: State,
    pub fallback: Fallback,
    /// What it reports goes to others, so it names no file that the ledger does not.
    pub is_published: bool,
    /// Whether rows were skipped on the days of the range's own commits and sessions.
    lacks_rows: bool,
}

impl<'a> Query<'a> {
    /// Loads `scope` from the repository's own ledger.
    pub fn open(repo: &'a Repo, config: &'a Config, scope: Scope) -> Result<Self> {
        let ledger = Ledger::open(repo, config)?;
        Self::load(repo, config, &ledger, scope, State::default())
    }

    /// Loads from `ledger` those rows of `scope` that `state` lacks.
    pub fn load(
        repo: &'a Repo,
        config: &'a Config,
        ledger: &Ledger,
        scope: Scope,
        mut state: State,
    ) -> Result<Self> {
        load(ledger, &mut state, &scope)?;
        if scope.range.is_some() || !scope.period.is_open() {
            advice::load_since_applied(repo, ledger, &mut state, &scope)?;
        }
        Ok(Self {
            lacks_rows: load::skips_own_rows(ledger, &state, &scope)?,
            ..Self::over(repo, config, scope, state)
        })
    }

    /// Takes rows that are loaded already.
    pub fn over(repo: &'a Repo, config: &'a Config, mut scope: Scope, state: State) -> Self {
        if let Some(range) = &mut scope.range {
            range.drop_merged(repo, &state);
        }
        Self {
            repo,
            config,
            scope,
            state,
            fallback: Fallback::embedded(),
            is_published: false,
            lacks_rows: false,
        }
    }
}
