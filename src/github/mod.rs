//! GitHub: the event that started a job, the job's outputs, and the REST API.
//!
//! Replies are read into small types of our own, so that Enterprise Server and Gitea, which leave
//! out fields that github.com sends, work too.

mod api;
mod client;
mod comments;
mod event;
mod pull;
mod retry;
mod runner;

pub use client::{Client, REFUSED};
pub use comments::{Comment, Draft, Published, Reaction, Replaces};
pub use event::{Event, Trigger};
pub use pull::{PullRequest, Sha};
pub use runner::Runner;
