//! Wire formats. Each file turns canonical questions into one vendor's JSON, and its replies back.

mod anthropic;
mod chat;
mod d1;
mod openai;
mod system_one;

use std::time::Duration;

use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::config::{VendorConfig, VendorsConfig};
use crate::decide::{FALSE, Probabilities, Question, TRUE};
use crate::error::{Error, Result};
use crate::http::{self, Secret};

pub(super) const ALL: [&Wire; 5] = [
    &system_one::WIRE,
    &d1::WIRE,
    &openai::WIRE,
    &chat::WIRE,
    &anthropic::WIRE,
];

/// All that sets one remote vendor apart.
pub struct Wire {
    pub name: &'static str,
    /// How it arrives at a distribution. Part of an answer's key.
    pub method: &'static str,
    pub settings: fn(&VendorsConfig) -> &VendorConfig,
    /// Holds the whole address, path and all.
    pub url_variable: Option<&'static str>,
    pub base_variable: Option<&'static str>,
    pub default_base: Option<&'static str>,
    pub path: &'static str,
    /// A vendor that has one needs a key.
    pub key_variable: Option<&'static str>,
    pub model_variable: Option<&'static str>,
    pub default_model: &'static str,
    pub headers: &'static [(&'static str, &'static str)],
    /// US dollars for a million input tokens, where output is free.
    pub input_price: Option<f64>,
    /// The most questions in one request.
    pub batch: usize,
    pub concurrency: usize,
    pub timeout_seconds: u16,
    pub retries: u8,
    pub max_wait: Duration,
    pub may_pass: fn(&Refusal) -> bool,
    /// The field of a reply that holds its answers.
    pub payload: &'static str,
    /// How many bodies a question takes. With more than one, `batch` is 1 and the figures are
    /// averaged.
    pub sendings: fn(&Question) -> u64,
    /// The bodies for one batch, given the model and the state.
    pub write: fn(&str, &str, &[&Question]) -> Result<Vec<Value>>,
    /// A question's figures in one reply, given its position in the batch or, if it takes several
    /// bodies, that of the body.
    pub read: fn(usize, &Question, &Value) -> Result<Reported>,
}

/// A reply that is not a success.
pub struct Refusal<'a> {
    pub status: u16,
    pub headers: &'a HeaderMap,
    pub body: &'a Value,
}

/// A vendor's figures for one question, not yet checked.
pub struct Reported {
    pub probabilities: Probabilities,
    pub coverage: Option<f64>,
}

impl Wire {
    pub fn concurrency(&self, config: &VendorsConfig) -> usize {
        config
            .concurrency
            .map_or(self.concurrency, |limit| limit.get().into())
    }

    pub fn key(&self, own: &VendorConfig) -> Option<Secret> {
        own.api_key
            .clone()
            .filter(|key| !key.expose().trim().is_empty())
            .or_else(|| Secret::from_env(self.key_variable?))
    }

    /// Whether a reply with a successful status holds an error in place of answers.
    pub fn is_error(&self, reply: &Value) -> bool {
        !reply["error"].is_null() && reply[self.payload].is_null()
    }

    /// The settings come first, then the vendor's usual variables, then its public host.
    pub fn url(&self, own: &VendorConfig) -> Option<String> {
        let whole = self
            .url_variable
            .filter(|_| own.base_url.is_none())
            .and_then(http::env);
        whole.or_else(|| {
            let base = (own.base_url.clone())
                .or_else(|| http::env(self.base_variable?))
                .or(self.default_base.map(str::to_owned))?;
            Some(format!(
                "{}{}",
                base.trim().trim_end_matches('/'),
                self.path
            ))
        })
    }
}

impl Refusal<'_> {
    fn is_transient(&self) -> bool {
        matches!(self.status, 408 | 429 | 500..600)
    }

    /// The rule of OpenAI's and Anthropic's own clients. `caps` are codes that no waiting lifts.
    fn is_transient_unless(&self, caps: &[&str]) -> bool {
        let error = &self.body["error"];
        let codes = [
            &error["code"],
            &error["type"],
            &error["details"]["error_code"],
        ];
        let is_capped = codes.iter().any(|code| caps.iter().any(|cap| *code == cap));
        match self
            .headers
            .get("x-should-retry")
            .map(|value| value.as_bytes())
        {
            _ if is_capped => false,
            Some(b"true") => true,
            Some(b"false") => false,
            _ => self.is_transient() || self.status == 409,
        }
    }
}

impl Reported {
    fn of<'a>(figures: impl IntoIterator<Item = (&'a str, &'a Value)>) -> Result<Self> {
        let mut probabilities = Probabilities::new();
        for (key, figure) in figures {
            if probabilities
                .insert(key.to_owned(), number(figure)?)
                .is_some()
            {
                return Err(no_answer("it gave two probabilities for one option"));
            }
        }
        Ok(Self {
            probabilities,
            coverage: None,
        })
    }

    fn boolean(p_true: &Value) -> Result<Self> {
        let p_true = number(p_true)?;
        let probabilities = [(TRUE.to_owned(), p_true), (FALSE.to_owned(), 1.0 - p_true)].into();
        Ok(Self {
            probabilities,
            coverage: None,
        })
    }
}

fn number(figure: &Value) -> Result<f64> {
    figure
        .as_f64()
        .ok_or_else(|| no_answer("a probability is missing or not a number"))
}

fn no_answer(cause: &str) -> Error {
    Error::new("vendor.no_answer", cause)
        .with_hint("that question stays open, and other answers are kept; run again to ask it anew")
}

fn refused() -> Error {
    Error::new("vendor.refused", "it refused to answer")
        .with_hint("other answers are kept; reword the question, or name another vendor")
}

/// Empty means that the name speaks for itself.
fn described(description: &str) -> Option<&str> {
    Some(description).filter(|description| !description.is_empty())
}

/// An option as one phrase, for a format that has no separate place for its description.
fn phrase((name, description): (&str, &str)) -> String {
    match described(description).filter(|description| *description != name) {
        Some(description) => format!("{name}: {description}"),
        None => name.to_owned(),
    }
}

/// `A` to `Z`, then `AA`, `AB` and so on.
fn letter(index: usize) -> String {
    let last = char::from(b'A' + (index % 26) as u8);
    match index / 26 {
        0 => last.to_string(),
        above => format!("{}{last}", letter(above - 1)),
    }
}

/// A question and its options, lettered in the given order, as a chat model reads them.
fn lettered(question: &Question, order: impl IntoIterator<Item = usize>) -> String {
    let options = match question.kind {
        crate::decide::Kind::Boolean => vec![("yes", ""), ("no", "")],
        _ => question.options(),
    };
    let lines = (order.into_iter().enumerate())
        .map(|(place, option)| format!("\n{}. {}", letter(place), phrase(options[option])));
    std::iter::once(question.text.clone())
        .chain(lines)
        .collect()
}
