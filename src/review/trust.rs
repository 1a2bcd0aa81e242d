//! Tells a ruling that a maintainer gave from a row that only says so.
//!
//! Anyone who can push can write a row, so the row is only a pointer to a comment. What counts is
//! the comment as the forge has it now. Whatever is missing or ambiguous authorises nothing.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use super::apply;
use super::questions::Numbers;
use super::questions::options::{self, Answer};
use super::reply::Command;
use crate::error::Result;
use crate::ledger::{Basis, Choice, Reason, Ruling, State, Status, Topic};

/// A comment, as the forge has it now.
#[derive(Debug, Clone)]
pub struct VerifiedComment {
    pub login: String,
    pub text: String,
}

/// Fetches a comment by its id. It gives `None` unless the comment is on this pull request, was
/// never edited, and is by a person who has write permission. An error ends the review.
pub type Verify<'a> = &'a mut dyn FnMut(u64) -> Result<Option<VerifiedComment>>;

/// What a comment, fetched again, says to one question.
struct VerifiedAnswer {
    login: String,
    answer: Answer,
}

pub(super) struct Verifier<'a> {
    pull: u64,
    numbers: Numbers,
    verify: Verify<'a>,
    fetched: BTreeMap<u64, Option<VerifiedComment>>,
}

impl<'a> Verifier<'a> {
    pub fn new(state: &State, pull: u64, verify: Verify<'a>) -> Self {
        Self {
            pull,
            numbers: Numbers::of_pull(state, pull),
            verify,
            fetched: BTreeMap::new(),
        }
    }

    /// The rulings on cost and scope, as the comments have them. So a forged row neither lifts a
    /// block nor brings one back.
    pub fn gate_rulings(&mut self, state: &State) -> Result<Vec<Ruling>> {
        let gates = self
            .numbers
            .topics()
            .filter(|(_, topic)| matches!(topic, Topic::Gate { .. }));
        let rows: Vec<(u32, &Ruling)> = gates
            .filter_map(|(number, topic)| {
                Some((
                    number,
                    state
                        .rulings
                        .get(&options::subjects(topic).first()?.key())?,
                ))
            })
            .filter(|(_, row)| matches!(row.reason, Reason::Answered | Reason::Revoked))
            .collect();
        let mut rulings = Vec::new();
        for (number, row) in rows {
            for (age, comment) in self.replies_to(state, number).into_iter().enumerate() {
                let Some(VerifiedAnswer { login, answer }) = self.answer_in(comment, number)?
                else {
                    continue;
                };
                // Past a reply that cannot be heard, an objection still stands but no approval
                // does.
                if let Answer::Rule(choices) = answer
                    && let [choice] = choices[..]
                    && (age == 0 || choice != Choice::Continue)
                {
                    let basis = Basis::Comment {
                        pull: self.pull,
                        id: comment,
                    };
                    rulings.push(Ruling {
                        choice,
                        by: login,
                        basis,
                        status: Status::Active,
                        ..row.clone()
                    });
                }
                break;
            }
        }
        Ok(rulings)
    }

    /// Whether `ruling` is what the last reply to its question says.
    pub fn upholds(&mut self, state: &State, ruling: &Ruling) -> Result<bool> {
        let asked = self.numbers.topics().filter_map(|(number, topic)| {
            let position = options::subjects(topic)
                .iter()
                .position(|subject| *subject == ruling.subject)?;
            Some((number, position))
        });
        for (number, position) in asked.collect::<Vec<_>>() {
            let last = self.replies_to(state, number).first().copied();
            let cited = last.filter(|&id| {
                ruling.basis
                    == Basis::Comment {
                        pull: self.pull,
                        id,
                    }
            });
            if let Some(comment) = cited
                && let Some(VerifiedAnswer {
                    answer: Answer::Rule(choices),
                    ..
                }) = self.answer_in(comment, number)?
            {
                return Ok(choices.get(position) == Some(&ruling.choice));
            }
        }
        Ok(false)
    }

    /// The comments that ruled on a question, newest first. One that was read before the question
    /// was asked is not among them.
    fn replies_to(&self, state: &State, number: u32) -> Vec<u64> {
        let replies =
            apply::replies(state, self.pull).filter(|(_, numbers)| numbers.contains(&number));
        let comments: BTreeSet<u64> = replies.map(|(comment, _)| comment).collect();
        comments.into_iter().rev().collect()
    }

    fn answer_in(&mut self, comment: u64, number: u32) -> Result<Option<VerifiedAnswer>> {
        let comment_now = match self.fetched.entry(comment) {
            Entry::Occupied(fetched) => fetched.into_mut(),
            Entry::Vacant(unfetched) => unfetched.insert((self.verify)(comment)?),
        };
        Ok(comment_now
            .as_ref()
            .and_then(|VerifiedComment { login, text }| {
                let mut answers = apply::read(&self.numbers, &Command::find(text)?.reply);
                let answer = answers.remove(&Some(number))?.ok()?;
                Some(VerifiedAnswer {
                    login: login.clone(),
                    answer,
                })
            }))
    }
}
