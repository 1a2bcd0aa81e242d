//! Decisions that belong to people, and the guardrails that a team sets on pull requests.
//!
//! Nothing here knows of a forge. A CI job calls [`apply_reply`] for each new command by a
//! maintainer, builds the report, which then reflects those rulings, and calls [`review_pull`].
//! At a terminal, [`assess_branch`] shows what the guardrail would say, and [`TerminalReview`] asks.

mod apply;
mod assessment;
mod branch;
mod case;
mod guardrail;
mod history;
mod outgrown;
mod pull;
mod questions;
mod reply;
mod scope;
mod terminal;
#[cfg(test)]
mod tests;
mod trust;
mod unverified;

pub use apply::{Acknowledgement, Reply, apply_reply, is_applied};
pub use assessment::Assessment;
pub use branch::assess_branch;
pub use guardrail::{Guardrail, unknown_names};
pub use pull::{Label, Pull, PullReview, review_pull};
pub use questions::{Asked, Select, form};
pub use reply::Command;
pub use scope::check_path_rules;
#[cfg(test)]
pub use terminal::Agenda;
pub use terminal::TerminalReview;
pub use trust::VerifiedComment;

/// Makes other people's text safe for the medium that will show it.
type Escape = fn(&str) -> String;

fn for_terminal(text: &str) -> String {
    crate::text::terminal(text).into_owned()
}
