//! List prices by model. `scripts/refresh_prices.py` writes the table.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::model_id::spellings;
use super::{Cost, Tokens, Usd};

const USD_PER_WEB_SEARCH: f64 = 0.01;

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    serde_json::from_str(include_str!("prices.json")).expect("a test reads the same table")
});

#[derive(Deserialize)]
struct Table {
    date: &'static str,
    models: BTreeMap<&'static str, Tariff>,
}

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

/// What a request used that changes its price.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Extras {
    /// Fast mode, or a priority tier.
    pub fast: bool,
    /// Inference was confined to the United States.
    pub us_only: bool,
    pub web_searches: u64,
}

/// All that one model charges.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Tariff {
    rates: Rates,
    /// Above this many tokens of context, the whole request takes these rates.
    long: Option<(u64, Rates)>,
    fast: Option<f64>,
    us_only: Option<f64>,
    #[serde(skip)]
    discount: f64,
}

impl Tariff {
    pub fn rates_for(&self, context: u64, extras: Extras) -> Rates {
        let long = self.long.filter(|&(threshold, _)| context > threshold);
        let factor = |factor: Option<f64>, used: bool| factor.filter(|_| used).unwrap_or(1.0);
        let premium = factor(self.fast, extras.fast) * factor(self.us_only, extras.us_only);
        let rates = long.map_or(self.rates, |(_, rates)| rates);
        rates.times(premium * (1.0 - self.discount))
    }

    /// What is charged by the use and not by the token.
    pub fn fees(&self, extras: Extras) -> Usd {
        Usd::from_dollars(extras.web_searches as f64 * USD_PER_WEB_SEARCH * (1.0 - self.discount))
    }
}

#[derive(Debug, Clone)]
pub struct Prices {
    version: String,
    /// The user's own prices and aliases, by lowercase id.
    own: BTreeMap<String, Tariff>,
    discount: f64,
}

impl Default for Prices {
    fn default() -> Self {
        Self::builtin()
    }
}

impl Prices {
    pub fn builtin() -> Self {
        Self {
            version: TABLE.date.to_owned(),
            own: BTreeMap::new(),
            discount: 0.0,
        }
    }

    /// Names the table by its date, with `+custom` if the user has changed it.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// A model's ordinary rates, or `None` if it is unpriced.
    pub fn rates(&self, model: &str) -> Option<Rates> {
        Some(self.tariff(model)?.rates_for(0, Extras::default()))
    }

    pub fn tariff(&self, model: &str) -> Option<Tariff> {
        let ids = spellings(model);
        let own = ids.iter().find_map(|id| self.own.get(id));
        let tariff = own.or_else(|| ids.iter().find_map(|id| TABLE.models.get(id.as_str())))?;
        Some(Tariff {
            discount: self.discount,
            ..*tariff
        })
    }

    /// The rates hold at any size of context.
    pub fn set_rates(&mut self, model: &str, rates: Rates) {
        let tariff = Tariff {
            rates,
            long: None,
            ..self.tariff(model).unwrap_or_default()
        };
        self.set(model, tariff);
    }

    /// Returns false if `model` is unpriced.
    pub fn set_alias(&mut self, alias: &str, model: &str) -> bool {
        self.tariff(model)
            .map(|tariff| self.set(alias, tariff))
            .is_some()
    }

    pub fn set_discount(&mut self, share: f64) {
        self.discount = share;
        self.mark_custom();
    }

    fn set(&mut self, model: &str, tariff: Tariff) {
        self.own.insert(model.trim().to_lowercase(), tariff);
        self.mark_custom();
    }

    fn mark_custom(&mut self) {
        self.version = format!("{}+custom", TABLE.date);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn input_rate(model: &str, context: u64, extras: Extras) -> Option<f64> {
        let rate = Prices::builtin()
            .tariff(model)?
            .rates_for(context, extras)
            .input;
        Some((rate * 1e6).round() / 1e6)
    }

    #[test]
    fn every_spelling_of_a_model_finds_its_price() {
        for (model, rate) in [
            ("claude-opus-4-6", 5.0),
            ("Claude-Opus-4.6[1m]", 5.0),
            ("claude-opus-4-5@20251101", 5.0),
            ("openrouter/anthropic/claude-sonnet-4.6", 3.0),
            ("claude-sonnet-4-20250514", 3.0),
            ("claude-opus-4-1-20250805", 15.0),
            ("global.anthropic.claude-opus-4-5-20251101-v1:0", 5.0),
            ("us.anthropic.claude-opus-4-5-20251101-v1:0", 5.5),
            ("bedrock/eu.anthropic.claude-opus-4-6-v1", 5.5),
            ("models/gemini-2.5-pro", 1.25),
            ("openai/gpt-5.2-codex", 1.75),
        ] {
            assert_eq!(
                input_rate(model, 0, Extras::default()),
                Some(rate),
                "{model}"
            );
        }
    }

    #[test]
    fn a_near_miss_is_unpriced() {
        let profile = "arn:aws:bedrock:us-east-1:1:application-inference-profile/abc";
        for model in [
            "claude-opus-4-99",
            "claude-opus",
            "gpt-5.2-codex-x",
            "",
            profile,
        ] {
            assert_eq!(Prices::builtin().rates(model), None, "{model}");
        }
    }

    #[test]
    fn premiums_apply_to_the_whole_request() {
        let plain = Extras::default();
        assert_eq!(input_rate("gemini-2.5-pro", 200_000, plain), Some(1.25));
        assert_eq!(input_rate("gemini-2.5-pro", 200_001, plain), Some(2.5));
        assert_eq!(input_rate("gpt-5.4", 272_001, plain), Some(5.0));
        let fast = Extras {
            fast: true,
            ..plain
        };
        assert_eq!(input_rate("claude-opus-4-6", 0, fast), Some(30.0));
        assert_eq!(input_rate("claude-opus-4-8", 0, fast), Some(10.0));
        assert_eq!(input_rate("gpt-5.4", 0, fast), Some(5.0));
        let us_only = Extras {
            us_only: true,
            ..plain
        };
        assert_eq!(input_rate("claude-opus-4-6", 0, us_only), Some(5.5));
    }
}
