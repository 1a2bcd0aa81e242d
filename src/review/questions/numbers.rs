//! Gives each question a number that keeps its meaning and is never used again.

use std::collections::BTreeMap;

use jiff::civil::Date;

use crate::ledger::{Question, State, Topic};

/// The questions of one pull request, or of one clone's terminal.
#[derive(Debug)]
pub struct Numbers {
    pull: u64,
    claims: BTreeMap<u32, Vec<Question>>,
}

impl Numbers {
    pub fn new(pull: u64, questions: impl IntoIterator<Item = Question>) -> Self {
        let mut claims: BTreeMap<u32, Vec<Question>> = BTreeMap::new();
        for question in questions {
            claims.entry(question.number).or_default().push(question);
        }
        Self { pull, claims }
    }

    pub fn of_pull(state: &State, pull: u64) -> Self {
        Self::new(
            pull,
            state.questions.with_prefix(&format!("{pull}/")).cloned(),
        )
    }

    /// A number that two topics claim, by a race or by forgery, means nothing.
    pub fn topic(&self, number: u32) -> Option<&Topic> {
        match self.claims.get(&number)?.as_slice() {
            [question] => Some(&question.topic),
            _ => None,
        }
    }

    /// Lowest number first.
    pub fn topics(&self) -> impl Iterator<Item = (u32, &Topic)> {
        self.claims
            .keys()
            .filter_map(|&number| Some((number, self.topic(number)?)))
    }

    pub fn find(&self, mut is_wanted: impl FnMut(&Topic) -> bool) -> Option<(u32, Topic)> {
        let (number, topic) = self.topics().find(|(_, topic)| is_wanted(topic))?;
        Some((number, topic.clone()))
    }

    /// The number that `topic` has, or else the next.
    pub fn assign(&mut self, topic: &Topic, today: Date) -> u32 {
        let identity = topic.identity();
        let Some((number, _)) = self.find(|known| known.identity() == identity) else {
            return self.assign_afresh(topic, today);
        };
        for question in self.claims.entry(number).or_default() {
            question.topic = topic.clone();
        }
        number
    }

    fn assign_afresh(&mut self, topic: &Topic, day: Date) -> u32 {
        // The first free one, so that a stray huge number cannot use up the rest.
        let number = (1..u32::MAX)
            .find(|n| !self.claims.contains_key(n))
            .unwrap_or(u32::MAX);
        let (pull, topic) = (self.pull, topic.clone());
        self.claims.insert(
            number,
            vec![Question {
                pull,
                number,
                day,
                topic,
            }],
        );
        number
    }

    pub fn questions(&self) -> impl Iterator<Item = &Question> {
        self.claims.values().flatten()
    }
}
