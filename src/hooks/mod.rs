//! Git hooks that keep the ledger up to date, and what we install in `agents`.
//!
//! A git hook only leaves a request. A `background` process does the work, and writes the `run_log`.

pub mod agents;
pub mod background;
mod block;
pub mod cursor;
pub mod install;
mod lefthook;
pub mod lfs;
pub mod program;
mod rewrites;
pub mod run_log;
pub mod script;
pub mod sharing;
mod trigger;

use std::fmt;

pub use install::{Installed, install, uninstall};
pub use trigger::fire;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hook {
    PostCommit,
    PostRewrite,
    PrePush,
}

impl Hook {
    pub const ALL: [Self; 3] = [Self::PostCommit, Self::PostRewrite, Self::PrePush];

    pub fn name(self) -> &'static str {
        match self {
            Self::PostCommit => "post-commit",
            Self::PostRewrite => "post-rewrite",
            Self::PrePush => "pre-push",
        }
    }

    /// A shell's words to silence the hook. Only the warning that `pre-push` prints is shown.
    fn redirections(self) -> &'static str {
        match self {
            Self::PrePush => ">&2 2>/dev/null",
            _ => ">/dev/null 2>&1",
        }
    }

    fn reads_stdin(self) -> bool {
        self != Self::PostCommit
    }
}

impl fmt::Display for Hook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
