//! The canonical form behind every verdict: typed questions, full distributions, and gates.
//!
//! A [`Request`] holds a state, its [`Question`]s and a [`Policy`]. A scorer turns a question
//! into a [`Scoring`]; a [`Deliberation`] gates each scoring, says which questions must go on to
//! the next scorer, and ends in a [`Response`]. Only an [`Outcome`] that
//! [`is_actionable`](Outcome::is_actionable) may be acted on.
//!
//! Nothing here does I/O or knows a wire format. `vendors::Ladder::decide` drives it.

mod deliberation;
mod distribution;
mod gate;
pub mod lexical;
mod policy;
mod question;
mod request;
mod response;
#[cfg(test)]
mod tests;

pub use deliberation::Deliberation;
pub use distribution::{Distribution, Probabilities, Scoring, check_reported};
pub use gate::{Measures, Outcome};
pub use policy::{Calibration, Policy, RungRules};
pub use question::{Candidate, FALSE, Kind, Level, Question, TRUE};
pub use request::{MAX_INPUT_BYTES, Request, parse_json};
pub use response::{Decision, Problem, Reply, Response};
