//! From one distribution and a policy to an outcome.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::policy::{OodMode, Risk};
use super::{Calibration, Distribution, FALSE, Kind, Policy, TRUE};

/// Lets 0.6 - 0.4 reach 0.2, as anyone who writes those figures means it to.
const ROUNDING: f64 = 1e-12;

/// Best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Accept,
    Verified,
    Verify,
    Abstain,
    NoValidCandidate,
}

impl Outcome {
    pub fn is_actionable(self) -> bool {
        self <= Self::Verified
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
pub struct Measures {
    /// What the policy's thresholds are compared with.
    pub calibrated_confidence: f64,
    pub calibration_version: u32,
    pub top_probability: f64,
    /// The largest probability less the second largest.
    pub margin: f64,
    /// In bits.
    pub entropy: f64,
    /// From 0 to 1: how far the question seems to lie outside what the scorer knows.
    pub ood_score: f64,
}

/// The key that is answered, and whose probability is the confidence. It need not be the likeliest.
pub(super) fn winner<'a>(distribution: &'a Distribution, kind: Kind, policy: &Policy) -> &'a str {
    match (kind, policy.boolean_threshold) {
        (Kind::Boolean, Some(threshold)) if distribution.probability(TRUE) >= threshold => TRUE,
        (Kind::Boolean, Some(_)) => FALSE,
        (Kind::Score, _) => distribution.level_at_mean(),
        _ => distribution.top().0,
    }
}

pub(super) fn measure(
    distribution: &Distribution,
    coverage: Option<f64>,
    kind: Kind,
    policy: &Policy,
    calibration: &Calibration,
) -> Measures {
    let winner = winner(distribution, kind, policy);
    Measures {
        calibrated_confidence: distribution.calibrated(winner, calibration.temperature(kind)),
        calibration_version: calibration.version,
        top_probability: distribution.top().1,
        margin: distribution.margin(),
        entropy: distribution.entropy(),
        ood_score: match (policy.ood_mode, coverage) {
            (OodMode::LexicalBand, Some(coverage)) => 1.0 - coverage,
            _ => distribution.relative_entropy(),
        },
    }
}

pub(super) fn reaches(measure: f64, threshold: f64) -> bool {
    measure + ROUNDING >= threshold
}

/// The gates that hold the answer back, by the name of their policy field.
pub(super) fn tripped(measures: &Measures, policy: &Policy) -> Vec<&'static str> {
    let entropy = (policy.entropy_ceiling).is_some_and(|ceiling| measures.entropy >= ceiling);
    let margin = (policy.min_margin).is_some_and(|least| !reaches(measures.margin, least));
    let ood = (policy.ood_ceiling).is_some_and(|ceiling| measures.ood_score > ceiling);
    [
        ("entropy_ceiling", entropy),
        ("min_margin", margin),
        ("ood_ceiling", ood),
    ]
    .into_iter()
    .filter_map(|(gate, trips)| trips.then_some(gate))
    .collect()
}

pub(super) fn outcome(measures: &Measures, policy: &Policy) -> Outcome {
    let confidence = measures.calibrated_confidence;
    if !reaches(confidence, policy.abstain_below) {
        Outcome::Abstain
    } else if reaches(confidence, policy.min_confidence)
        && policy.risk < Risk::High
        && tripped(measures, policy).is_empty()
    {
        Outcome::Accept
    } else {
        Outcome::Verify
    }
}
