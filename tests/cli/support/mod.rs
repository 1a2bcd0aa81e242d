//! The hermetic harness: a scratch home, a cleared environment, and temporary repositories.

mod ledger;
mod output;
mod sandbox;
mod transcript;

pub use ledger::{LEDGER, cents, fixture_ledger, frozen_ledger, lines_at, report, rows};
pub use output::{Output, Run};
pub use sandbox::{AUTOSQUASH, Repo, Sandbox, write};
pub use transcript::Transcript;
