//! Links and rewrites, as the ledger keeps them.

use jiff::Timestamp;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Evidence;
use crate::analysis::SessionKey;
use crate::digest::sha256_hex;
use crate::usage::day_of;

/// Raise it whenever the same sessions and commits would give other links.
pub const LINKER: u32 = 4;

/// The ways to recognise a commit after it was rewritten. No single one survives every rewrite.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct CommitKeys {
    pub sha: String,
    #[schemars(with = "String")]
    pub authored: Timestamp,
    /// A hash of the diff without context. Absent for an empty or unreadable diff.
    pub patch_id: Option<String>,
    /// A hash of the author and the author time.
    pub author_key: String,
}

/// A candidate pair of session and commit. Unlikely ones are kept too, so that later evidence
/// can undo a link.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Link {
    pub session: SessionKey,
    /// The day under which the session is filed.
    #[schemars(with = "String")]
    pub session_day: Date,
    /// `Snapshot::records` of the sighting that this rests on; 0 for an analyze stage's row.
    pub session_records: u64,
    /// The version of the code that weighed the evidence.
    pub linker: u32,
    pub commit: CommitKeys,
    pub files: u64,
    pub added: u64,
    pub deleted: u64,
    /// The session's work up to this time may belong to the commit.
    #[schemars(with = "String")]
    pub cut: Timestamp,
    /// Earlier cuts: when the session left this work for another branch or commit, to come back.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<String>")]
    pub set_aside: Vec<Timestamp>,
    pub evidence: Evidence,
    pub p: f64,
}

impl Link {
    /// Every time at which a stretch of the session's work on the commit ends.
    pub fn cuts(&self) -> impl Iterator<Item = &Timestamp> {
        self.set_aside.iter().chain([&self.cut])
    }

    /// Names the pair in `decisions.jsonl`, as `stage` would name its row of `impact.jsonl`.
    pub fn subject(&self) -> String {
        format!("{}:{}", self.session.id, sha256_hex(&self.commit.sha, 8))
    }
}

/// One commit became another: by amend, rebase or squash.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Rewrite {
    pub old: String,
    /// The old commit's author day, under which its links are filed.
    #[schemars(with = "String")]
    pub old_day: Date,
    pub new: String,
    #[schemars(with = "String")]
    pub new_day: Date,
}

impl Rewrite {
    pub fn between(old: &CommitKeys, new: &CommitKeys) -> Self {
        Self {
            old: old.sha.clone(),
            old_day: day_of(old.authored),
            new: new.sha.clone(),
            new_day: day_of(new.authored),
        }
    }
}
