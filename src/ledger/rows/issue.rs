//! Issues whose options were settled.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::plausible;
use crate::ledger::{Fact, Partition};

/// The labels of the options that were taken and left. Their text is never stored.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct IssueDecision {
    pub id: String,
    /// The day of the decision.
    #[schemars(with = "String")]
    pub day: Date,
    pub selected: Vec<String>,
    pub rejected: Vec<String>,
}

impl Fact for IssueDecision {
    const KIND: &'static str = "issue";
    const REVISABLE: bool = true;
    type Rank = Date;

    fn key(&self) -> String {
        self.id.clone()
    }

    fn partition(&self) -> Partition {
        Partition::Day(self.day)
    }

    fn rank(&self) -> Date {
        self.day
    }

    fn is_plausible(&self) -> bool {
        let mut labels = self.selected.iter().chain(&self.rejected);
        labels.all(|label| plausible::name(label))
    }
}
