//! Vendor `openai`: the Decisions route, which returns distributions of its own.

use std::time::Duration;

use serde_json::{Value, json};

use super::{Reported, Wire, described, no_answer, refused};
use crate::decide::{Kind, Question};
use crate::error::Result;

pub const WIRE: Wire = Wire {
    name: "openai",
    method: "native",
    settings: |config| &config.openai,
    url_variable: None,
    base_variable: Some("OPENAI_BASE_URL"),
    default_base: Some("https://api.openai.com/v1"),
    path: "/decisions",
    key_variable: Some("OPENAI_API_KEY"),
    model_variable: None,
    default_model: "gpt-6-luna",
    headers: &[],
    input_price: Some(0.10),
    batch: 400,
    concurrency: 8,
    timeout_seconds: 30,
    retries: 2,
    max_wait: Duration::from_secs(8),
    may_pass: |refusal| refusal.is_transient_unless(&["insufficient_quota"]),
    payload: "answers",
    sendings: |_| 1,
    write,
    read,
};

fn write(model: &str, state: &str, questions: &[&Question]) -> Result<Vec<Value>> {
    let entry = |question: &&Question| {
        let options = |field: &str| -> Value {
            let option = |(name, description)| match described(description) {
                Some(description) => json!({field: name, "description": description}),
                None => json!({field: name}),
            };
            question.options().into_iter().map(option).collect()
        };
        let mut entry = match question.kind {
            Kind::Boolean => json!({"type": "predicate"}),
            Kind::Choice => json!({"type": "choice", "choices": options("value")}),
            Kind::Score => json!({"type": "score", "levels": options("label")}),
        };
        entry["name"] = json!(question.id);
        entry["instructions"] = json!(question.text);
        entry
    };
    let questions: Value = questions.iter().map(entry).collect();
    Ok(vec![
        json!({"model": model, "input": state, "questions": questions}),
    ])
}

fn read(_position: usize, question: &Question, reply: &Value) -> Result<Reported> {
    let mut answers = reply["answers"].as_array().into_iter().flatten();
    let answer = (answers.find(|answer| answer["name"] == question.id))
        .ok_or_else(|| no_answer("its reply leaves out a question"))?;
    let name = match question.kind {
        _ if answer["type"] == "refusal" => return Err(refused()),
        Kind::Boolean => return Reported::boolean(&answer["probability"]),
        Kind::Choice => "value",
        Kind::Score => "label",
    };
    let figures = answer["probabilities"].as_array().into_iter().flatten();
    Reported::of(figures.map(|it| (it[name].as_str().unwrap_or_default(), &it["probability"])))
}
