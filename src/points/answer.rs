//! A vendor's answer at a decision point, as the ledger keeps it.

use indexmap::IndexMap;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Point {
    OutlierExplanation,
    Recommendation,
    CommitLink,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Answer {
    pub point: Point,
    pub subject: String,
    pub state_sha: String,
    /// The day of the newest session that it is about.
    #[schemars(with = "String")]
    pub day: Date,
    pub vendor: String,
    /// The model that was asked for.
    pub requested_model: String,
    /// How the distribution was obtained, such as `native`, `logprobs` or `stated`.
    pub method: String,
    /// The model that replied.
    pub model: String,
    /// Raised by `--again`.
    pub generation: u32,
    /// Rounded to four decimals, so they need not add up to 1.
    pub probabilities: IndexMap<String, f64>,
    /// An option, or `unsure`.
    pub choice: String,
}
