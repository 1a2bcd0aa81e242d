//! What each topic offers, and what an answer to it rules.

use std::collections::BTreeSet;

use super::Select;
use crate::ledger::{Choice, Subject, Topic};
use crate::report::words::short_sha;

const LINK: [Choice; 2] = [Choice::Yes, Choice::No];
const ADVICE: [Choice; 3] = [Choice::Adopt, Choice::Dismiss, Choice::Later];
const GATE: [Choice; 3] = [Choice::Continue, Choice::Adjust, Choice::Split];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Answer {
    /// One choice for each of the topic's subjects.
    Rule(Vec<Choice>),
    Revoke,
}

pub fn label(choice: Choice) -> &'static str {
    match choice {
        Choice::Yes => "Link it",
        Choice::No => "Leave it out",
        Choice::Adopt => "Adopt",
        Choice::Dismiss => "Dismiss",
        Choice::Later => "Later",
        Choice::Continue => "Continue",
        Choice::Adjust => "Adjust",
        Choice::Split => "Split",
    }
}

/// `None` where any number of commits may be picked.
fn exclusive_choices(topic: &Topic) -> Option<&'static [Choice]> {
    match topic {
        Topic::Link { commits, .. } if commits.len() > 1 => None,
        Topic::Link { .. } => Some(&LINK),
        Topic::Advice { .. } => Some(&ADVICE),
        Topic::Gate { .. } => Some(&GATE),
    }
}

pub fn select(topic: &Topic) -> Select {
    exclusive_choices(topic).map_or(Select::Multi, |_| Select::Single)
}

pub fn labels(topic: &Topic) -> Vec<String> {
    match (topic, exclusive_choices(topic)) {
        (Topic::Link { commits, .. }, None) => {
            let shas = commits.iter().map(|commit| short_sha(&commit.sha));
            shas.chain(["None"]).map(String::from).collect()
        }
        (_, choices) => choices
            .into_iter()
            .flatten()
            .map(|&choice| label(choice).into())
            .collect(),
    }
}

pub fn subjects(topic: &Topic) -> Vec<Subject> {
    match topic.clone() {
        Topic::Link { session, commits } => {
            let link = |commit| Subject::Link {
                session: session.clone(),
                commit,
            };
            commits.into_iter().map(link).collect()
        }
        Topic::Advice { subject, saving } => vec![Subject::Advice { subject, saving }],
        Topic::Gate { workflow, gate } => vec![Subject::Gate { workflow, gate }],
    }
}

/// Reads the words of an answer, or says what is unclear about them. Every word must name an
/// option, by its letter or its label: a guess could authorise what nobody chose.
pub fn read(topic: &Topic, words: &[String]) -> Result<Answer, String> {
    if words == ["revoke"] {
        return Ok(Answer::Revoke);
    }
    let labels = labels(topic);
    let choices = exclusive_choices(topic);
    let offered = || {
        let each = ('A'..='Z')
            .zip(&labels)
            .map(|(letter, label)| format!("{letter} ({label})"));
        each.collect::<Vec<_>>().join(", ")
    };
    let picked = picks(words, &labels, choices)
        .ok_or_else(|| format!("the answer is not plainly one of {}", offered()))?;
    let Some(&last) = picked.last() else {
        return Err(format!("no option was given; choose from {}", offered()));
    };
    let none = labels.len() - 1;
    match choices {
        Some(choices) if picked.len() == 1 => Ok(Answer::Rule(vec![choices[last]])),
        Some(_) => Err(format!("choose only one of {}", offered())),
        None if last == none && picked.len() > 1 => {
            Err("None cannot be chosen with a commit".into())
        }
        None => {
            let choice = |commit| {
                if picked.contains(&commit) {
                    Choice::Yes
                } else {
                    Choice::No
                }
            };
            Ok(Answer::Rule((0..none).map(choice).collect()))
        }
    }
}

fn picks(
    mut words: &[String],
    labels: &[String],
    choices: Option<&[Choice]>,
) -> Option<BTreeSet<usize>> {
    let mut names: Vec<(String, Option<usize>)> = vec![("option".into(), None)];
    for (index, (letter, label)) in ('a'..='z').zip(labels).enumerate() {
        names.extend([letter.to_string(), label.to_lowercase()].map(|name| (name, Some(index))));
    }
    if choices == Some(&LINK) {
        names.extend([("yes".into(), Some(0)), ("no".into(), Some(1))]);
    }
    let mut picked = BTreeSet::new();
    while !words.is_empty() {
        let (length, index) = names.iter().find_map(|(name, index)| {
            let length = name.split(' ').count();
            name.split(' ')
                .eq(words.get(..length)?)
                .then_some((length, *index))
        })?;
        picked.extend(index);
        words = &words[length..];
    }
    Some(picked)
}
