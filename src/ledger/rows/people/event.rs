//! What has happened on a pull request.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Finding, hash};
use crate::ledger::rows::plausible;
use crate::ledger::{Fact, Partition};
use crate::usage::Usd;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Event {
    pub pull: u64,
    pub happening: Happening,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Happening {
    /// A comment was read, and these questions were ruled on.
    Replied { comment: u64, numbers: Vec<u32> },
    /// What a run found at a head. `sequence` orders them, since clocks cannot.
    Observed {
        sequence: u64,
        head: String,
        usd: Usd,
        findings: Vec<Finding>,
        /// Whether the head was blocked, so that a policy that no longer blocks still lifts that.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        blocked: bool,
    },
}

impl Fact for Event {
    const KIND: &'static str = "event";
    const REVISABLE: bool = false;
    type Rank = ();

    /// The key covers the whole content, so that no row can displace another.
    fn key(&self) -> String {
        format!("{}/{}", self.pull, hash(&self.happening))
    }

    fn partition(&self) -> Partition {
        Partition::Pull(self.pull)
    }

    fn rank(&self) {}

    fn is_plausible(&self) -> bool {
        match &self.happening {
            Happening::Replied { .. } => true,
            Happening::Observed {
                sequence,
                head,
                usd,
                findings,
                ..
            } => {
                plausible::count(*sequence)
                    && plausible::sha(head)
                    && plausible::cost(*usd)
                    && findings.len() <= 8
            }
        }
    }
}
