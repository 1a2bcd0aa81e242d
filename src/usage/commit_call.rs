//! A session's own `git commit`, as far as its shell command and output show it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommitCall {
    pub time: Timestamp,
    /// When the result arrived. `None` while the command runs, as it does during `post-commit`.
    pub finished: Option<Timestamp>,
}

impl CommitCall {
    /// `None` unless the shell command makes a commit.
    pub fn from_command(time: Timestamp, command: &str) -> Option<Self> {
        command.contains("git commit").then_some(Self {
            time,
            finished: None,
        })
    }

    /// Takes in a result of the command. A long command may deliver several.
    pub fn record_output(&mut self, time: Timestamp, _output: &str, _failed: bool) {
        self.finished = Some(time);
    }
}
