//! The outcomes, in their order of precedence, and the edits that each one makes.

use std::fmt;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use super::Task;
use super::choice::{Choice, Contest, Ground, Verdict};
use super::edit::Edits;
use super::rationale;
use super::read::{Document, Doubt, Label, OpenQuestions, Provisional, Reading, Recommendation};
use crate::decide::Policy;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[schemars(rename = "Outcome")]
pub enum Resolution {
    Decidable,
    OptionsMissing,
    AlreadyDecided,
    Abstained,
    NoActionableDecisions,
    LockedIn,
    Unresolved,
    NoOptions,
    SingleOption,
    Decided,
}

impl fmt::Display for Resolution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

pub struct Settlement<'a> {
    pub outcome: Resolution,
    /// The choice's ground, or why there is no choice.
    pub reason: String,
    /// Labels, or the code that a tentative phrase named.
    pub selected: Vec<String>,
    pub ground: Option<Ground>,
    pub edits: Edits<'a>,
}

impl<'a> Settlement<'a> {
    fn leaving(document: &'a Document<'a>, outcome: Resolution, reason: impl Into<String>) -> Self {
        Self {
            outcome,
            reason: reason.into(),
            selected: Vec::new(),
            ground: None,
            edits: Edits::of(document),
        }
    }

    fn clearing_flag(
        document: &'a Document<'a>,
        outcome: Resolution,
        reason: impl Into<String>,
    ) -> Self {
        let mut settlement = Self::leaving(document, outcome, reason);
        settlement.edits.clear_flag();
        settlement
    }

    fn choosing(document: &'a Document<'a>, outcome: Resolution, choice: &Choice) -> Self {
        Self {
            selected: choice.labels.iter().map(Label::to_string).collect(),
            ground: Some(choice.ground.clone()),
            ..Self::clearing_flag(document, outcome, choice.ground.to_string())
        }
    }
}

const NO_OPTIONS: &str = "the issue lists no labelled options";

/// `None` when two or more options compete.
pub fn without_contest<'a>(
    document: &'a Document<'a>,
    reading: &Reading,
    task: &Task,
    policy: &Policy,
) -> Option<Settlement<'a>> {
    let leaving = |outcome, reason: &str| Settlement::leaving(document, outcome, reason);
    let count = reading.options.len();
    Some(match count {
        0 if task.validate_only => leaving(Resolution::OptionsMissing, NO_OPTIONS),
        _ if task.validate_only => {
            leaving(Resolution::Decidable, "the issue lists labelled options")
        }
        _ if document.is_decided() => Settlement::clearing_flag(
            document,
            Resolution::AlreadyDecided,
            "the issue records a decision",
        ),
        _ if let Some(doubt) = reading.doubt => leaving(Resolution::Abstained, &explain(doubt)),
        _ if task.auto && task.pick.is_empty() && (count == 0 || reading.is_informal) => {
            scan(document, reading, policy)
        }
        0 => leaving(Resolution::NoOptions, NO_OPTIONS),
        1 => Settlement::clearing_flag(
            document,
            Resolution::SingleOption,
            "there is nothing to choose between",
        ),
        _ => return None,
    })
}

pub fn of_contest<'a>(contest: &Contest<'a, '_>, choice: Verdict, today: Date) -> Settlement<'a> {
    let choice = match choice {
        Ok(choice) => choice,
        Err(reason) => return Settlement::leaving(contest.document, Resolution::Abstained, reason),
    };
    let mut settlement = Settlement::choosing(contest.document, Resolution::Decided, &choice);
    for winner in contest.reading.each_of(&choice.labels) {
        settlement
            .edits
            .add_callout(winner, &format!("{} — {}", winner.title, choice.ground));
    }
    let rationale = rationale::write(contest, &choice, today);
    settlement
        .edits
        .append_to_section(&contest.reading.section, &rationale);
    settlement
}

fn explain(doubt: Doubt) -> String {
    match doubt {
        Doubt::SecondDecision { line } => {
            format!(
                "a second set of options starts at line {}; give each decision an issue of its own",
                line + 1
            )
        }
        Doubt::UnreadOption { line } => {
            format!(
                "one option was read, but line {} suggests another; label them all alike",
                line + 1
            )
        }
    }
}

/// Looks for a choice that the text has as good as made.
fn scan<'a>(document: &'a Document<'a>, reading: &Reading, policy: &Policy) -> Settlement<'a> {
    let questions = OpenQuestions::of(document);
    let is_flagged = document.flag() == Some(true);
    let locked_in = if is_flagged && questions.are_all_resolved() {
        let reason = "every open question is resolved, so the flag is for a person to clear";
        return Settlement::leaving(document, Resolution::NoActionableDecisions, reason);
    } else if reading.is_informal {
        let recommendation = Recommendation::of(document, reading, Some(&questions));
        Choice::stated(recommendation, policy)
            .map(|choice| lock_in_bullets(document, reading, &choice))
    } else if reading.hints_at_options {
        Err(
            "the issue speaks of options, but none is labelled in a way that can be read"
                .to_owned(),
        )
    } else if is_flagged {
        lock_in_phrase(document, &questions)
    } else {
        Err(format!("{NO_OPTIONS}, and asks for no decision"))
    };
    locked_in.unwrap_or_else(|reason| Settlement::leaving(document, Resolution::Unresolved, reason))
}

fn lock_in_bullets<'a>(
    document: &'a Document<'a>,
    reading: &Reading,
    choice: &Choice,
) -> Settlement<'a> {
    let mut settlement = Settlement::choosing(document, Resolution::LockedIn, choice);
    for winner in reading.each_of(&choice.labels) {
        let label = winner.label.to_string().to_lowercase();
        settlement
            .edits
            .add_callout(winner, &format!("({label}) — {}", choice.ground));
    }
    settlement
}

fn lock_in_phrase<'a>(
    document: &'a Document<'a>,
    questions: &OpenQuestions,
) -> Result<Settlement<'a>, String> {
    let phrases = Provisional::all(document, questions);
    let first = phrases
        .first()
        .ok_or_else(|| format!("{NO_OPTIONS}, and leans to nothing"))?;
    if let Some(other) = phrases.iter().find(|phrase| phrase.choice != first.choice) {
        return Err(format!(
            "the issue leans to both `{}` and `{}`",
            first.choice, other.choice
        ));
    }
    let mut settlement = Settlement::clearing_flag(
        document,
        Resolution::LockedIn,
        "it is all that the issue leans to",
    );
    settlement.selected.push(first.choice.to_owned());
    phrases
        .iter()
        .for_each(|phrase| settlement.edits.make_firm(phrase));
    Ok(settlement)
}

#[cfg(test)]
mod tests;
