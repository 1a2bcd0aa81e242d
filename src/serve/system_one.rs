//! The engine in the shape of TypeSafe's System One, so that its clients can call us unchanged.
//!
//! That shape has no way to abstain, so each answer also carries our `outcome`.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Engine;
use crate::decide::{self, Candidate, Decision, Level, Outcome, Probabilities, Question, Request};
use crate::error::Result;

/// `model` and any other field is ignored: the server's own vendors answer.
#[derive(Deserialize, JsonSchema)]
pub struct SystemOneRequest {
    /// Text, or any JSON.
    state: Value,
    questions: IndexMap<String, SystemOneQuestion>,
}

#[derive(Deserialize, JsonSchema)]
struct SystemOneQuestion {
    #[serde(default)]
    instructions: Value,
    #[serde(flatten)]
    options: SystemOneOptions,
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
enum SystemOneOptions {
    Noul {
        criteria: Option<IndexMap<String, Value>>,
    },
    Choice {
        criteria: IndexMap<String, Value>,
    },
    Score {
        criteria: Vec<Value>,
    },
}

#[derive(Serialize, JsonSchema)]
pub struct SystemOneResponse {
    model: String,
    answers: IndexMap<String, SystemOneAnswer>,
    usage: SystemOneUsage,
}

#[derive(Serialize, JsonSchema)]
struct SystemOneAnswer {
    #[serde(flatten)]
    figures: SystemOneFigures,
    outcome: Outcome,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
enum SystemOneFigures {
    Noul {
        noul: f64,
    },
    Choice {
        choice: String,
        confidence: f64,
        probabilities: Probabilities,
    },
    Score {
        score: f64,
        confidence: f64,
        legend: IndexMap<String, Value>,
        probabilities: Probabilities,
    },
}

#[derive(Serialize, JsonSchema)]
struct SystemOneUsage {
    input_tokens: u64,
    output_tokens: u64,
}

pub fn models(engine: &Engine) -> Value {
    let models = engine.ladder.models().map(|(vendor, model)| {
        // Clients require a date, and we know none.
        json!({"name": model, "description": format!("Vendor {vendor}"), "release_date": "1970-01-01"})
    });
    json!({"models": models.collect::<Value>()})
}

pub fn answer(engine: &Engine, body: &[u8]) -> Result<SystemOneResponse> {
    let asked: SystemOneRequest = decide::parse_json(body)?;
    let questions = asked
        .questions
        .iter()
        .map(|(name, question)| question.canonical(name));
    let (decided, spent) = engine.decide(
        Request::new(as_text(&asked.state), questions.collect()),
        false,
    )?;
    // These clients expect an error where a vendor has failed, not a lower rung's guess.
    if let Some(failure) = decided.failure {
        return Err(failure);
    }
    let decisions = &decided.response.answers;
    let answers = (asked.questions.values().zip(decisions))
        .filter_map(|(question, decision)| Some((decision.id.clone(), question.answer(decision)?)));
    let model = decisions
        .iter()
        .find_map(|decision| Some(decision.basis.as_ref()?.model.clone()));
    Ok(SystemOneResponse {
        model: model.unwrap_or_default(),
        answers: answers.collect(),
        usage: SystemOneUsage {
            input_tokens: spent.input_tokens,
            output_tokens: spent.output_tokens,
        },
    })
}

impl SystemOneQuestion {
    fn canonical(&self, name: &str) -> Question {
        let text = text_or(&self.instructions, name);
        match &self.options {
            SystemOneOptions::Noul { criteria } => {
                let meanings = criteria
                    .iter()
                    .flatten()
                    .filter(|(_, meaning)| !meaning.is_null());
                let lines =
                    meanings.map(|(side, meaning)| format!("\n{side}: {}", as_text(meaning)));
                Question::boolean(name, text + &lines.collect::<String>())
            }
            SystemOneOptions::Choice { criteria } => {
                let candidates = criteria
                    .iter()
                    .map(|(id, about)| Candidate::new(id, text_or(about, id)));
                Question::choice(name, text, candidates.collect())
            }
            SystemOneOptions::Score { criteria } => {
                let level = |label| Level {
                    label: as_text(label),
                    description: String::new(),
                };
                Question::score(name, text, criteria.iter().map(level).collect())
            }
        }
    }

    fn answer(&self, decision: &Decision) -> Option<SystemOneAnswer> {
        let basis = decision.basis.as_ref()?;
        // This shape answers a score with its mean, so no one level's confidence applies.
        let distribution = &basis.distribution;
        let confidence = basis.measures.top_probability;
        let indices = || (0_usize..).map(|index| index.to_string());
        let figures = match &self.options {
            SystemOneOptions::Noul { .. } => SystemOneFigures::Noul {
                noul: distribution.probability(decide::TRUE),
            },
            SystemOneOptions::Choice { .. } => SystemOneFigures::Choice {
                choice: distribution.top().0.to_owned(),
                confidence,
                probabilities: distribution
                    .iter()
                    .map(|(key, p)| (key.to_owned(), p))
                    .collect(),
            },
            SystemOneOptions::Score { criteria } => SystemOneFigures::Score {
                score: distribution.expected_index(),
                confidence,
                legend: indices().zip(criteria.iter().cloned()).collect(),
                probabilities: indices().zip(distribution.iter().map(|(_, p)| p)).collect(),
            },
        };
        Some(SystemOneAnswer {
            figures,
            outcome: decision.outcome,
        })
    }
}

fn as_text(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}

/// The value as text, or `name` if it has none.
fn text_or(value: &Value, name: &str) -> String {
    if value.is_null() {
        name.to_owned()
    } else {
        as_text(value)
    }
}
