//! The response to a request. These types are the JSON contract of `ask` and `serve`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::{Distribution, Kind, Measures, Outcome};
use crate::error::Error;

/// The answers to one request.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Response {
    /// The version of this format: 1.
    pub v: u32,
    /// The worst outcome of any question. Act only on `accept` and `verified`.
    pub outcome: Outcome,
    /// Those of the least confident question with that outcome.
    pub measures: Option<Measures>,
    /// One for each question, in order.
    pub answers: Vec<Decision>,
    /// The first warning of any answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<Problem>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<Trace>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Decision {
    pub id: String,
    #[serde(rename = "type")]
    pub kind: Kind,
    pub outcome: Outcome,
    /// Null when the abstain candidate won, no candidate was left, or no vendor answered.
    pub answer: Option<Reply>,
    /// Absent when no candidate was left or no vendor answered.
    #[serde(flatten)]
    pub basis: Option<Basis>,
    /// Why a rung or the verifier was not heard. The answer is then a lower rung's, or null.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<Problem>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Reply {
    Boolean(bool),
    /// A candidate's id or a level's label.
    Key(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Basis {
    /// Of the answer given.
    pub probability: f64,
    /// For a score: the mean level, counting from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<f64>,
    pub distribution: Distribution,
    pub measures: Measures,
    pub vendor: String,
    /// The model that replied.
    pub model: String,
    /// How the distribution was obtained. Figures from different methods do not compare.
    pub method: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Problem {
    /// Stable, such as `ir.invalid_id`.
    pub code: &'static str,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
}

impl From<&Error> for Problem {
    fn from(error: &Error) -> Self {
        Self {
            code: error.code(),
            message: error.to_string(),
            hint: error.hint().map(str::to_owned),
        }
    }
}

/// Facts about each step, with no prose and no times: the same scorings give the same bytes.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Trace {
    pub trace_version: u32,
    pub entries: Vec<Entry>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Entry {
    pub node: &'static str,
    pub detail: BTreeMap<&'static str, Value>,
}

impl Entry {
    pub(super) fn new(node: &'static str, question: &str) -> Self {
        let detail = BTreeMap::from([("question", question.into())]);
        Self { node, detail }
    }

    pub(super) fn with(self, fact: &'static str, value: impl Into<Value>) -> Self {
        self.with_any(fact, Some(value))
    }

    /// Features that are not in use leave no fact.
    pub(super) fn with_any(mut self, fact: &'static str, value: Option<impl Into<Value>>) -> Self {
        self.detail.extend(value.map(|value| (fact, value.into())));
        self
    }
}
