//! The checks that stand between a proposed action and taking it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::error::{Error, Result};

const RECONSTRUCTION_MARGIN: f64 = 0.05;
const NARROWEST_WINDOW: f64 = 0.02;
const Z_95: f64 = 1.96;
const CONFORMAL_ALPHA: f64 = 0.10;
const MIN_SUPPORT: f64 = 0.60;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CheckKind {
    Support,
    KnifeEdge,
    UnusualCase,
    NeighbourAgreement,
    StarHeight,
    Progress,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Check {
    pub check: CheckKind,
    pub passed: bool,
    /// It is reported, but its failure stops nothing.
    pub advisory: bool,
    /// What was measured, and what it was compared with.
    pub values: BTreeMap<&'static str, f64>,
    /// One line, in plain words.
    pub reason: String,
}

/// Items that are each for or against a proposal, and the pairs of them that are related.
#[derive(Debug, Clone, Default)]
pub struct Graph {
    pub labels: Vec<bool>,
    pub links: Vec<(usize, usize)>,
}

impl Check {
    /// Does enough of the evidence favour the proposal? No other check knows which way it points.
    pub fn support(share: Option<f64>) -> Result<Self> {
        let Some(share) = share else {
            return Ok(Self::without_data(
                CheckKind::Support,
                "the evidence is firm",
            ));
        };
        require((0.0..=1.0).contains(&share), "support", share)?;
        Ok(Self::measured(
            CheckKind::Support,
            share >= MIN_SUPPORT,
            &[("support", share), ("min_support", MIN_SUPPORT)],
            [
                "enough of the evidence is firm",
                "too little of the evidence is firm",
            ],
        ))
    }

    /// Is a rate seen over `observations` clear of its tipping point, on either side?
    pub fn knife_edge_of_rate(rate: f64, threshold: f64, observations: usize) -> Result<Self> {
        require((0.0..=1.0).contains(&rate), "a rate", rate)?;
        require((0.0..=1.0).contains(&threshold), "a threshold", threshold)?;
        require(observations > 0, "a number of observations", 0.0)?;
        let variance = threshold * (1.0 - threshold) / observations as f64;
        Self::knife_edge(rate, threshold, Z_95 * variance.sqrt())
    }

    /// Checks whether a measure that could be out by `uncertainty` is too near its threshold.
    pub fn knife_edge(measure: f64, threshold: f64, uncertainty: f64) -> Result<Self> {
        for value in [measure, threshold, uncertainty] {
            require(value.is_finite() && value >= 0.0, "a measure", value)?;
        }
        let window = uncertainty.max(NARROWEST_WINDOW);
        Ok(Self::measured(
            CheckKind::KnifeEdge,
            (measure - threshold).abs() > window,
            &[
                ("p_hat", measure),
                ("p_threshold", threshold),
                ("window", window),
            ],
            [
                "it is clear of the tipping point",
                "it is too close to call",
            ],
        ))
    }

    /// Have cases as strange as this been seen before? A conformal p-value.
    pub fn unusual_case(strangeness: f64, past: &[f64]) -> Result<Self> {
        for &score in past.iter().chain([&strangeness]) {
            require(score.is_finite(), "a score", score)?;
        }
        if past.is_empty() {
            return Ok(Self::without_data(
                CheckKind::UnusualCase,
                "the case is unusual",
            ));
        }
        let as_strange = past.iter().filter(|&&score| score >= strangeness).count();
        let p_value = (1 + as_strange) as f64 / (1 + past.len()) as f64;
        Ok(Self::measured(
            CheckKind::UnusualCase,
            p_value > CONFORMAL_ALPHA,
            &[
                ("strangeness", strangeness),
                ("past_cases", past.len() as f64),
                ("p_value", p_value),
                ("alpha", CONFORMAL_ALPHA),
            ],
            [
                "evidence like this has been seen before",
                "the evidence is unlike what was seen before",
            ],
        ))
    }

    /// Do related items agree enough for signal to outlast noise? The Kesten-Stigum bound.
    pub fn neighbour_agreement(graph: &Graph) -> Result<Self> {
        if graph.labels.is_empty() && graph.links.is_empty() {
            return Ok(Self::without_data(
                CheckKind::NeighbourAgreement,
                "related sessions agree",
            ));
        }
        let mut agreeing = 0.0;
        for &(a, b) in &graph.links {
            require(
                a.max(b) < graph.labels.len(),
                "an item's number",
                a.max(b) as f64,
            )?;
            agreeing += f64::from(graph.labels[a] == graph.labels[b]);
        }
        let items = graph.labels.len() as f64;
        let links = graph.links.len() as f64;
        let degree = 2.0 * links / items;
        let lambda = (2.0 * agreeing - links) / links.max(1.0);
        let signal = degree * lambda * lambda;
        Ok(Self::measured(
            CheckKind::NeighbourAgreement,
            signal > 1.0 + RECONSTRUCTION_MARGIN,
            &[
                ("degree", degree),
                ("density", degree / (items - 1.0).max(1.0)),
                ("lambda_hat", lambda),
                ("signal", signal),
                ("min_signal", 1.0 + RECONSTRUCTION_MARGIN),
            ],
            [
                "related sessions agree",
                "related sessions are too few, or disagree",
            ],
        ))
    }

    pub(super) fn star_height(height: usize, limit: usize) -> Self {
        Self::measured(
            CheckKind::StarHeight,
            height <= limit,
            &[
                ("star_height", height as f64),
                ("max_star_height", limit as f64),
            ],
            [
                "the policy is simple enough",
                "the policy nests `*` too deeply",
            ],
        )
    }

    pub(super) fn progress(makes_progress: bool, mean_payoff: f64) -> Self {
        Self::measured(
            CheckKind::Progress,
            makes_progress,
            &[("mean_payoff", mean_payoff)],
            [
                "the policy can make progress",
                "the policy cannot make progress",
            ],
        )
    }

    #[must_use]
    pub fn advisory_if(self, advisory: bool) -> Self {
        Self { advisory, ..self }
    }

    /// Words a failure in the caller's own terms.
    #[must_use]
    pub fn failing_because(self, reason: impl FnOnce() -> String) -> Self {
        let reason = if self.passed { self.reason } else { reason() };
        Self { reason, ..self }
    }

    pub fn stops_action(&self) -> bool {
        !self.passed && !self.advisory
    }

    fn without_data(check: CheckKind, claim: &str) -> Self {
        let reason = format!("whether {claim} was not checked, for lack of data");
        Self::measured(check, true, &[], [&reason, ""])
    }

    fn measured(
        check: CheckKind,
        passed: bool,
        values: &[(&'static str, f64)],
        [pass, fail]: [&str; 2],
    ) -> Self {
        Self {
            check,
            passed,
            advisory: false,
            values: values.iter().copied().collect(),
            reason: if passed { pass } else { fail }.to_owned(),
        }
    }
}

fn require(valid: bool, what: &str, value: f64) -> Result<()> {
    if valid {
        return Ok(());
    }
    Err(
        Error::new("evidence.invalid", format!("{value} cannot be {what}"))
            .with_hint("a ledger row may be damaged; `git decide doctor` checks them"),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Five items and ten links, so of degree 4.
    fn agreement(agreeing: usize) -> Check {
        let mut links = vec![(0, 1); agreeing];
        links.resize(10, (0, 4));
        let labels = vec![true, true, true, true, false];
        Check::neighbour_agreement(&Graph { labels, links }).unwrap()
    }

    #[test]
    fn neighbours_must_agree_enough_for_their_number() {
        for (agreeing, signal, passed) in [(8, 1.44, true), (7, 0.64, false)] {
            let check = agreement(agreeing);
            assert!((check.values["signal"] - signal).abs() < 1e-12);
            assert_eq!((check.values["density"], check.passed), (1.0, passed));
        }
        let unlinked = Graph {
            labels: vec![true; 9],
            links: Vec::new(),
        };
        assert!(!Check::neighbour_agreement(&unlinked).unwrap().passed);
    }

    #[test]
    fn either_side_of_the_window_passes() {
        let check = |rate, n| Check::knife_edge_of_rate(rate, 0.5, n).unwrap();
        assert!((check(0.55, 100).values["window"] - 0.098).abs() < 1e-12);
        assert_eq!(
            [0.55, 0.65, 0.35].map(|rate| check(rate, 100).passed),
            [false, true, true]
        );
        assert_eq!(check(0.51, 1_000_000).values["window"], 0.02);
    }

    #[test]
    fn a_case_is_not_unusual_until_nine_were_seen() {
        let passes = |score, past: &[f64]| Check::unusual_case(score, past).unwrap().passed;
        assert!(passes(5.0, &[1.0; 8]));
        assert!(!passes(5.0, &[1.0; 9]));
        assert!(passes(1.0, &[1.0; 99]));
    }

    #[test]
    fn support_passes_from_six_tenths() {
        assert!(Check::support(Some(0.6)).unwrap().passed);
        assert!(Check::support(Some(0.59)).unwrap().stops_action());
    }

    #[test]
    fn passing_for_lack_of_data_says_so() {
        let graph = Graph::default();
        for (check, subject) in [
            (Check::support(None), "firm"),
            (Check::unusual_case(1.0, &[]), "unusual"),
            (Check::neighbour_agreement(&graph), "agree"),
        ] {
            let check = check.unwrap();
            assert!(check.reason.contains(subject));
            assert!(check.passed && check.reason.contains("lack of data"));
        }
    }

    #[test]
    fn impossible_numbers_are_errors() {
        let stray = Graph {
            labels: vec![true],
            links: vec![(0, 1)],
        };
        for check in [
            Check::support(Some(1.1)),
            Check::support(Some(f64::NAN)),
            Check::knife_edge_of_rate(0.5, 0.5, 0),
            Check::knife_edge(f64::INFINITY, 1.0, 0.0),
            Check::unusual_case(0.0, &[f64::NAN]),
            Check::neighbour_agreement(&stray),
        ] {
            assert_eq!(check.unwrap_err().code(), "evidence.invalid");
        }
    }
}
