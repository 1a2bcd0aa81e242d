//! The three kinds of question.

use std::collections::{BTreeMap, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::digest::sha256_hex;
use crate::error::{Error, Result};
use crate::text;

/// The keys of a boolean question's distribution.
pub const TRUE: &str = "true";
pub const FALSE: &str = "false";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Question {
    /// 1 to 128 of `A-Z a-z 0-9 _ . -`, unique in the request.
    pub id: String,
    #[serde(rename = "type")]
    pub kind: Kind,
    pub text: String,
    /// For `choice`: one or more.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<Candidate>,
    /// For `score`: two or more, lowest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<Level>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Choice,
    Boolean,
    Score,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Candidate {
    pub id: String,
    #[serde(default)]
    pub description: String,
    /// The candidate is left out unless the state's facts hold each of these values.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub requires: BTreeMap<String, Value>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Level {
    pub label: String,
    #[serde(default)]
    pub description: String,
}

impl Candidate {
    pub fn new(id: impl Into<String>, description: impl Into<String>) -> Self {
        Self {
            id: id.into(),
            description: description.into(),
            requires: BTreeMap::new(),
        }
    }

    pub(super) fn is_allowed_by(&self, facts: &BTreeMap<String, Value>) -> bool {
        let mut required = self.requires.iter();
        required.all(|(name, value)| facts.get(name).is_some_and(|fact| is_same(fact, value)))
    }
}

impl Question {
    pub fn boolean(id: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            id: id.into(),
            kind: Kind::Boolean,
            text: text.into(),
            candidates: Vec::new(),
            levels: Vec::new(),
        }
    }

    pub fn choice(
        id: impl Into<String>,
        text: impl Into<String>,
        candidates: Vec<Candidate>,
    ) -> Self {
        Self {
            kind: Kind::Choice,
            candidates,
            ..Self::boolean(id, text)
        }
    }

    pub fn score(id: impl Into<String>, text: impl Into<String>, levels: Vec<Level>) -> Self {
        Self {
            kind: Kind::Score,
            levels,
            ..Self::boolean(id, text)
        }
    }

    /// Each possible answer's key and description, in order. A description may be empty.
    pub fn options(&self) -> Vec<(&str, &str)> {
        match self.kind {
            Kind::Boolean => vec![(TRUE, ""), (FALSE, "")],
            Kind::Choice => (self.candidates.iter())
                .map(|candidate| (&*candidate.id, &*candidate.description))
                .collect(),
            Kind::Score => (self.levels.iter())
                .map(|level| (&*level.label, &*level.description))
                .collect(),
        }
    }

    pub fn keys(&self) -> Vec<&str> {
        self.options().into_iter().map(|(key, _)| key).collect()
    }

    /// A hash of all that a vendor is shown. The id plays no part.
    pub fn fingerprint(&self) -> String {
        let shown = json!([self.kind, self.text, self.options()]);
        sha256_hex(shown.to_string(), 32)
    }

    pub(super) fn validate(&self) -> Result<()> {
        if self.text.trim().is_empty() {
            return Err(Error::new("ir.empty_field", "its text is empty")
                .with_hint("write the question in `text`"));
        }
        let has_stray_list = (self.kind != Kind::Choice && !self.candidates.is_empty())
            || (self.kind != Kind::Score && !self.levels.is_empty());
        if has_stray_list {
            return Err(
                Error::new("schema.invalid", "its list does not fit its type").with_hint(
                    "`choice` takes `candidates`, `score` takes `levels`, `boolean` neither",
                ),
            );
        }
        let keys = self.keys();
        if self.kind == Kind::Choice && keys.is_empty() {
            return Err(Error::new("ir.empty_candidates", "it has no candidates")
                .with_hint("give at least one"));
        }
        if self.kind == Kind::Score && keys.len() < 2 {
            return Err(
                Error::new("ir.too_few_levels", "it has fewer than two levels")
                    .with_hint("give at least two, lowest first"),
            );
        }
        if keys.iter().any(|key| key.trim().is_empty()) {
            return Err(
                Error::new("ir.empty_field", "one of its options has no name")
                    .with_hint("name every option"),
            );
        }
        let Some(repeated) = first_repeat(keys) else {
            return Ok(());
        };
        let cause = format!("`{}` is listed twice", text::shorten(repeated, 60));
        let error = match self.kind {
            Kind::Score => Error::new("ir.duplicate_level", cause),
            _ => Error::new("ir.duplicate_candidate", cause),
        };
        Err(error.with_hint("give each option a name of its own"))
    }
}

pub(super) fn first_repeat<'a>(names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let mut seen = HashSet::new();
    names.into_iter().find(|name| !seen.insert(*name))
}

/// Equality as JSON means it: 1 and 1.0 are one number.
fn is_same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => {
            a.as_f64() == b.as_f64()
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len()
                && a.iter()
                    .all(|(key, a)| b.get(key).is_some_and(|b| is_same(a, b)))
        }
        _ => a == b,
    }
}
