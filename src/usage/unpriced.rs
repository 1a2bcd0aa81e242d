//! Describes the use of a model that has no price, and how to give it one.

use std::fmt;

use super::{Prices, Tokens};
use crate::text::count;

/// Reads as `gpt-9-sol (1.2M tokens)`.
#[derive(Debug, Clone, PartialEq)]
pub struct Unpriced {
    pub model: String,
    pub tokens: u64,
    /// The model whose rates give its estimate.
    pub sibling: Option<&'static str>,
}

impl Unpriced {
    pub fn of(model: &str, tokens: Tokens, prices: &Prices) -> Self {
        Self {
            model: model.to_owned(),
            tokens: tokens.total(),
            sibling: prices.sibling(model).map(|(sibling, _)| sibling),
        }
    }

    pub fn size(&self) -> String {
        match self.tokens {
            tokens @ ..1000 => count(tokens, "token"),
            tokens @ ..999_500 => format!("{:.0}k tokens", tokens as f64 / 1e3),
            tokens => format!("{:.1}M tokens", tokens as f64 / 1e6),
        }
    }

    /// The setting that would price it, as a code span.
    pub fn alias(&self) -> String {
        let target = self.sibling.unwrap_or("MODEL");
        format!("`prices.aliases.{:?} = {target:?}`", self.model)
    }
}

impl fmt::Display for Unpriced {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.tokens {
            // An analyze stage's files have no tokens by model.
            0 => write!(f, "{}", self.model),
            _ => write!(f, "{} ({})", self.model, self.size()),
        }
    }
}
