//! What speaks for and against a link, as figures that reveal no text.
//!
//! The session's work after the commit changes none of it, so a question that was paid for stays
//! answered while the session grows.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The tools whose calls count as edits in a session's totals. It feeds `stage`'s hashes, so a
/// change here loses users their paid answers.
pub const EDIT_TOOLS: [&str; 7] = [
    "Edit",
    "Write",
    "MultiEdit",
    "NotebookEdit",
    "apply_patch",
    "edit",
    "write",
];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Evidence {
    /// A git-ai note or an Entire checkpoint names the session for this commit.
    pub recorded: bool,
    /// The session's own `git commit` made it.
    pub committed_by_session: bool,
    /// Another session's `git commit` made it.
    pub committed_by_other_session: bool,
    /// The commit's added and removed lines that are long enough to tell who wrote them.
    pub lines: u64,
    /// Those that this session wrote, and that no earlier commit holds.
    pub lines_from_session: u64,
    /// Those that other sessions wrote.
    pub lines_from_other_sessions: u64,
    /// Lines that the session added to the commit's files, and that the commit does not hold.
    pub lines_left_out: u64,
    /// The files that the commit changes.
    pub files: u64,
    /// Those that no commit had changed since the session edited them.
    pub files_from_session: u64,
    /// From the last of those edits to the commit; with none, from the session's last request.
    pub minutes_to_commit: u64,
    /// Whether the session's branch holds the commit. Absent when that branch is unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on_session_branch: Option<bool>,
    /// Whether the commit's agent trailer names the session's harness. Absent with no trailer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trailer_names_harness: Option<bool>,
    /// The commit belongs to a pull request that the session's harness recorded.
    pub in_session_pull_request: bool,
    /// Present when there was no transcript to read, and so no edits or commands to compare.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_totals: Option<Totals>,
    /// The probability that an analyze stage gave. It stands in for all the rest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub given: Option<f64>,
}

impl Evidence {
    /// Copies who wrote and committed what from `seen`, which had more sessions to compare.
    pub fn keep_division_of(&mut self, seen: &Self) {
        self.committed_by_other_session =
            seen.committed_by_other_session && !self.committed_by_session;
        self.lines_from_session = seen.lines_from_session;
        self.lines_from_other_sessions = seen.lines_from_other_sessions;
    }

    /// Gives up the lines and the commit call that another session's link claims.
    pub fn subtract_claim_of(&mut self, competitor: &Self) {
        self.committed_by_other_session |=
            competitor.committed_by_session && !self.committed_by_session;
        let theirs = (self.lines_from_other_sessions).saturating_add(competitor.lines_from_session);
        self.lines_from_other_sessions = theirs.min(self.lines);
        let unclaimed = self.lines - self.lines_from_other_sessions;
        self.lines_from_session = self.lines_from_session.min(unclaimed);
    }
}

/// The little that a session's totals say about a commit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Totals {
    pub edit_tool_calls: u64,
    /// Negative for a commit that is older than the session.
    pub minutes_after_start: i64,
    /// Zero for a commit made before the session ended.
    pub minutes_after_end: u64,
}

impl Totals {
    pub fn new(edit_tool_calls: u64, start: Timestamp, end: Timestamp, commit: Timestamp) -> Self {
        Self {
            edit_tool_calls,
            minutes_after_start: commit.duration_since(start).as_secs().div_euclid(60),
            minutes_after_end: minutes_between(end, commit),
        }
    }
}

/// Whole minutes, and zero if `later` is not later.
pub fn minutes_between(earlier: Timestamp, later: Timestamp) -> u64 {
    u64::try_from(later.duration_since(earlier).as_mins()).unwrap_or(0)
}
