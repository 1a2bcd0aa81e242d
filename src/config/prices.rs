//! The `[prices]` table.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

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
