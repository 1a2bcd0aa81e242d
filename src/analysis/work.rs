//! The figures of a stretch of work. They add up, so a commit, a branch or a month is a sum.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::usage::{Cost, Tokens, Usd};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Work {
    pub prompts: u64,
    pub requests: u64,
    /// Requests to models with no price. Their tokens are counted; their cost is unknown.
    pub unpriced_requests: u64,
    pub tokens: Tokens,
    pub cost: Cost,
    /// An estimate of output that the harness did not record. It is never part of `cost`.
    pub unrecorded_output: Usd,
    /// By recommendation id. Savings overlap, so never add one to another.
    pub savings: BTreeMap<String, Saving>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Saving {
    pub low: Usd,
    pub high: Usd,
}

impl Work {
    pub fn usd(&self) -> Usd {
        self.cost.total()
    }

    /// Shares in proportion to `weights` that add up to exactly this work.
    pub fn split(&self, _weights: &[u64]) -> Vec<Self> {
        todo!()
    }
}

impl AddAssign<&Work> for Work {
    fn add_assign(&mut self, _other: &Work) {
        todo!()
    }
}
