//! The kinds of row: how each is keyed, filed and ranked. `state.rs` lists them.

mod answer;
mod issue;
mod link;
mod merged;
mod people;
mod plausible;
mod session;

pub use issue::IssueDecision;
pub use merged::*;
pub use people::*;
pub use session::{Continued, Retract};
