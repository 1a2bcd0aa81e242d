//! The `[vendors]` table. A repository may set none of it: these keys say where a key is sent.

use std::collections::BTreeMap;
use std::num::NonZeroU16;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::http::Secret;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct VendorsConfig {
    /// The most requests in flight at once. Default: 8; 16 for `jev`, 2 for `openai-compatible`.
    pub concurrency: Option<NonZeroU16>,
    /// How long one request may take. Default: 30; 120 for `anthropic` and `openai-compatible`.
    pub timeout_seconds: Option<NonZeroU16>,
    /// How often a request that may yet succeed is sent again. Default: 2; 0 for `d1`.
    pub retries: Option<u8>,
    /// TypeSafe's System One, directly or through OpenRouter.
    pub jev: VendorConfig,
    /// A d1 server.
    pub d1: VendorConfig,
    /// OpenAI's Decisions route.
    pub openai: VendorConfig,
    /// Any chat server that returns logprobs, such as llama.cpp, Ollama or vLLM.
    #[serde(alias = "openai-compatible")]
    pub openai_compatible: VendorConfig,
    /// Anthropic's Messages route.
    pub anthropic: VendorConfig,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table of settings")]
pub struct VendorConfig {
    /// Where the vendor is. Default: its usual variable, then its public host if it has one.
    pub base_url: Option<String>,
    /// The model to ask for.
    pub model: Option<String>,
    /// Default: the vendor's usual variable, if it has one.
    pub api_key: Option<Secret>,
    /// US dollars for a million input tokens, to say what a run spent.
    pub input_price: Option<f64>,
    /// US dollars for a million output tokens.
    pub output_price: Option<f64>,
    /// Fields to add to each request's body. An empty string removes one.
    pub extra_body: BTreeMap<String, serde_json::Value>,
}
