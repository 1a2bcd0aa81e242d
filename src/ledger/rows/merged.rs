//! Pull requests that were merged.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::plausible;
use crate::analysis::Work;
use crate::ledger::{Fact, Partition};
use crate::link::CommitKeys;

/// A merged pull request: its commits, and what they became.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Merged {
    pub pull: u64,
    /// The day of the merge.
    #[schemars(with = "String")]
    pub day: Date,
    pub commits: Vec<CommitKeys>,
    /// The commits that it added to the base branch.
    pub landed: Vec<String>,
    /// The work behind its commits, as known at the merge.
    pub work: Work,
}

impl Merged {
    /// The ids of its commits, and of what they became.
    pub fn shas(&self) -> impl Iterator<Item = &String> {
        self.commits
            .iter()
            .map(|keys| &keys.sha)
            .chain(&self.landed)
    }
}

impl Fact for Merged {
    const KIND: &'static str = "merged";
    const REVISABLE: bool = true;
    type Rank = ();

    fn key(&self) -> String {
        self.pull.to_string()
    }

    fn partition(&self) -> Partition {
        Partition::Day(self.day)
    }

    fn rank(&self) {}

    fn is_plausible(&self) -> bool {
        self.commits.iter().all(plausible::commit)
            && self.landed.iter().all(|sha| plausible::sha(sha))
            && plausible::work(&self.work)
    }
}
