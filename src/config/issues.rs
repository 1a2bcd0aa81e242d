//! The `[issues]` table.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct IssuesConfig {
    /// The folder that holds the issues, inside the work tree. Default: `.issues`.
    pub folder: PathBuf,
    /// The confidence that a choice needs. A stated recommendation has 0.85. Default: 0.8.
    #[schemars(range(min = 0.5, max = 1.0))]
    pub min_confidence: Option<f64>,
}

impl Default for IssuesConfig {
    fn default() -> Self {
        Self {
            folder: PathBuf::from(".issues"),
            min_confidence: None,
        }
    }
}
