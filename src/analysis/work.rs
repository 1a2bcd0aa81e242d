//! The figures of a stretch of work. They add up, so a commit, a branch or a month is a sum.

use std::iter::Sum;
use std::ops::AddAssign;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::SmallMap;
use super::stats::ratio;
use super::trace::{CHARS_PER_TOKEN, MILLION};
use crate::usage::{Cost, Rates, SourceId, Tokens, Usd, apportion};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Work {
    #[serde(skip_serializing_if = "is_default")]
    pub prompts: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub requests: u64,
    /// Requests to models with no price. Their tokens are counted; their cost is unknown.
    #[serde(skip_serializing_if = "is_default")]
    pub unpriced_requests: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub tokens: Tokens,
    #[serde(skip_serializing_if = "is_default")]
    pub cost: Cost,
    /// What the unpriced requests probably cost, where a model's family is known. It is never
    /// part of `cost`.
    #[serde(skip_serializing_if = "is_default")]
    pub estimated: Usd,
    /// An estimate of output that the agent did not record. It is never part of `cost`.
    #[serde(skip_serializing_if = "is_default")]
    pub unrecorded_output: Usd,
    /// The part of `cost` that subagents ran up.
    #[serde(skip_serializing_if = "is_default")]
    pub subagents: Usd,
    #[serde(skip_serializing_if = "is_default")]
    pub drivers: Drivers,
    /// Only a session's first segment has this.
    #[serde(skip_serializing_if = "is_default")]
    pub handover: Handover,
    /// What a million more characters in the opening's instruction files would have cost.
    #[serde(skip_serializing_if = "is_default")]
    pub instruction_rate: Usd,
    /// `cost` by source. It may name private files, so it is stored only as a segment's shares.
    #[serde(skip)]
    pub sources: SmallMap<SourceId, Usd>,
    /// By recommendation id. Savings overlap, so never add one to another.
    #[serde(skip_serializing_if = "is_default")]
    pub savings: SmallMap<String, Saving>,
    /// The cost by model, for a session that used several.
    #[serde(skip_serializing_if = "is_default")]
    pub models: SmallMap<String, Usd>,
}

/// What drove the cost of the priced requests outside subagents.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Drivers {
    #[serde(skip_serializing_if = "is_default")]
    pub requests: u64,
    /// Tokens shown to the model, summed over the requests.
    #[serde(skip_serializing_if = "is_default")]
    pub context: u64,
    /// That context at its models' uncached prices, which gives their mean price.
    #[serde(skip_serializing_if = "is_default")]
    pub context_uncached: Usd,
    /// The same at their prices for a read from the cache.
    #[serde(skip_serializing_if = "is_default")]
    pub context_cached: Usd,
    #[serde(skip_serializing_if = "is_default")]
    pub output_tokens: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub output: Usd,
    /// What cache misses cost over the reads that they should have been.
    #[serde(skip_serializing_if = "is_default")]
    pub rewrites: Usd,
    /// The part of `rewrites` that followed a pause longer than the cache lives.
    #[serde(skip_serializing_if = "is_default")]
    pub idle_rewrites: Usd,
    /// The number of those pauses.
    #[serde(skip_serializing_if = "is_default")]
    pub breaks: u64,
}

/// What it takes to price joining a session to the one before it, or to the one after.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Handover {
    /// What the first request cost over one that finds its context in the cache.
    pub startup: Usd,
    /// What a million inherited tokens would have cost to carry until the first compaction.
    pub carry: Usd,
    /// Tokens by which the last context exceeds the first.
    pub left: u64,
}

/// Net of what the change itself costs, so either figure may be negative.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Saving {
    pub low: Usd,
    pub high: Usd,
}

impl Work {
    pub fn usd(&self) -> Usd {
        self.cost.total()
    }

    /// Whether its cost is known well enough to compare: a tenth of it may be unpriced.
    pub fn is_priced(&self) -> bool {
        self.usd() > Usd::ZERO
            && self.unpriced_requests <= self.requests / 10
            && self.estimated.dollars() <= self.usd().dollars() / 10.0
    }

    pub fn is_mostly_unpriced(&self) -> bool {
        self.unpriced_requests > self.requests / 2 || self.estimated > self.usd()
    }

    /// `instruction_rate`, or for work that was recorded without one, the least that it can be: a
    /// read from the cache in each request.
    pub fn known_instruction_rate(&self) -> Usd {
        if !self.instruction_rate.is_zero() {
            return self.instruction_rate;
        }
        let drivers = &self.drivers;
        let per_token = ratio(drivers.context_cached.dollars(), drivers.context as f64);
        let tokens = drivers.requests as f64 * MILLION / CHARS_PER_TOKEN;
        Usd::from_dollars(per_token.unwrap_or(0.0) * tokens)
    }

    /// Where the money went: always the same four parts, which add up to `usd()`.
    pub fn spending(&self) -> Vec<(&'static str, Usd)> {
        vec![
            ("Carrying context", self.carrying()),
            ("Cache rewrites", self.drivers.rewrites),
            ("Output", self.drivers.output),
            ("Subagents", self.subagents),
        ]
    }

    /// What context cost outside subagents, had the cache never been missed.
    pub(super) fn carrying(&self) -> Usd {
        self.usd() - self.subagents - self.drivers.output - self.drivers.rewrites
    }

    /// Without what is kept by name, which takes most of the time and room.
    pub fn figures(&self) -> Self {
        Self {
            sources: SmallMap::default(),
            savings: SmallMap::default(),
            models: SmallMap::default(),
            ..*self
        }
    }

    /// A compact form for a cache. It may name private files.
    pub fn pack(&self) -> Vec<u8> {
        self.pack_onto(Vec::new())
    }

    pub fn unpack(bytes: &[u8]) -> Option<Self> {
        Self::unpack_from(bytes).map(|(work, _)| work)
    }

    /// Shares in proportion to `weights` that add up to exactly this work.
    pub fn split(&self, weights: &[u64]) -> Vec<Self> {
        let mut parts = match weights {
            [_] => vec![self.clone()],
            _ => self.shares(weights),
        };
        // Each figure is rounded by itself, so the largest source takes up the difference.
        if let Some((largest, _)) = self.sources.iter().max_by_key(|(_, usd)| **usd) {
            for part in &mut parts {
                let difference = part.usd() - part.sources.values().copied().sum();
                *part.sources.entry(largest.clone()).or_default() += difference;
            }
        }
        parts
    }
}

impl Drivers {
    pub(super) fn add(&mut self, requests: u64, tokens: &Tokens, rates: &Rates) {
        let context_at = |rate: f64| Usd::from_dollars(tokens.context() as f64 * rate / MILLION);
        self.requests += requests;
        self.context = self.context.saturating_add(tokens.context());
        self.context_uncached += context_at(rates.input);
        self.context_cached += context_at(rates.cache_read);
        self.output_tokens = self.output_tokens.saturating_add(tokens.output);
        self.output += rates.cost(tokens).output;
    }
}

impl AddAssign<&Work> for Work {
    fn add_assign(&mut self, other: &Work) {
        self.absorb(other);
    }
}

impl<'a> Sum<&'a Work> for Work {
    fn sum<I: Iterator<Item = &'a Work>>(works: I) -> Self {
        let mut total = Self::default();
        works.for_each(|work| total += work);
        total
    }
}

impl Saving {
    /// From one share of a cost to another.
    pub fn between(cost: Usd, least: f64, most: f64) -> Self {
        let [low, high] = [least, most].map(|share| Usd::from_dollars(cost.dollars() * share));
        Self { low, high }
    }

    pub fn scaled(self, factor: f64) -> Self {
        let [low, high] =
            [self.low, self.high].map(|usd| Usd::from_dollars(usd.dollars() * factor));
        Self { low, high }
    }

    /// A replay of a part of a session can be credited with more than that part cost.
    pub fn within(self, cost: Usd) -> Self {
        let [low, high] = [self.low, self.high].map(|usd| usd.min(cost).max(-cost));
        Self { low, high }
    }

    /// Over a short stretch, the cautious replay can happen to save more than the other.
    pub fn ordered(self) -> Self {
        Self {
            low: self.low.min(self.high),
            high: self.low.max(self.high),
        }
    }
}

impl AddAssign for Saving {
    fn add_assign(&mut self, other: Self) {
        self.absorb(&other);
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A figure that can be summed and shared out with nothing lost.
trait Additive: Serialize + DeserializeOwned {
    fn absorb(&mut self, other: &Self);
    fn shares(&self, weights: &[u64]) -> Vec<Self>;

    fn pack_onto(&self, bytes: Vec<u8>) -> Vec<u8> {
        postcard::to_extend(self, bytes).expect("every map has a known length")
    }

    fn unpack_from(bytes: &[u8]) -> Option<(Self, &[u8])> {
        postcard::take_from_bytes(bytes).ok()
    }
}

impl Additive for u64 {
    fn absorb(&mut self, other: &Self) {
        *self = self.saturating_add(*other);
    }

    fn shares(&self, weights: &[u64]) -> Vec<Self> {
        apportion(*self, weights)
    }
}

impl Additive for Usd {
    fn absorb(&mut self, other: &Self) {
        *self += *other;
    }

    fn shares(&self, weights: &[u64]) -> Vec<Self> {
        self.split(weights)
    }
}

impl<K, V> Additive for SmallMap<K, V>
where
    K: Ord + Clone + Serialize + DeserializeOwned,
    V: Additive + Copy + Default + Serialize + DeserializeOwned,
{
    fn absorb(&mut self, other: &Self) {
        self.merge(other, V::absorb);
    }

    fn shares(&self, weights: &[u64]) -> Vec<Self> {
        let mut parts = vec![self.clone(); weights.len()];
        let mut values = Vec::from_iter(parts.iter_mut().map(Self::values_mut));
        for value in self.values() {
            for (values, share) in values.iter_mut().zip(value.shares(weights)) {
                values.next().into_iter().for_each(|value| *value = share);
            }
        }
        drop(values);
        parts
    }
}

/// Field by field. The pattern makes a forgotten field a compile error.
macro_rules! additive {
    ($name:ident: $($field:ident)+) => {
        impl Additive for $name {
            fn absorb(&mut self, other: &Self) {
                let Self { $($field),+ } = other;
                $(self.$field.absorb($field);)+
            }

            fn shares(&self, weights: &[u64]) -> Vec<Self> {
                let mut parts = vec![Self::default(); weights.len()];
                $(for (part, share) in parts.iter_mut().zip(self.$field.shares(weights)) {
                    part.$field = share;
                })+
                parts
            }

            // Its own form leaves out some fields, which only JSON can do.
            fn pack_onto(&self, mut bytes: Vec<u8>) -> Vec<u8> {
                $(bytes = self.$field.pack_onto(bytes);)+
                bytes
            }

            fn unpack_from(bytes: &[u8]) -> Option<(Self, &[u8])> {
                $(let ($field, bytes) = Additive::unpack_from(bytes)?;)+
                Some((Self { $($field),+ }, bytes))
            }
        }
    };
}

additive!(Tokens: input output cache_read cache_write_5m cache_write_1h);
additive!(Cost: input output cache_read cache_write);
additive!(Handover: startup carry left);
additive!(Saving: low high);
additive!(Drivers: requests context context_uncached context_cached output_tokens output rewrites
    idle_rewrites breaks);
additive!(Work: prompts requests unpriced_requests tokens cost estimated unrecorded_output subagents
    drivers handover instruction_rate sources savings models);
