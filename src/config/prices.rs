//! The `[prices]` table.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::{Error, Result};
use crate::usage::{Prices, Rates};

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PricesConfig {
    /// The share taken off every price: 0.15 is 15% off.
    pub discount: Option<f64>,
    /// Ids to price as another model, such as a gateway's name or an inference profile's ARN.
    pub aliases: BTreeMap<String, String>,
    /// Your own prices by model id, in US dollars for a million tokens.
    pub models: BTreeMap<String, ModelPrice>,
}

/// What is left out keeps its built-in price. A new model needs `input` and `output`.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ModelPrice {
    /// Input that is not cached.
    pub input: Option<f64>,
    /// Output, reasoning included.
    pub output: Option<f64>,
    /// Input read from the cache. Default for a new model: `input`.
    pub cache_read: Option<f64>,
    /// Input written to the cache for five minutes. Default for a new model: `input`.
    pub cache_write_5m: Option<f64>,
    /// Input written to the cache for an hour. Default for a new model: `cache_write_5m`.
    pub cache_write_1h: Option<f64>,
}

impl PricesConfig {
    /// The built-in table with these changes laid over it.
    pub fn table(&self) -> Result<Prices> {
        let mut prices = Prices::builtin();
        for (model, price) in &self.models {
            let place = format!("prices.models.\"{model}\"");
            let rates = rates(price, prices.rates(model)).map_err(|error| error.at(place))?;
            prices.set_rates(model, rates);
        }
        for (alias, model) in &self.aliases {
            if !prices.set_alias(alias, model) {
                return Err(
                    Error::new("config.invalid", format!("`{model}` has no price"))
                        .at(format_args!("prices.aliases.\"{alias}\""))
                        .with_hint(
                            "name a model that has one, or give it one under [prices.models]",
                        ),
                );
            }
        }
        if let Some(discount) = self.discount {
            if !(0.0..1.0).contains(&discount) {
                return Err(Error::new(
                    "config.invalid",
                    format!("{discount} is not a share below 1"),
                )
                .at("prices.discount")
                .with_hint("write 0.15 for 15% off"));
            }
            prices.set_discount(discount);
        }
        Ok(prices)
    }
}

/// What `price` leaves out comes from `known`, or for cache rates from the input rate.
fn rates(price: &ModelPrice, known: Option<Rates>) -> Result<Rates> {
    let invalid = |cause: &str| {
        Error::new("config.invalid", cause)
            .with_hint("give `input` and `output` in US dollars for a million tokens")
    };
    let rate = |given: Option<f64>, fallback: Option<f64>| match given.or(fallback) {
        Some(rate) if rate.is_finite() && rate >= 0.0 => Ok(rate),
        Some(_) => Err(invalid("a price must be a number, zero or more")),
        None => Err(invalid(
            "the built-in table lacks this model, so it needs both prices",
        )),
    };
    let input = rate(price.input, known.map(|it| it.input))?;
    let or_input = |pick: fn(Rates) -> f64| Some(known.map_or(input, pick));
    let cache_write_5m = rate(price.cache_write_5m, or_input(|it| it.cache_write_5m))?;
    let hour = known.map_or(cache_write_5m, |it| it.cache_write_1h);
    Ok(Rates {
        input,
        output: rate(price.output, known.map(|it| it.output))?,
        cache_read: rate(price.cache_read, or_input(|it| it.cache_read))?,
        cache_write_5m,
        cache_write_1h: rate(price.cache_write_1h, Some(hour))?,
    })
}
