//! GitHub: the event that started a job, the job's outputs, and the REST API.
//!
//! Replies are read into small types of our own, so that Enterprise Server and Gitea, which leave
//! out fields that github.com sends, work too.

mod api;
mod client;
mod comment;
mod event;
mod issue;
mod publish;
mod pull;
mod retry;
mod runner;

pub use client::{Client, NOT_FOUND, REFUSED};
pub use comment::Comment;
pub use event::{Event, Trigger};
pub use publish::{Draft, Published, Reaction, Replaces};
pub use pull::{PullRequest, Sha};
pub use runner::Runner;
