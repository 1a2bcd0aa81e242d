//! What a run did, for its caller to tell.

use git2::Oid;

use crate::error::Error;
use crate::text::count;
use crate::transcripts::Searched;
use crate::usage::Usd;

#[derive(Debug, Default)]
pub struct RunSummary {
    /// Where transcripts were looked for.
    pub searched: Vec<Searched>,
    /// This repository's sessions among those read.
    pub sessions: usize,
    /// Sessions that were read and belong elsewhere.
    pub other_sessions: usize,
    /// What was skipped in reading. They have been shown already.
    pub warnings: Vec<Error>,
    /// Answers received in this run.
    pub answered: usize,
    pub remote_calls: u64,
    /// What those calls cost, where the vendor's price is known.
    pub remote_usd: Option<Usd>,
    /// Questions still open, for lack of budget or because the vendor failed.
    pub unanswered: usize,
    /// The vendor error that stopped the asking. It has been shown already.
    pub failure: Option<Error>,
    /// In a dry run: what would be asked.
    pub planned: Vec<Planned>,
    /// New ledger rows.
    pub rows: usize,
    pub commit: Option<Oid>,
}

#[derive(Debug)]
pub struct Planned {
    pub vendor: String,
    pub question: String,
    /// All that the vendor would be told.
    pub state: String,
}

impl RunSummary {
    /// One line, such as "Read 3 sessions, asked 5 questions, committed 11 rows to the ledger."
    pub fn summary(&self) -> String {
        let mut parts = vec![format!("Read {}", count(self.sessions, "session"))];
        parts.push(match (self.answered, self.remote_calls) {
            (0, 0) => "asked nothing".into(),
            (answered, 0) => format!("asked {} offline", count(answered, "question")),
            (answered, calls) => {
                let spent = self
                    .remote_usd
                    .map(|usd| format!(" ({usd})"))
                    .unwrap_or_default();
                format!(
                    "asked {} with {}{spent}",
                    count(answered, "question"),
                    count(calls, "remote call")
                )
            }
        });
        if self.unanswered > 0 {
            parts.push(format!("left {} open", self.unanswered));
        }
        parts.push(match self.commit {
            Some(_) => format!("committed {} to the local ledger", count(self.rows, "row")),
            None => "committed nothing".into(),
        });
        parts.join(", ") + "."
    }
}
