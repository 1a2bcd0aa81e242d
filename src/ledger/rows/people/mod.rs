//! What people were asked, what happened on a pull request, and what they ruled.
//!
//! No row holds a person's words, a path or a branch name: only choices, codes and hashes.

mod event;
mod gate;
mod question;
mod ruling;

pub use event::{Event, Happening};
pub use gate::{Category, Finding, Gate, Signal, Workflow};
pub use question::{Question, Topic};
pub use ruling::{AdviceChoice, AdviceRuling, Basis, Choice, Reason, Ruling, Status, Subject};

use crate::digest::sha256_hex;
use crate::ledger::Partition;

/// Holds what concerns the whole team, so that it is found without reading every day.
pub const TEAM_PARTITION: Partition = Partition::Pull(0);

fn hash(value: &impl serde::Serialize) -> String {
    sha256_hex(serde_json::to_vec(value).unwrap_or_default(), 32)
}
