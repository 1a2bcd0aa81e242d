//! Reads which option the issue's own text recommends.
//!
//! Each "recommended" or "prefer" is tied to the options that it speaks for, or to none. A missed
//! statement costs only an abstention, so whatever is negated, conditional or unclear is dropped.
//! Of what remains, only the weightiest kind counts, and all of that kind must agree.

mod claim;
mod cue;
mod mark;
mod passage;
mod reference;

use std::collections::BTreeMap;

use self::cue::{Statement, Weight, statements};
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
    /// The text of resolved questions is left out, if `questions` is given.
    pub fn of(document: &Document, reading: &Reading, questions: Option<&OpenQuestions>) -> Self {
        let options = reading.labels();
        let mut standing: BTreeMap<(Weight, Vec<Label>), usize> = BTreeMap::new();
        for passage in passages(document, reading, questions) {
            for statement in statements(&passage) {
                match statement {
                    Statement::Withdraws(loser) => {
                        standing.retain(|(_, labels), _| *labels != loser)
                    }
                    Statement::Favours { named, .. } if !named.may_be_among(&options) => {}
                    Statement::Favours {
                        named,
                        weight,
                        overrules,
                    } => {
                        if overrules {
                            standing.clear();
                        }
                        standing
                            .entry((weight, named.labels))
                            .or_insert(passage.line);
                    }
                }
            }
        }
        let weightiest = standing.keys().map(|(weight, _)| *weight).max();
        let mut standing = (standing.into_iter())
            .filter(|((weight, _), _)| Some(*weight) == weightiest)
            .map(|((_, labels), line)| (labels, line));
        match (standing.next(), standing.next()) {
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
