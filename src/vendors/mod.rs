//! The vendors that answer questions, their order, and their cost.
//!
//! A [`Ladder`] is a list of vendors, cheapest first; only what one cannot settle goes to the next.
//! It has two blocking calls, which share a [`Budget`] and the [`Climb`] beneath them:
//!
//! - [`Ladder::ask`] answers `points::Item`s, for the three decision points.
//! - [`Ladder::decide`] answers a canonical `decide::Request`, for any other question.
//!
//! A remote vendor is one file in `wire`, the only place that names its format.

mod allowance;
mod budget;
mod cache;
mod climb;
mod embedded;
mod failure;
mod items;
mod job;
mod journal;
mod ladder;
mod queue;
mod remote;
mod requests;
mod rotations;
mod round;
mod transport;
mod wire;

pub use budget::{Budget, DEFAULT_MAX_CALLS, Spent};
pub use cache::Cache;
pub use climb::{Asker, Climb, Scored, Step};
pub use embedded::embedded_answer;
pub use failure::ends_the_asking;
pub use job::Job;
pub use journal::{Journal, LineFile, Lines, open_to_append};
pub use ladder::{Ladder, Rules, has_key};
pub use requests::Decided;
