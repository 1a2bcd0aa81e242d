//! What the Action runs: from an event to a pushed ledger, a summary and one comment.
//!
//! `events` picks what an event is about, `pull` takes one pull request through the main job and
//! the review, and `deliver` tells the forge. A pull request's code is only ever read as objects.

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
    /// Once there is a sign of an agent, or a guardrail has something to say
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
