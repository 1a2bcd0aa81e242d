//! Vendor `jev`: TypeSafe's System One, which OpenRouter also serves.

use std::time::Duration;

use serde_json::{Map, Value, json};

use super::{Reported, Wire, described, no_answer, phrase, refused};
use crate::decide::{Kind, Question};
use crate::error::Result;

pub const WIRE: Wire = Wire {
    name: "jev",
    method: "native",
    settings: |config| &config.jev,
    url_variable: Some("JEV_URL"),
    base_variable: Some("TYPESAFE_BASE_URL"),
    default_base: Some("https://api.typesafe.ai"),
    path: "/v1/systemone",
    key_variable: Some("TYPESAFE_API_KEY"),
    model_variable: Some("TYPESAFE_DEFAULT_MODEL"),
    default_model: "jev-latest",
    headers: &[],
    input_price: Some(0.042),
    batch: 16,
    concurrency: 16,
    timeout_seconds: 30,
    retries: 2,
    max_wait: Duration::from_secs(5),
    may_pass: |refusal| refusal.is_transient(),
    payload: "answers",
    sendings: |_| 1,
    write,
    read: |_, question, reply| {
        read_answer(question, &reply["answers"][&question.id], Levels::ByIndex)
    },
};

/// How a server names a score's levels. Either is understood; this settles labels such as "2", "1"
/// and "0", which could be both.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Levels {
    ByIndex,
    ByLabel,
}

fn write(model: &str, state: &str, questions: &[&Question]) -> Result<Vec<Value>> {
    let entry = |question: &&Question| {
        let mut entry = json!({"type": type_name(question.kind), "instructions": question.text});
        let options = question.options().into_iter();
        match question.kind {
            Kind::Boolean => {}
            Kind::Choice => {
                entry["criteria"] = options.map(|(id, it)| (id, described(it))).collect()
            }
            Kind::Score => entry["criteria"] = options.map(phrase).collect(),
        }
        (question.id.clone(), entry)
    };
    let questions: Map<_, _> = questions.iter().map(entry).collect();
    Ok(vec![
        json!({"state": state, "model": model, "questions": questions}),
    ])
}

pub(super) fn type_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Boolean => "noul",
        Kind::Choice => "choice",
        Kind::Score => "score",
    }
}

/// Probabilities are matched by name: their order varies from one reply to the next.
pub(super) fn read_answer(question: &Question, answer: &Value, levels: Levels) -> Result<Reported> {
    if !answer.is_object() {
        return Err(no_answer("its reply leaves out a question"));
    }
    if answer["type"] == "refusal" {
        return Err(refused());
    }
    if question.kind == Kind::Boolean {
        return Reported::boolean(&answer["noul"]);
    }
    let figures = (answer["probabilities"].as_object())
        .ok_or_else(|| no_answer("its answer has no probabilities"))?;
    let keys = question.keys();
    let is_labelled =
        levels == Levels::ByLabel && keys.iter().all(|key| figures.contains_key(*key));
    let is_indexed = question.kind == Kind::Score
        && !is_labelled
        && (0..keys.len()).all(|index| figures.contains_key(&index.to_string()));
    Reported::of(figures.iter().map(|(name, figure)| {
        let level = name
            .parse()
            .ok()
            .filter(|_| is_indexed)
            .and_then(|at: usize| keys.get(at));
        (level.copied().unwrap_or(name), figure)
    }))
}
