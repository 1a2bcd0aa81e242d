//! What one model charges, and what a request may use that changes its price.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Cost, Tokens, Usd};

const USD_PER_WEB_SEARCH: f64 = 0.01;

/// US dollars for a million tokens.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
pub struct Rates {
    pub input: f64,
    pub output: f64,
    pub cache_read: f64,
    pub cache_write_5m: f64,
    pub cache_write_1h: f64,
}

impl Rates {
    pub fn cost(&self, tokens: &Tokens) -> Cost {
        let part = |count: u64, rate: f64| Usd::from_dollars(count as f64 * rate / 1e6);
        Cost {
            input: part(tokens.input, self.input),
            output: part(tokens.output, self.output),
            cache_read: part(tokens.cache_read, self.cache_read),
            cache_write: part(tokens.cache_write_5m, self.cache_write_5m)
                + part(tokens.cache_write_1h, self.cache_write_1h),
        }
    }

    fn times(self, factor: f64) -> Self {
        Self {
            input: self.input * factor,
            output: self.output * factor,
            cache_read: self.cache_read * factor,
            cache_write_5m: self.cache_write_5m * factor,
            cache_write_1h: self.cache_write_1h * factor,
        }
    }
}

/// The speed of service that a request paid for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Tier {
    Flex,
    Fast,
    Ultrafast,
    // A tier that only a later version knows reads as this one.
    #[default]
    #[serde(other)]
    Standard,
}

impl Tier {
    pub fn named(name: &str) -> Self {
        match name {
            "flex" => Self::Flex,
            "fast" | "priority" => Self::Fast,
            "ultrafast" => Self::Ultrafast,
            _ => Self::Standard,
        }
    }
}

/// What a request used that changes its price.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Extras {
    pub tier: Tier,
    /// Inference was confined to the United States.
    pub us_only: bool,
    pub web_searches: u64,
}

/// One model's line in the price table.
#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub(super) struct ListPrice {
    pub rates: Rates,
    /// Above each size of context, smallest first, the whole request takes other rates.
    long: Vec<(u64, Rates)>,
    flex: Option<f64>,
    fast: Option<f64>,
    ultrafast: Option<f64>,
    us_only: Option<f64>,
}

/// A list price, with the user's changes.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Tariff {
    list: Option<&'static ListPrice>,
    /// The user's own rates, which hold at any size of context.
    own_rates: Option<Rates>,
    /// The tier that the model's id names, as in `gpt-5.5-fast`.
    tier: Option<Tier>,
    pub(super) discount: f64,
}

impl Tariff {
    pub(super) fn of(list: &'static ListPrice) -> Self {
        Self {
            list: Some(list),
            ..Self::default()
        }
    }

    /// The tariff of the model's variant for `tier`, if it has one.
    pub(super) fn at_tier(self, tier: Tier) -> Option<Self> {
        self.tier_factor(tier).map(|_| Self {
            tier: Some(tier),
            ..self
        })
    }

    /// The tariff with the user's rates, which already allow for a tier that the id names.
    pub(super) fn with_rates(self, rates: Rates) -> Self {
        Self {
            own_rates: Some(rates),
            tier: self.tier.and(Some(Tier::Standard)),
            ..self
        }
    }

    pub fn rates_for(&self, context: u64, extras: Extras) -> Rates {
        let listed = self.list.map(|list| {
            let long = list.long.iter().rfind(|(above, _)| context > *above);
            long.map_or(list.rates, |(_, rates)| *rates)
        });
        let tier = self.tier_factor(self.tier.unwrap_or(extras.tier));
        let region = self.list.and_then(|list| list.us_only);
        let premium = tier.unwrap_or(1.0) * region.filter(|_| extras.us_only).unwrap_or(1.0);
        let rates = self.own_rates.or(listed).unwrap_or_default();
        rates.times(premium * (1.0 - self.discount))
    }

    /// The rates for a context of this size, and what `tokens` and the fees then come to.
    pub fn charge(&self, tokens: &Tokens, context: u64, extras: Extras) -> (Rates, Cost) {
        let rates = self.rates_for(context, extras);
        let fees = extras.web_searches as f64 * USD_PER_WEB_SEARCH * (1.0 - self.discount);
        let mut cost = rates.cost(tokens);
        cost.input += Usd::from_dollars(fees);
        (rates, cost)
    }

    fn tier_factor(&self, tier: Tier) -> Option<f64> {
        match tier {
            Tier::Standard => None,
            Tier::Flex => self.list?.flex,
            Tier::Fast => self.list?.fast,
            Tier::Ultrafast => self.list?.ultrafast,
        }
    }
}
