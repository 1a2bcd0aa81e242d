//! Policies, and the evidence that they need before they act.
//!
//! A policy is a regular expression over events. It is compiled once to a small state machine,
//! so that what it will do can be shown, and its faults found, before it meets a pull request.

mod automaton;
mod checks;
mod machine;
mod parity;
mod payoff;
mod printed;
mod syntax;
mod verdict;

pub use checks::{Check, Graph};
pub use machine::Policy;
pub use printed::Printed;
pub use syntax::MAX_TEXT_BYTES;
pub use verdict::Verdict;

use crate::error::Error;

fn too_large(cap: impl std::fmt::Display) -> Error {
    Error::new("policy.too_large", format!("the policy {cap}"))
        .with_hint("shorten it; docs/guardrails.md lists the limits")
}
