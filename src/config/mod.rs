//! Settings, weakest first: defaults, the repository's `.decide.toml`, the user's file,
//! `git config decide.*`, `GIT_DECIDE_*` variables. Commands lay their flags on top.
//!
//! The types are the only list of keys. A repository is untrusted, so its file may set only the
//! keys that are marked `x-repository`, or that lie in a table so marked.

mod issues;
pub mod keys;
mod layers;
mod ledger;
mod lookalike;
mod prices;
mod report;
mod review;
mod vendors;

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

pub use self::issues::*;
pub use self::layers::{
    REPOSITORY_FILE, RepositoryFile, cache_folder, data_folder, expand_home, load,
};
pub use self::ledger::*;
pub use self::prices::*;
pub use self::report::*;
pub use self::review::*;
pub use self::vendors::*;
use crate::usage::AgentId;

/// The settings of git-decide.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Who answers questions: one vendor, or a ladder such as `local,jev`. Default: `local`.
    pub vendor: Option<String>,
    /// The most calls that one run may make. Default: 1000 to remote vendors; no cap on `local`.
    pub max_calls: Option<u64>,
    /// Other folders that are, or were, checkouts of this repository.
    pub path: Vec<PathBuf>,
    /// Other e-mail addresses that you commit under.
    pub email: Vec<String>,
    /// Where the ledger is kept and whether it is shared.
    pub ledger: LedgerConfig,
    /// Changes to the built-in price table.
    #[schemars(extend("x-repository" = true))]
    pub prices: PricesConfig,
    /// Flat-fee subscriptions by agent id, each with a monthly `price` for a seat, and `seats`.
    #[schemars(with = "BTreeMap<String, Plan>", extend("x-repository" = true))]
    pub plans: BTreeMap<AgentId, Plan>,
    /// How reports group the cost.
    #[schemars(extend("x-repository" = true))]
    pub report: ReportConfig,
    /// Hosts, models and limits of remote vendors.
    pub vendors: VendorsConfig,
    /// Questions for people, and limits on pull requests.
    #[schemars(extend("x-repository" = true))]
    pub review: ReviewConfig,
    /// Settings of `git decide issue`.
    #[schemars(extend("x-repository" = true))]
    pub issues: IssuesConfig,
}
