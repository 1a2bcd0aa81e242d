//! What the Action runs: from an event to a pushed ledger, a summary and one comment.
//!
//! `events` picks what an event is about, and `pull` takes one pull request through the steps:
//! fetch, load, decide, review, record and deliver. Its code is only ever read as objects.

mod checkout;
mod context;
mod deliver;
mod events;
mod failure;
mod fork;
mod merge;
mod outputs;
mod pull;
mod remotes;
mod store;
mod team_issue;
mod thread;
mod workflow;

use std::time::Duration;

pub use events::run;
pub use workflow::workflow;

#[derive(Debug)]
pub struct Options {
    pub comment: When,
    /// The login that the token posts as, for tokens that cannot ask.
    pub author: Option<String>,
    pub api_timeout: Duration,
    /// Whether there are sessions to read here, from transcripts or from `job.input`.
    pub takes_in: bool,
    pub job: crate::run::Options,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum When {
    /// Once there is a sign of an agent, a change to what agents will cost, or a guardrail's finding
    Auto,
    /// On every pull request
    Always,
    /// Write only the job summary
    Never,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ending {
    Done,
    /// A guardrail blocks, and no commit status says so.
    Blocked,
}

/// Why a pull request is looked at.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Occasion {
    /// Its own event, whose payload may be out of date by now.
    Event,
    Reply,
    Push,
    /// It is one of many, so it gets no summary of its own.
    Upkeep,
}
