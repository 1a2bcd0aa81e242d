//! Vendor `d1`: one question a request, answered in System One's shape.

use serde_json::{Value, json};

use super::{Wire, described, system_one};
use crate::decide::{Kind, Question};
use crate::error::Result;

pub const WIRE: Wire = Wire {
    name: "d1",
    settings: |config| &config.d1,
    url_variable: None,
    base_variable: Some("D1_URL"),
    default_base: None,
    path: "/ask",
    key_variable: None,
    model_variable: None,
    default_model: "d1",
    input_price: None,
    batch: 1,
    concurrency: 8,
    retries: 0,
    write,
    read: |_, question, replies| system_one::read_answer(question, &replies[0]["answer"]),
    ..system_one::WIRE
};

fn write(_model: &str, state: &str, questions: &[&Question]) -> Result<Vec<Value>> {
    let body = |question: &&Question| {
        let options: Vec<_> = (question.options().into_iter())
            .filter(|_| question.kind != Kind::Boolean)
            .map(|(name, rubric)| (name, described(rubric)))
            .collect();
        let kind = system_one::type_name(question.kind);
        json!({"state": state, "q": question.text, "type": kind, "opts": options})
    };
    Ok(questions.iter().map(body).collect())
}
