//! What a whole session shows of its agent's settings, and the replays that need all of it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Add;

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

impl Add for Range {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self([self.0[0] + other.0[0], self.0[1] + other.0[1]])
    }
}

impl From<Range> for Saving {
    fn from(Range([low, high]): Range) -> Self {
        Self { low, high }
    }
}

impl Observed {
    /// What its compactions saved over waiting for `threshold`.
    pub(super) fn saved_over(&self, threshold: u64) -> Range {
        let mut listed = self.compactions_saved.iter();
        let known = listed.rfind(|(from, _)| *from <= threshold);
        known.map(|&(_, saved)| saved).unwrap_or_default()
    }

    /// Joins two parts of one session. Savings add up, and the later part shows the settings.
    pub(in crate::analysis) fn followed_by(self, later: Self) -> Self {
        let listed = self
            .compactions_saved
            .iter()
            .chain(&later.compactions_saved);
        let thresholds = BTreeSet::from_iter(listed.map(|&(threshold, _)| threshold));
        let saved = |old| (old, self.saved_over(old) + later.saved_over(old));
        let compactions_saved = thresholds.into_iter().map(saved).collect();
        let mut models = BTreeMap::from_iter(self.subagent_models);
        for (model, saved) in later.subagent_models {
            let known = models.entry(model).or_default();
            *known = sum(*known, saved);
        }
        let mut overlaps = self.overlaps;
        for (mix, overlap) in later.overlaps {
            let known = overlaps.entry(mix).or_default();
            *known = *known + overlap;
        }
        Self {
            opening: self.opening,
            largest_kept: self.largest_kept.max(later.largest_kept),
            compacted_at: self.compacted_at.max(later.compacted_at),
            largest_result: self.largest_result.max(later.largest_result),
            long_cache: later.long_cache.or(self.long_cache),
            low_effort: later.low_effort.or(self.low_effort),
            effort_saved: sum(self.effort_saved, later.effort_saved),
            idle_servers: later.idle_servers,
            subagent_models: models.into_iter().collect(),
            compactions_saved,
            overlaps,
        }
    }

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

fn sum<T: Add<Output = T>>(one: Option<T>, other: Option<T>) -> Option<T> {
    one.into_iter().chain(other).reduce(T::add)
}

fn is_zero(tokens: &u64) -> bool {
    *tokens == 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_of_a_session_keep_what_each_saved() {
        let part = |threshold, dollars| Observed {
            compacted_at: threshold / 2,
            compactions_saved: vec![(threshold, Range::of([dollars; 2]))],
            subagent_models: vec![("small".into(), Some(Usd::from_dollars(dollars)))],
            ..Observed::default()
        };
        let whole = part(380_000, 2.0).followed_by(part(165_000, 1.0));
        assert_eq!(whole.saved_over(240_000), Range::of([1.0; 2]));
        assert_eq!(whole.saved_over(950_000), Range::of([3.0; 2]));
        assert_eq!(whole.subagent_models[0].1, Some(Usd::from_cents(300)));
        assert_eq!(whole.compacted_at, 190_000);
    }
}
