//! The vendors that are built in. They need no key or network, and cost nothing.

use std::cell::OnceCell;

use sha2::{Digest, Sha256};

use super::Job;
use crate::decide::{Kind, Scoring, lexical};
use crate::points::{self, Answer, Item, NO, Point, YES};
use crate::{analysis, link};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Embedded {
    /// Decides the three points from their facts, and other questions by word overlap.
    Local,
    /// Repeatable noise, for tests.
    Stub,
}

/// Decides an item from its facts: the probability of each option that it knows, by name.
pub type Local = fn(&Item) -> Vec<(&'static str, f64)>;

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

    pub fn answer(&self, item: &Item, scoring: Scoring, generation: u32) -> Answer {
        let mut probabilities = item.relabel(&scoring.probabilities);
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
            model: scoring.model,
            generation,
            choice: points::choose(&probabilities).to_owned(),
            probabilities,
        }
    }
}

/// Vendor `local`'s answer, which no budget pays for.
pub fn embedded_answer(item: &Item) -> Answer {
    let scoring = Embedded::Local.score_one(&Job::of(item), local, &OnceCell::new());
    Embedded::Local.identity().answer(item, scoring, 0)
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

    pub fn method(self, job: &Job) -> &'static str {
        match (self, job.item) {
            (Self::Local, None) => lexical::METHOD,
            _ => self.identity().method,
        }
    }

    /// Jobs that are no items must all have one state, whose words are counted once.
    pub fn score<'a>(
        self,
        jobs: impl Iterator<Item = &'a Job<'a>>,
        local: Local,
    ) -> impl Iterator<Item = Scoring> {
        let words = OnceCell::new();
        jobs.map(move |job| self.score_one(job, local, &words))
    }

    fn score_one(self, job: &Job, local: Local, words: &OnceCell<lexical::Words>) -> Scoring {
        let keys = job.question.keys();
        let names = match job.question.kind {
            Kind::Boolean => &[YES, NO],
            _ => &keys[..],
        };
        let figures = match (self, job.item) {
            (Self::Stub, _) => stub(job.state, &job.question.text, names),
            (Self::Local, Some(item)) => look_up(&local(item), names),
            (Self::Local, None) => {
                let words = words.get_or_init(|| lexical::Words::of(job.state));
                return lexical::score(words, &job.question);
            }
        };
        Scoring {
            probabilities: keys.iter().map(|&key| key.into()).zip(figures).collect(),
            model: self.identity().model.to_owned(),
            coverage: None,
        }
    }
}

pub fn local(item: &Item) -> Vec<(&'static str, f64)> {
    match item.point {
        Point::CommitLink => points::yes_or_no(link::p_yes(&item.facts())),
        Point::OutlierExplanation => analysis::outlier_distribution(&item.facts()),
        Point::Recommendation => points::yes_or_no(analysis::advice_p_yes(&item.facts())),
    }
}

/// A user's wording may drop or add options. Nothing is rescaled for that: the likeliest of the
/// wrong causes must not look like the right one.
fn look_up(known: &[(&str, f64)], names: &[&str]) -> Vec<f64> {
    let probability = |name: &&str| {
        let found = known
            .iter()
            .find(|(option, p)| option == name && p.is_finite());
        found.map_or(0.0, |(_, p)| p.clamp(0.0, 1.0))
    };
    names.iter().map(probability).collect()
}

fn stub(state: &str, question: &str, names: &[&str]) -> Vec<f64> {
    let asked = Sha256::new_with_prefix(format!("{state}\0{question}\0"));
    let weigh = |name: &&str| {
        let digest = asked.clone().chain_update(name).finalize();
        let leading = u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]]);
        1.0 + f64::from(leading)
    };
    let weights: Vec<f64> = names.iter().map(weigh).collect();
    let sum: f64 = weights.iter().sum();
    weights.iter().map(|weight| weight / sum).collect()
}
