//! The rows that could not be used, and so the reason why totals are partial.

use std::collections::BTreeSet;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Flaw {
    Newer,
    Malformed,
    Oversized,
    Absurd,
}

/// Ledger rows that were left out. A file or folder that cannot be opened counts as one row.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Skipped {
    /// Of a version or kind that this release does not know.
    pub newer: u64,
    /// Not JSON, or not of the shape that their kind has.
    pub malformed: u64,
    /// Over the size limit.
    pub oversized: u64,
    /// With figures that cannot be true.
    pub absurd: u64,
    /// Keys that a skipped row shares with a row in use, whose figures may be out of date.
    pub stale: BTreeSet<String>,
    /// Sessions that went on in two places, and whose overlap could only be estimated.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub diverged: u64,
}

impl std::ops::AddAssign for Skipped {
    fn add_assign(&mut self, other: Self) {
        self.newer += other.newer;
        self.malformed += other.malformed;
        self.oversized += other.oversized;
        self.absurd += other.absurd;
        self.stale.extend(other.stale);
        self.diverged += other.diverged;
    }
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl Skipped {
    pub fn is_empty(&self) -> bool {
        self.total() + self.diverged == 0
    }

    fn total(&self) -> u64 {
        self.newer + self.malformed + self.oversized + self.absurd
    }

    pub(super) fn count(&mut self, flaw: Flaw) {
        *match flaw {
            Flaw::Newer => &mut self.newer,
            Flaw::Malformed => &mut self.malformed,
            Flaw::Oversized => &mut self.oversized,
            Flaw::Absurd => &mut self.absurd,
        } += 1;
    }
}

/// "skipped 3 ledger rows (2 from a newer git-decide, 1 malformed); 1 figure may be stale".
impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.diverged > 0 {
            let sessions = text::count(self.diverged, "session");
            write!(
                f,
                "the cost of {sessions} that went on in two places is an estimate, until both \
                 have run `git decide` and synced"
            )?;
            match self.total() {
                0 => return Ok(()),
                _ => f.write_str("; ")?,
            }
        }
        let reasons = [
            (self.newer, "from a newer git-decide"),
            (self.malformed, "malformed"),
            (self.oversized, "oversized"),
            (self.absurd, "with absurd figures"),
        ];
        let reasons: Vec<String> = (reasons.iter())
            .filter(|(count, _)| *count > 0)
            .map(|(count, reason)| format!("{count} {reason}"))
            .collect();
        write!(f, "skipped {}", text::count(self.total(), "ledger row"))?;
        if !reasons.is_empty() {
            write!(f, " ({})", reasons.join(", "))?;
        }
        match self.stale.len() {
            0 => Ok(()),
            stale => write!(f, "; {} may be stale", text::count(stale, "figure")),
        }
    }
}
