//! What a whole session shows of its agent's settings, and the replays that need all of it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::analysis::Saving;
use crate::analysis::stats::round;
use crate::usage::Usd;

/// Sizes are in tokens, and of the main thread. Zero means that there was none.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Observed {
    /// The smallest context.
    pub opening: u64,
    /// The largest context that the agent could have compacted, and did not.
    pub largest_kept: u64,
    /// The largest context that it compacted.
    #[serde(skip_serializing_if = "is_zero")]
    pub compacted_at: u64,
    /// The largest tool result of any thread, where there were enough to tell.
    #[serde(skip_serializing_if = "is_zero")]
    pub largest_result: u64,
    /// Whether most writes to the cache were for an hour.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub long_cache: Option<bool>,
    /// Whether most requests were at medium effort or below, and what that saved over high.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub low_effort: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effort_saved: Option<Range>,
    /// MCP servers that it was offered and never called.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub idle_servers: Vec<String>,
    /// For each model that subagents used, what it saved over the main thread's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub subagent_models: Vec<(String, Option<Usd>)>,
    /// What its compactions saved over waiting for this threshold, or any up to the next listed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub compactions_saved: Vec<(u64, Range)>,
    /// What some changes save together, less the sum of what each saves alone.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub overlaps: BTreeMap<String, Range>,
}

/// Low and high, to a tenth of a cent, which keeps a row short.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Range([Usd; 2]);

impl Range {
    pub(super) fn of(dollars: [f64; 2]) -> Self {
        Self(dollars.map(|dollars| Usd::from_dollars(round(dollars, 1000.0))))
    }
}

impl From<Range> for Saving {
    fn from(Range([low, high]): Range) -> Self {
        Self { low, high }
    }
}

impl Observed {
    /// Every name and amount, for the ledger to check against its bounds.
    pub fn amounts(&self) -> impl Iterator<Item = (&str, Usd)> {
        let saved = self.compactions_saved.iter().map(|(_, range)| range);
        let saved = saved.chain(&self.effort_saved).map(|range| ("", range));
        let ranges = saved.chain(
            self.overlaps
                .iter()
                .map(|(name, range)| (name.as_str(), range)),
        );
        let models = self.subagent_models.iter();
        (ranges.flat_map(|(name, range)| range.0.map(|usd| (name, usd))))
            .chain(models.map(|(name, usd)| (name.as_str(), usd.unwrap_or_default())))
            .chain(
                self.idle_servers
                    .iter()
                    .map(|name| (name.as_str(), Usd::ZERO)),
            )
    }
}

fn is_zero(tokens: &u64) -> bool {
    *tokens == 0
}
