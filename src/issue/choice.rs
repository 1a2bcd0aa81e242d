//! A choice among an issue's options, and the ground for it.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::evidence::Evidence;
use super::read::{Document, Label, Reading, Recommendation};
use crate::config::IssuesConfig;
use crate::decide::{Deliberation, FALSE, Policy, Question, Request, Scoring, TRUE};
use crate::error::{Error, Result};

/// In one project's decided issues a stated recommendation was the recorded choice in 90% of 137.
/// This is about the lower end of that rate's 95% interval.
const RECOMMENDATION_CONFIDENCE: f64 = 0.85;

#[derive(Debug, Clone, PartialEq)]
pub struct Choice {
    /// Several for a winner of several parts.
    pub labels: Vec<Label>,
    pub ground: Ground,
}

/// What made the choice.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Ground {
    /// `--pick`.
    Caller,
    /// An answer at the terminal.
    Person,
    /// The issue's own text, at this line of the file as it was before the edits.
    Recommendation { line: usize },
    /// `--vendor`.
    Vendor {
        vendor: String,
        model: String,
        confidence: f64,
    },
    /// `--best`.
    Score,
}

impl fmt::Display for Ground {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Caller => f.write_str("picked by the caller"),
            Self::Person => f.write_str("picked at the terminal"),
            Self::Recommendation { .. } => f.write_str("per the stated recommendation"),
            Self::Vendor {
                vendor, confidence, ..
            } => write!(f, "chosen by {vendor} with confidence {confidence:.2}"),
            Self::Score => f.write_str("the top score"),
        }
    }
}

/// A choice, or why there is none.
pub type Verdict = Result<Choice, String>;

impl Choice {
    pub fn stated(recommendation: Recommendation, policy: &Policy) -> Verdict {
        match recommendation {
            Recommendation::Stated { .. } if !trusts_recommendations(policy) => Err(format!(
                "a stated recommendation has confidence {RECOMMENDATION_CONFIDENCE}, below \
                 `issues.min_confidence`"
            )),
            Recommendation::Stated { labels, line } => Ok(Self {
                labels,
                ground: Ground::Recommendation { line: line + 1 },
            }),
            Recommendation::Conflicting {
                lines: [one, other],
            } if one == other => Err(format!("line {} recommends more than one option", one + 1)),
            Recommendation::Conflicting {
                lines: [one, other],
            } => Err(format!(
                "lines {} and {} recommend different options",
                one + 1,
                other + 1
            )),
            Recommendation::None => Err("the issue recommends no option outright".to_owned()),
        }
    }
}

/// Two or more options, with the evidence for each.
pub struct Contest<'d, 'r> {
    pub document: &'d Document<'d>,
    pub reading: &'r Reading,
    pub evidence: Vec<Evidence>,
    /// The vendor whose scores have replaced the counted ones.
    pub scored_by: Option<String>,
}

pub fn policy(config: &IssuesConfig) -> Result<Policy> {
    let default = Policy::default();
    let min_confidence = config.min_confidence.unwrap_or(default.min_confidence);
    if !(default.abstain_below..=1.0).contains(&min_confidence) {
        let hint = format!("give a number from {} to 1", default.abstain_below);
        let error = Error::new(
            "config.invalid",
            format!("{min_confidence} is out of range"),
        );
        return Err(error.at("issues.min_confidence").with_hint(hint));
    }
    let verify_below = default.verify_below.min(min_confidence);
    Ok(Policy {
        min_confidence,
        verify_below,
        ..default
    })
}

/// A recommendation passes through the same gates as a vendor's answer.
fn trusts_recommendations(policy: &Policy) -> bool {
    let question = Question::boolean("stated", "Is the stated recommendation the right choice?");
    let request = Request {
        policy: policy.clone(),
        ..Request::new("", vec![question])
    };
    let odds = [
        (TRUE, RECOMMENDATION_CONFIDENCE),
        (FALSE, 1.0 - RECOMMENDATION_CONFIDENCE),
    ];
    let scoring = Scoring {
        probabilities: odds
            .into_iter()
            .map(|(key, p)| (key.to_owned(), p))
            .collect(),
        model: "recommendation".to_owned(),
        coverage: None,
    };
    let response = Deliberation::new(&request)
        .ok()
        .and_then(|mut deliberation| {
            deliberation.record(0, "issue", "rule", &scoring).ok()?;
            Some(deliberation.finish())
        });
    response.is_some_and(|response| response.outcome.is_actionable())
}
