//! Which questions are worth a person's time, how they are numbered, and how they read.

mod advice;
pub mod form;
mod gates;
mod links;
mod numbers;
pub(super) mod options;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

pub(super) use self::numbers::Numbers;
use super::Escape;
use crate::git::Repo;
use crate::ledger::{State, Topic};
use crate::policy::Check;

/// One round of asking. Each file beside this one adds a kind of question.
pub(super) struct Asking<'a> {
    pub repo: &'a Repo,
    pub state: &'a State,
    pub numbers: &'a mut Numbers,
    pub today: Date,
    pub escape: Escape,
}

/// An open question, ready to show.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Asked {
    pub number: u32,
    pub question: String,
    pub select: Select,
    pub facts: String,
    pub options: Vec<Offer>,
    /// The letter of an option. Absent when the evidence is too thin; it never answers by itself.
    pub recommended: Option<char>,
    pub reason: String,
    /// Nothing waits on its answer.
    #[serde(skip)]
    is_optional: bool,
    /// The evidence checks behind the recommendation, or behind its absence.
    pub checks: Vec<Check>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Select {
    Single,
    Multi,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Offer {
    pub letter: char,
    pub approach: String,
    pub effect: String,
}

impl Asked {
    /// The options come from the topic, so that a letter means the same when it is read back.
    fn new(number: u32, topic: &Topic, question: String, effects: Vec<String>) -> Self {
        let offers = ('A'..='Z').zip(options::labels(topic)).zip(effects);
        let offer = |((letter, approach), effect)| Offer {
            letter,
            approach,
            effect,
        };
        Self {
            number,
            question,
            select: options::select(topic),
            facts: String::new(),
            options: offers.map(offer).collect(),
            recommended: None,
            reason: String::new(),
            is_optional: matches!(topic, Topic::Advice { .. }),
            checks: Vec::new(),
        }
    }
}
