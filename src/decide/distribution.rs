//! Full distributions over a question's answers, and what can be measured on them.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

const SUM_TOLERANCE: f64 = 1e-6;
const ASK_ANOTHER: &str = "run again, or name another vendor or model";

/// Probabilities by key, as someone reported or stored them. They need not add up to exactly 1.
pub type Probabilities = IndexMap<String, f64>;

/// One scorer's figures for one question.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scoring {
    pub probabilities: Probabilities,
    /// The model that replied.
    pub model: String,
    /// How much of its input (word overlap) or output (logprobs) the scorer could account for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub coverage: Option<f64>,
}

/// Never empty; each probability lies in [0, 1], and they add up to 1.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Distribution(Probabilities);

impl Distribution {
    pub fn new(probabilities: Probabilities) -> Result<Self> {
        if probabilities.is_empty() {
            return Err(Error::new("ir.empty_field", "the distribution is empty"));
        }
        check(&probabilities, SUM_TOLERANCE)?;
        Ok(Self(probabilities))
    }

    /// Keeps only `keys`, in their order, and rescales. Also returns the keys that were dropped.
    pub fn over(keys: &[&str], reported: &Probabilities) -> Result<(Self, Vec<String>)> {
        check_range(reported)?;
        if !keys.iter().any(|key| reported.contains_key(*key)) {
            let cause = "the scorer named none of the possible answers";
            return Err(Error::new("engine.invalid_distribution", cause).with_hint(ASK_ANOTHER));
        }
        let mut kept: Probabilities = (keys.iter())
            .map(|key| {
                (
                    (*key).to_owned(),
                    reported.get(*key).copied().unwrap_or(0.0),
                )
            })
            .collect();
        let sum = kept.values().sum::<f64>();
        let even = 1.0 / kept.len() as f64;
        // Dividing by a sum that is 1 but for rounding would only spoil the digits.
        if (sum - 1.0).abs() > 1e-12 {
            for p in kept.values_mut() {
                *p = if sum > 0.0 { *p / sum } else { even };
            }
        }
        let dropped = reported.keys().filter(|key| !kept.contains_key(*key));
        let dropped = dropped.cloned().collect();
        Ok((Self::new(kept)?, dropped))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, f64)> {
        self.0.iter().map(|(key, p)| (key.as_str(), *p))
    }

    /// 0 for a key that is no answer.
    pub fn probability(&self, key: &str) -> f64 {
        self.0.get(key).copied().unwrap_or(0.0)
    }

    /// The likeliest key; of several, the first.
    pub fn top(&self) -> (&str, f64) {
        let likelier = |best: (_, f64), next: (_, f64)| if next.1 > best.1 { next } else { best };
        self.iter().reduce(likelier).unwrap_or_default()
    }

    pub fn margin(&self) -> f64 {
        let (winner, top) = self.top();
        let others = self.iter().filter(|(key, _)| *key != winner);
        others
            .map(|(_, p)| p)
            .reduce(f64::max)
            .map_or(1.0, |second| top - second)
    }

    /// In bits.
    pub fn entropy(&self) -> f64 {
        let possible = self.0.values().filter(|p| **p > 0.0);
        possible.fold(0.0, |sum, p| sum - p * p.log2())
    }

    /// Entropy as a share of the most that this many keys can have.
    pub fn relative_entropy(&self) -> f64 {
        match self.0.len() {
            0 | 1 => 0.0,
            keys => (self.entropy() / (keys as f64).log2()).min(1.0),
        }
    }

    /// The mean position, counting from 0.
    pub fn expected_index(&self) -> f64 {
        let weighted = self.0.values().enumerate();
        weighted.map(|(index, p)| index as f64 * p).sum()
    }

    /// The key at or below the mean position.
    pub fn level_at_mean(&self) -> &str {
        // A mean that is whole but for rounding must not fall a level.
        let reached = self
            .iter()
            .take((self.expected_index() + 1e-9) as usize + 1);
        reached.last().unwrap_or_default().0
    }

    /// The probability of `key` after temperature scaling.
    pub fn calibrated(&self, key: &str, temperature: f64) -> f64 {
        if temperature == 1.0 {
            return self.probability(key);
        }
        // Relative to the top, so that a low temperature cannot underflow every term.
        let top = self.top().1;
        let scaled = |p: f64| (p / top).powf(temperature.recip());
        scaled(self.probability(key)) / self.0.values().map(|p| scaled(*p)).sum::<f64>()
    }
}

/// Puts a vendor's probabilities in the order of `keys`, which they must match exactly.
///
/// Vendors round each figure, so the sum may drift, the more so with many keys.
pub fn check_reported(keys: &[&str], reported: &Probabilities) -> Result<Probabilities> {
    let ordered: Probabilities = (keys.iter())
        .filter_map(|key| Some(((*key).to_owned(), *reported.get(*key)?)))
        .collect();
    if ordered.len() != keys.len() || reported.len() != keys.len() {
        let cause = "its probabilities are not for exactly the options that were asked";
        return Err(Error::new("engine.invalid_distribution", cause).with_hint(ASK_ANOTHER));
    }
    check(&ordered, (0.02 + 0.005 * keys.len() as f64).min(0.25))?;
    Ok(ordered)
}

fn check(probabilities: &Probabilities, tolerance: f64) -> Result<()> {
    check_range(probabilities)?;
    let sum: f64 = probabilities.values().sum();
    if (sum - 1.0).abs() > tolerance {
        let cause = format!("the probabilities add up to {sum:.4}, not 1");
        return Err(Error::new("ir.distribution_not_normalized", cause).with_hint(ASK_ANOTHER));
    }
    Ok(())
}

fn check_range(probabilities: &Probabilities) -> Result<()> {
    match probabilities.values().find(|p| !(0.0..=1.0).contains(*p)) {
        Some(p) => Err(Error::new(
            "ir.invalid_probability",
            format!("{p} is not a probability"),
        )
        .with_hint(ASK_ANOTHER)),
        None => Ok(()),
    }
}
