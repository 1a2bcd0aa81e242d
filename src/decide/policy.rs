//! How sure an answer must be before it may be acted on.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Candidate, Kind};
use crate::error::{Error, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    /// The least confidence that is accepted.
    pub min_confidence: f64,
    /// Must lie between the other two thresholds. It separates no outcomes.
    pub verify_below: f64,
    /// Below this confidence the outcome is `abstain`.
    pub abstain_below: f64,
    pub risk: Risk,
    /// An answer with this much entropy, in bits, is not accepted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entropy_ceiling: Option<f64>,
    /// An answer that leads by less is not accepted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_margin: Option<f64>,
    /// An answer with a higher out-of-distribution score is not accepted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ood_ceiling: Option<f64>,
    pub ood_mode: OodMode,
    /// A boolean answer is true from this probability on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub boolean_threshold: Option<f64>,
    /// A way out that is added to every choice. If it wins, the outcome is `abstain`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub abstain_candidate: Option<Candidate>,
}

/// At `high` and `critical`, only a verifier's agreement makes an answer actionable.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Risk {
    Low,
    Medium,
    High,
    Critical,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum OodMode {
    AnswerEntropy,
    LexicalBand,
}

/// Temperatures that the caller has fitted, by kind of question. Above 1 lowers confidence.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Calibration {
    /// Reported with each answer; 0 means uncalibrated.
    pub version: u32,
    pub choice: f64,
    pub boolean: f64,
    pub score: f64,
}

/// What replaces the request's policy or calibration for one vendor.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RungRules {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy: Option<Policy>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calibration: Option<Calibration>,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            min_confidence: 0.80,
            verify_below: 0.65,
            abstain_below: 0.50,
            risk: Risk::Low,
            entropy_ceiling: None,
            min_margin: None,
            ood_ceiling: None,
            ood_mode: OodMode::AnswerEntropy,
            boolean_threshold: None,
            abstain_candidate: None,
        }
    }
}

impl Policy {
    pub(super) fn validate(&self) -> Result<()> {
        let thresholds = [
            0.0,
            self.abstain_below,
            self.verify_below,
            self.min_confidence,
            1.0,
        ];
        let is_share = |share: f64| (0.0..=1.0).contains(&share);
        require(
            thresholds.is_sorted(),
            "0 <= abstain_below <= verify_below <= min_confidence <= 1",
        )?;
        require(
            self.entropy_ceiling.is_none_or(is_positive),
            "entropy_ceiling > 0",
        )?;
        require(self.min_margin.is_none_or(is_share), "0 <= min_margin <= 1")?;
        require(
            self.ood_ceiling.is_none_or(is_share),
            "0 <= ood_ceiling <= 1",
        )?;
        require(
            self.boolean_threshold
                .is_none_or(|threshold| threshold > 0.0 && threshold < 1.0),
            "0 < boolean_threshold < 1",
        )?;
        let is_unnamed = |way_out: &Candidate| {
            matches!(way_out.id.trim(), "" | "none") || way_out.description.trim().is_empty()
        };
        if self.abstain_candidate.as_ref().is_some_and(is_unnamed) {
            let cause = "the abstain candidate needs an id and a description";
            return Err(Error::new("ir.empty_field", cause)
                .with_hint("give it both; the id `none` is reserved"));
        }
        Ok(())
    }
}

impl Default for Calibration {
    fn default() -> Self {
        Self {
            version: 0,
            choice: 1.0,
            boolean: 1.0,
            score: 1.0,
        }
    }
}

impl Calibration {
    pub(super) fn temperature(&self, kind: Kind) -> f64 {
        match kind {
            Kind::Choice => self.choice,
            Kind::Boolean => self.boolean,
            Kind::Score => self.score,
        }
    }

    pub(super) fn validate(&self) -> Result<()> {
        let temperatures = [self.choice, self.boolean, self.score];
        require(
            temperatures.into_iter().all(is_positive),
            "each temperature > 0",
        )
    }
}

fn is_positive(number: f64) -> bool {
    number.is_finite() && number > 0.0
}

fn require(holds: bool, rule: &str) -> Result<()> {
    if holds {
        return Ok(());
    }
    Err(Error::new(
        "ir.invalid_policy",
        format!("the policy breaks the rule {rule}"),
    )
    .with_hint("the defaults are abstain_below 0.5, verify_below 0.65 and min_confidence 0.8"))
}
