//! The hermetic harness: a scratch home, a cleared environment, and temporary repositories.

mod output;
mod sandbox;
mod transcript;

pub use output::{Output, Run};
pub use sandbox::{Repo, Sandbox, write};
pub use transcript::Transcript;
