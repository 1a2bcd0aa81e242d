//! What a person lets through by answering "continue".

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::TEAM_PARTITION;
use crate::ledger::Partition;
use crate::usage::Usd;

/// The piece of work that a ruling is about.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Workflow {
    Pull(u64),
    /// A hash of the name of a branch on someone's machine.
    Branch(String),
}

impl Workflow {
    pub(super) fn partition(&self) -> Partition {
        match self {
            Self::Pull(number) => Partition::Pull(*number),
            Self::Branch(_) => TEAM_PARTITION,
        }
    }
}

/// What a look at a change found. Each is an event to a policy.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Finding {
    OverBudget,
    WithinBudget,
    NoData,
    Outlier,
    ScopeExceeded,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Gate {
    /// This finding, for as long as the change costs no more than `up_to`.
    Cost { finding: Finding, up_to: Usd },
    /// Any number of files in these categories. With no `signals` it is a ruling to continue on
    /// the file count only; with some, it comes of a full review.
    Scope {
        /// A hash of what the change set out to do, and of the rules that it was reviewed by.
        terms: String,
        categories: BTreeSet<Category>,
        /// How often each signal was seen.
        signals: BTreeMap<Signal, u64>,
    },
}

impl Gate {
    pub fn covers_cost(&self, found: Finding, usd: Usd) -> bool {
        matches!(*self, Self::Cost { finding, up_to } if finding == found && usd <= up_to)
    }
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Category {
    Source,
    Tests,
    Docs,
    Config,
    Generated,
}

/// A sign that a change is more than its file count.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    NewModule,
    PublicInterface,
    Schema,
    NewCapability,
    CrossModule,
    Architecture,
}
