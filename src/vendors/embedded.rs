//! The vendors that are built in. They need no key or network, and cost nothing.

use sha2::{Digest, Sha256};

use crate::decide::{Kind, Probabilities, Question, Scoring, lexical};
use crate::points::{self, Answer, Item, NO, Point, YES};
use crate::{analysis, link};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Embedded {
    /// Decides the three points from their facts, and other questions by word overlap.
    Local,
    /// Repeatable noise, for tests.
    Stub,
}

/// The three names that, with a question, make an answer's key.
#[derive(Debug, Clone, Copy)]
pub struct Identity<'a> {
    pub vendor: &'a str,
    pub model: &'a str,
    pub method: &'a str,
}

impl Identity<'_> {
    pub fn gave(&self, answer: &Answer) -> bool {
        answer.vendor == self.vendor
            && answer.requested_model == self.model
            && answer.method == self.method
    }

    pub fn answer(&self, item: &Item, mut probabilities: Probabilities, generation: u32) -> Answer {
        probabilities
            .values_mut()
            .for_each(|p| *p = points::json::round(*p, 4));
        Answer {
            point: item.point,
            subject: item.subject.clone(),
            state_sha: item.state_sha.clone(),
            day: item.day,
            vendor: self.vendor.to_owned(),
            requested_model: self.model.to_owned(),
            method: self.method.to_owned(),
            model: self.model.to_owned(),
            generation,
            choice: points::choose(&probabilities).to_owned(),
            probabilities,
        }
    }
}

/// What vendor `local` says, outside any budget.
pub fn embedded_answer(item: &Item) -> Answer {
    Embedded::Local.answer(item, 0)
}

impl Embedded {
    pub fn identity(self) -> Identity<'static> {
        let (vendor, model, method) = match self {
            Self::Local => (points::LOCAL, "local-1", "computed"),
            Self::Stub => (points::STUB, points::STUB, "hash"),
        };
        Identity {
            vendor,
            model,
            method,
        }
    }

    pub fn answer(self, item: &Item, generation: u32) -> Answer {
        let names = item.options.keys().map(String::as_str);
        let probabilities = match self {
            Self::Local => local(item),
            Self::Stub => stub(&item.state, &item.question, names),
        };
        self.identity().answer(item, probabilities, generation)
    }

    /// Scores canonical questions, and names the method.
    pub fn score(self, state: &str, questions: &[&Question]) -> (Vec<Scoring>, &'static str) {
        let questions = questions.iter();
        match self {
            Self::Local => {
                let words = lexical::Words::of(state);
                let scorings = questions.map(|question| lexical::score(&words, question));
                (scorings.collect(), lexical::METHOD)
            }
            Self::Stub => {
                let scorings = questions.map(|question| {
                    let keys = question.keys();
                    let names = if question.kind == Kind::Boolean {
                        &[YES, NO]
                    } else {
                        &keys[..]
                    };
                    let figures = stub(state, &question.text, names.iter().copied()).into_values();
                    Scoring {
                        probabilities: keys
                            .iter()
                            .map(|key| (*key).to_owned())
                            .zip(figures)
                            .collect(),
                        model: points::STUB.to_owned(),
                        coverage: None,
                    }
                });
                (scorings.collect(), self.identity().method)
            }
        }
    }
}

/// A user's wording may drop or add options. Nothing is rescaled for that: the likeliest of the
/// wrong causes must not look like the right one.
fn local(item: &Item) -> Probabilities {
    let yes_or_no = |p_yes: f64| vec![(YES, p_yes), (NO, 1.0 - p_yes)];
    let known = match item.point {
        Point::CommitLink => yes_or_no(link::p_yes(&item.facts())),
        Point::OutlierExplanation => analysis::outlier_distribution(&item.facts()),
        Point::Recommendation => yes_or_no(analysis::advice_p_yes(&item.facts(), &item.subject)),
    };
    let probability = |name: &str| {
        let found = known
            .iter()
            .find(|(option, p)| *option == name && p.is_finite());
        found.map_or(0.0, |(_, p)| p.clamp(0.0, 1.0))
    };
    item.options
        .keys()
        .map(|name| (name.clone(), probability(name)))
        .collect()
}

fn stub<'a>(
    state: &str,
    question: &str,
    names: impl IntoIterator<Item = &'a str>,
) -> Probabilities {
    let asked = Sha256::new_with_prefix(format!("{state}\0{question}\0"));
    let weigh = |name: &str| {
        let digest = asked.clone().chain_update(name).finalize();
        let leading = u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]]);
        (name.to_owned(), 1.0 + f64::from(leading))
    };
    let mut weights: Probabilities = names.into_iter().map(weigh).collect();
    let sum: f64 = weights.values().sum();
    weights.values_mut().for_each(|weight| *weight /= sum);
    weights
}
