//! The `/decide` replies among a pull request's comments, and who may give them.

use std::cell::RefCell;
use std::collections::HashMap;

use jiff::civil::Date;

use crate::error::Result;
use crate::github::{Client, Comment, Reaction};
use crate::ledger::{Happening, Ledger, State};
use crate::review::{self, Acknowledgement, Command, Reply, VerifiedComment};
use crate::text;
use crate::ui::Ui;

const UNCHECKED: &str = "A reply does not count for now, because the check of its author's \
                         permission failed. There is no need to answer again: run the job again \
                         to settle it.";

/// The people with write permission. Each login is looked up once, and any doubt is a no.
pub struct Writers<'a> {
    client: &'a Client,
    ui: &'a Ui,
    /// `None` where the look-up failed.
    known: RefCell<HashMap<String, Option<bool>>>,
}

impl<'a> Writers<'a> {
    pub fn new(client: &'a Client, ui: &'a Ui) -> Self {
        let known = RefCell::default();
        Self { client, ui, known }
    }

    pub fn include(&self, login: &str) -> bool {
        let look_up = || {
            let answer = self.client.may_write(login);
            answer.inspect_err(|error| self.ui.warn(error)).ok()
        };
        let mut known = self.known.borrow_mut();
        *known.entry(login.to_owned()).or_insert_with(look_up) == Some(true)
    }

    fn failed_on(&self, login: &str) -> bool {
        self.known.borrow().get(login) == Some(&None)
    }
}

/// A pull request's comments, as the forge has them now.
pub struct Thread<'a> {
    pub client: &'a Client,
    pub number: u64,
    pub comments: Vec<Comment>,
    writers: Writers<'a>,
}

/// A reply that this run applied.
pub struct Applied {
    comment: u64,
    login: String,
    pub acknowledgement: Acknowledgement,
}

impl<'a> Thread<'a> {
    pub fn fetch(client: &'a Client, number: u64, ui: &'a Ui) -> Result<Self> {
        Ok(Self {
            client,
            number,
            comments: client.comments(number)?,
            writers: Writers::new(client, ui),
        })
    }

    /// Whether a run later than `run_id` wrote our comment. A failure to tell whose it is comes up
    /// again when it is published.
    pub fn is_ahead_of(&self, run_id: Option<u64>) -> bool {
        self.client.is_superseded(&self.comments, run_id) == Ok(true)
    }

    /// Applies every reply that no run has, since the run that a reply started may have been
    /// dropped.
    pub fn apply_replies(
        &self,
        ledger: &Ledger,
        state: &mut State,
        today: Date,
    ) -> Result<Vec<Applied>> {
        let mut applied = Vec::new();
        for comment in &self.comments {
            if review::is_applied(state, self.number, comment.id) {
                continue;
            }
            let Some((login, command)) = self.command_in(comment) else {
                continue;
            };
            let reply = Reply {
                pull: self.number,
                comment: comment.id,
                login,
                command: &command,
                today,
            };
            applied.extend(
                review::apply_reply(ledger, state, &reply)?.map(|acknowledgement| Applied {
                    comment: comment.id,
                    login: login.to_owned(),
                    acknowledgement,
                }),
            );
        }
        Ok(applied)
    }

    /// The comment behind a ruling, if it still stands as a maintainer wrote it.
    pub fn comment_now(&self, id: u64) -> Option<VerifiedComment> {
        let comment = self.comments.iter().find(|comment| comment.id == id)?;
        let (login, _) = self.command_in(comment)?;
        Some(VerifiedComment {
            login: login.to_owned(),
            text: comment.text().to_owned(),
        })
    }

    /// The questions that an earlier run saw answered, in replies that this one could not check.
    pub fn unchecked_answers(&self, state: &State) -> Vec<u32> {
        let mut answered = Vec::new();
        for event in state.events.with_prefix(&format!("{}/", self.number)) {
            if let Happening::Replied { comment, numbers } = &event.happening
                && self.unchecked().any(|reply| reply.id == *comment)
            {
                answered.extend(numbers);
            }
        }
        answered
    }

    /// The comments of those whose permission could not be looked up.
    fn unchecked(&self) -> impl Iterator<Item = &Comment> {
        let has_failed = |login| self.writers.failed_on(login);
        self.comments
            .iter()
            .filter(move |comment| comment.speaker().is_some_and(has_failed))
    }

    /// Who has answered what.
    pub fn receipt(&self, state: &State) -> String {
        let mut answered = Vec::new();
        for event in state.events.with_prefix(&format!("{}/", self.number)) {
            if let Happening::Replied { comment, numbers } = &event.happening
                && !numbers.is_empty()
                && let Some(comment_now) = self.comment_now(*comment)
            {
                answered.extend(
                    numbers
                        .iter()
                        .map(|&number| (number, *comment, comment_now.login.clone())),
                );
            }
        }
        answered.sort();
        let last_words: std::collections::BTreeMap<_, _> = answered
            .into_iter()
            .map(|(number, _, login)| (number, login))
            .collect();
        let lines = last_words
            .iter()
            .map(|(number, login)| format!("Q{number} by {}", text::markdown(login)));
        match Vec::from_iter(lines).join(", ") {
            receipt if receipt.is_empty() => receipt,
            receipt => format!("Replies recorded: {receipt}."),
        }
    }

    /// Why any reply, or part of an `applied` one, did not count.
    pub fn complaints(&self, applied: &[Applied]) -> Vec<String> {
        let unchecked = self.unchecked().next().map(|_| UNCHECKED.to_owned());
        let unclear = applied.iter();
        let unclear = unclear.filter(|reply| reply.acknowledgement.needs_telling());
        let unclear = unclear.map(|reply| reply.acknowledgement.markdown(&reply.login));
        unchecked.into_iter().chain(unclear).collect()
    }

    pub fn acknowledge(&self, reply: &Applied) -> Result<()> {
        let reaction = match reply.acknowledgement.needs_telling() {
            true => Reaction::Confused,
            false => Reaction::ThumbsUp,
        };
        self.client.react(reply.comment, reaction)
    }

    fn command_in<'c>(&self, comment: &'c Comment) -> Option<(&'c str, Command)> {
        let login = comment.speaker()?;
        let command = Command::find(comment.text())?;
        self.writers.include(login).then_some((login, command))
    }
}
