//! Turns a person's reply into rulings. Only an explicit, unambiguous choice makes one.

use std::collections::BTreeMap;
use std::fmt::Write;

use jiff::civil::Date;

use super::assessment::Assessment;
use super::questions::Numbers;
use super::questions::options::{self, Answer};
use super::reply::{self, Command};
use crate::error::Result;
use crate::ledger::{
    Basis, Choice, Event, Happening, Ledger, Partition, Reason, Ruling, State, Status, Subject,
    TEAM_PARTITION, Topic,
};
use crate::text;

/// An acknowledgement lists no more unclear parts than this.
const MAX_UNCLEAR: usize = 10;

/// A command in an unedited comment, by someone with write permission.
#[derive(Debug)]
pub struct Reply<'a> {
    pub pull: u64,
    pub comment: u64,
    pub login: &'a str,
    pub command: &'a Command,
    pub today: Date,
}

/// What was made of a reply. It repeats none of the person's words, so it is safe to show.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Acknowledgement {
    /// Such as `Q1: Continue`.
    pub recorded: Vec<String>,
    /// For each part that changed nothing, why.
    pub unclear: Vec<String>,
    /// The questions behind `recorded`.
    pub(super) numbers: Vec<u32>,
    /// Those of them that are out of date, each with the question that has taken its place.
    pub(super) replaced: Vec<(u32, u32)>,
}

impl Acknowledgement {
    /// Notes the answers that came too late, which is known only once the change is assessed.
    pub fn note_replaced(&mut self, state: &State, pull: u64, assessment: &Assessment) {
        let numbers = Numbers::of_pull(state, pull);
        let with_successor = |&number: &u32| match numbers.topic(number)? {
            Topic::Gate { gate, .. } => Some((number, assessment.successor(number, gate)?)),
            _ => None,
        };
        let replaced = self.numbers.iter().filter_map(with_successor);
        self.replaced = replaced
            .filter(|(_, new)| !self.numbers.contains(new))
            .collect();
    }

    /// Whether some part of the reply did not do what its author meant.
    pub fn needs_telling(&self) -> bool {
        !self.unclear.is_empty() || !self.replaced.is_empty()
    }

    /// Empty for a bare command.
    pub fn markdown(&self, login: &str) -> String {
        let mut text = String::new();
        let login = text::markdown(login);
        if !self.recorded.is_empty() {
            let _ = writeln!(
                text,
                "Recorded for {login}: {}.\n",
                self.recorded.join("; ")
            );
        }
        for (old, new) in &self.replaced {
            let _ = writeln!(
                text,
                "Q{old} has been replaced by Q{new}, so that answer changes nothing now.\n"
            );
        }
        if !self.unclear.is_empty() {
            let _ = writeln!(
                text,
                "Not recorded for {login}, who can reply again in a new comment:\n"
            );
            self.unclear
                .iter()
                .for_each(|why| text.push_str(&format!("- {why}\n")));
        }
        text
    }
}

/// `state` must hold the pull request's partition.
pub fn is_applied(state: &State, pull: u64, comment: u64) -> bool {
    replies(state, pull).any(|(id, _)| id == comment)
}

/// Applies a reply once: `None` if an earlier run has done so.
pub fn apply_reply(
    ledger: &Ledger,
    state: &mut State,
    reply: &Reply,
) -> Result<Option<Acknowledgement>> {
    let Reply { pull, comment, .. } = *reply;
    ledger.load(state, [Partition::Pull(pull), TEAM_PARTITION])?;
    if is_applied(state, pull, comment) {
        return Ok(None);
    }
    let speaker = Speaker {
        by: reply.login,
        basis: Basis::Comment { pull, id: comment },
        today: reply.today,
    };
    let numbers = Numbers::of_pull(state, pull);
    let command = reply.command;
    // "1." may mean the first question that is shown, and that need not be Q1.
    let has_more = |lines: u32| numbers.topic(lines + 1).is_some();
    let mut acknowledgement = Acknowledgement::default();
    if command.counted_lines.is_some_and(has_more) {
        let why = "the list is shorter than the questions asked; name each, as in `/decide Q1: A`";
        acknowledgement.unclear.push(why.into());
    } else {
        acknowledgement = speaker.apply(ledger, state, &numbers, &command.reply)?;
    }
    acknowledgement
        .unclear
        .extend(command.left_out.map(Into::into));
    let happening = Happening::Replied {
        comment,
        numbers: acknowledgement.numbers.clone(),
    };
    state.add(Event { pull, happening });
    Ok(Some(acknowledgement))
}

/// Each comment that was applied, and the questions that it ruled on.
pub(super) fn replies(state: &State, pull: u64) -> impl Iterator<Item = (u64, &[u32])> {
    state
        .events
        .with_prefix(&format!("{pull}/"))
        .filter_map(|event| match &event.happening {
            Happening::Replied { comment, numbers } => Some((*comment, numbers.as_slice())),
            Happening::Observed { .. } => None,
        })
}

/// What a reply says to each number that it names, or why that is unclear.
pub(super) fn read(
    numbers: &Numbers,
    reply: &str,
) -> BTreeMap<Option<u32>, Result<Answer, String>> {
    let mut answers = BTreeMap::new();
    for part in reply::parts(reply) {
        // Words in front could be anything, such as "do not".
        let Some(number) = part.number else {
            let why = "begin with a question's number, as in `Q1: A`";
            return BTreeMap::from([(None, Err(why.into()))]);
        };
        let answer = match numbers.topic(number) {
            Some(topic) => options::read(topic, &part.words),
            None => Err("no such question is open".into()),
        };
        let earlier = answers.entry(part.number).or_insert_with(|| answer.clone());
        if *earlier != answer {
            *earlier = Err("it was answered in two different ways".into());
        }
    }
    answers
}

pub(super) struct Speaker<'a> {
    pub by: &'a str,
    pub basis: Basis,
    pub today: Date,
}

impl Speaker<'_> {
    pub fn apply(
        &self,
        ledger: &Ledger,
        state: &mut State,
        numbers: &Numbers,
        reply: &str,
    ) -> Result<Acknowledgement> {
        let mut acknowledgement = Acknowledgement::default();
        for (number, answer) in read(numbers, reply) {
            let Some((number, topic)) = number.and_then(|n| Some((n, numbers.topic(n)?))) else {
                let named = number
                    .map(|number| format!("Q{number}: "))
                    .unwrap_or_default();
                acknowledgement
                    .unclear
                    .extend(answer.err().map(|why| named + &why));
                continue;
            };
            // A new ruling must outrank any that is filed with its subject.
            ledger.load(
                state,
                options::subjects(topic).iter().map(Subject::partition),
            )?;
            match answer.and_then(|answer| self.rule(state, topic, answer)) {
                Ok(what) => {
                    acknowledgement.recorded.push(format!("Q{number}: {what}"));
                    acknowledgement.numbers.push(number);
                }
                Err(why) => acknowledgement.unclear.push(format!("Q{number}: {why}")),
            }
        }
        acknowledgement.unclear.truncate(MAX_UNCLEAR);
        Ok(acknowledgement)
    }

    fn rule(&self, state: &mut State, topic: &Topic, answer: Answer) -> Result<String, String> {
        let subjects = options::subjects(topic);
        let Answer::Rule(choices) = answer else {
            let active = subjects
                .iter()
                .filter_map(|subject| state.active_ruling(&subject.key()));
            let revoked: Vec<Ruling> = active
                .map(|ruling| ruling.invalidated(Reason::Revoked))
                .collect();
            if revoked.is_empty() {
                return Err("there is no ruling to revoke".into());
            }
            for ruling in revoked {
                self.record(
                    state,
                    Ruling {
                        by: self.by.into(),
                        basis: self.basis,
                        day: self.today,
                        ..ruling
                    },
                )?;
            }
            return Ok("revoked".into());
        };
        for (subject, &choice) in subjects.into_iter().zip(&choices) {
            let earlier = state.rulings.get(&subject.key());
            let ruling = Ruling {
                generation: earlier.map_or(0, |ruling| ruling.generation.saturating_add(1)),
                subject,
                choice,
                status: Status::Active,
                by: self.by.into(),
                basis: self.basis,
                reason: Reason::Answered,
                day: self.today,
            };
            self.record(state, ruling)?;
        }
        Ok(match choices[..] {
            [choice] => options::label(choice).into(),
            _ => {
                let linked = choices
                    .iter()
                    .filter(|&&choice| choice == Choice::Yes)
                    .count();
                format!("{linked} of {} commits linked", choices.len())
            }
        })
    }

    fn record(&self, state: &mut State, ruling: Ruling) -> Result<(), String> {
        let refused = || "the ledger cannot take this ruling; see `git decide doctor`".into();
        state.add(ruling).then_some(()).ok_or_else(refused)
    }
}
