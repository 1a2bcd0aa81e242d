//! Reads which option the issue's own text recommends.
//!
//! Each "recommended" or "prefer" is tied to the options that it speaks for, or to none. A missed
//! statement costs only an abstention, so whatever is negated, conditional or unclear is dropped.

mod cue;
mod passage;
mod reference;

use std::collections::BTreeMap;

use self::cue::{Force, Statement, statements};
use self::passage::passages;
use super::{Document, Label, OpenQuestions, Reading};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Recommendation {
    None,
    /// One label, or the parts of a combined winner.
    Stated {
        labels: Vec<Label>,
        line: usize,
    },
    Conflicting {
        lines: [usize; 2],
    },
}

impl Recommendation {
    /// What resolved questions say is left out, if `questions` is given.
    pub fn of(document: &Document, reading: &Reading, questions: Option<&OpenQuestions>) -> Self {
        let options = reading.labels();
        let mut standing = BTreeMap::new();
        for passage in passages(document, reading, questions) {
            for statement in statements(&passage) {
                match statement {
                    Statement::Withdraws(labels) => drop(standing.remove(&labels)),
                    Statement::Favours(named, _) if !named.may_be_among(&options) => {}
                    Statement::Favours(named, force) => {
                        if force == Force::Overrules {
                            standing.clear();
                        }
                        standing.entry(named.labels).or_insert(passage.line);
                    }
                }
            }
        }
        match (standing.pop_first(), standing.pop_first()) {
            (Some((_, one)), Some((_, other))) => Self::Conflicting {
                lines: [one.min(other), one.max(other)],
            },
            (Some((labels, line)), None) if labels.iter().all(|label| options.contains(label)) => {
                Self::Stated { labels, line }
            }
            _ => Self::None,
        }
    }
}

#[cfg(test)]
mod tests;
