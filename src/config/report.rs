//! The `[report]` and `[plans]` tables.

use std::num::NonZeroUsize;

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ReportConfig {
    /// A regular expression for ticket keys, matched in any letter case. Default: keys such as
    /// `ENT-221`.
    pub ticket_pattern: Option<String>,
    /// How many levels of folders `--by folder` tells apart. Default: 1.
    pub folder_depth: Option<NonZeroUsize>,
}

/// A subscription to one agent.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    /// US dollars for one seat and one month.
    #[serde(deserialize_with = "price")]
    pub price: f64,
    /// Default: 1.
    pub seats: Option<u32>,
}

fn price<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    let price = f64::deserialize(deserializer)?;
    let refusal = || serde::de::Error::custom("a price is from 0 to 1,000,000 dollars");
    (0.0..=1e6)
        .contains(&price)
        .then_some(price)
        .ok_or_else(refusal)
}
