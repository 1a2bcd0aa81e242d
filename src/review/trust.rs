//! Tells a ruling that a maintainer gave from a row that only says so.
//!
//! Anyone who can push can write a row, so the row is only a pointer to a comment. What counts is
//! the comment as the forge has it now. Whatever is missing or ambiguous authorises nothing.

use std::collections::HashMap;

use super::apply;
use super::questions::Numbers;
use super::questions::options::{self, Answer};
use super::reply::Command;
use crate::error::Result;
use crate::ledger::{Basis, Ruling, State};

/// A comment, as the forge has it now.
#[derive(Debug, Clone)]
pub struct Witness {
    pub login: String,
    pub text: String,
}

/// Fetches a comment by its id. It gives `None` unless the comment is on this pull request, was
/// never edited, and is by a person who has write permission. An error ends the review.
pub type Verify<'a> = &'a mut dyn FnMut(u64) -> Result<Option<Witness>>;

pub(super) struct Court<'a> {
    pull: u64,
    numbers: Numbers,
    verify: Verify<'a>,
    heard: HashMap<u64, Option<Witness>>,
}

impl<'a> Court<'a> {
    pub fn new(state: &State, pull: u64, verify: Verify<'a>) -> Self {
        Self {
            pull,
            numbers: Numbers::of_pull(state, pull),
            verify,
            heard: HashMap::new(),
        }
    }

    pub fn upholds(&mut self, state: &State, ruling: &Ruling) -> Result<bool> {
        let id = match ruling.basis {
            Basis::Comment { pull, id } if pull == self.pull && ruling.is_active() => id,
            _ => return Ok(false),
        };
        let [(_, ruled_on)] = apply::replies(state, self.pull)
            .filter(|(comment, _)| *comment == id)
            .collect::<Vec<_>>()[..]
        else {
            return Ok(false);
        };
        if !self.heard.contains_key(&id) {
            self.heard.insert(id, (self.verify)(id)?);
        }
        let witness = self.heard[&id]
            .as_ref()
            .filter(|witness| witness.login.eq_ignore_ascii_case(&ruling.by));
        let Some(command) = witness.and_then(|witness| Command::find(&witness.text)) else {
            return Ok(false);
        };
        // Or a row could bring back an answer that was changed or revoked since.
        let is_last_word = |number: u32| {
            let mut replies = apply::replies(state, self.pull);
            ruled_on.contains(&number)
                && !replies.any(|(later, numbers)| later > id && numbers.contains(&number))
        };
        let says_so = |(number, answer)| {
            let (Some(number), Ok(Answer::Rule(choices))) = (number, answer) else {
                return false;
            };
            let subjects = self
                .numbers
                .topic(number)
                .map(options::subjects)
                .unwrap_or_default();
            let mut rulings = subjects.iter().zip(choices);
            is_last_word(number) && rulings.any(|said| said == (&ruling.subject, ruling.choice))
        };
        Ok(apply::read(&self.numbers, &command.reply)
            .into_iter()
            .any(says_so))
    }
}
