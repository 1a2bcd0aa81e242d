//! Vendor `d1`: one question a request, answered in System One's shape.

use serde_json::{Value, json};

use super::system_one::{self, Levels};
use super::{Wire, described};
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
    payload: "answer",
    write,
    read: |_, question, reply| system_one::read_answer(question, &reply["answer"], Levels::ByLabel),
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decide::Level;

    #[test]
    fn levels_that_look_like_indices_are_matched_by_label_here_and_by_index_for_jev() {
        let level = |label: &str| Level {
            label: label.into(),
            description: String::new(),
        };
        let question = Question::score("q", "How bad?", ["2", "1", "0"].map(level).into());
        let answer = json!({"probabilities": {"0": 1, "1": 0, "2": 0}});
        let reply = json!({"answer": answer, "answers": {"q": answer}});
        for (wire, certain) in [(&WIRE, "0"), (&system_one::WIRE, "2")] {
            assert_eq!(
                (wire.read)(0, &question, &reply).unwrap().probabilities[certain],
                1.0
            );
        }
    }
}
