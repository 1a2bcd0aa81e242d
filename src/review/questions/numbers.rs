//! Gives each question a number that keeps its meaning and is never used again.

use std::collections::{BTreeMap, HashMap};

use jiff::civil::Date;

use crate::ledger::{Question, State, Topic};

/// The questions of one pull request, or of one clone's terminal.
#[derive(Debug)]
pub struct Numbers {
    pull: u64,
    claims: BTreeMap<u32, Vec<Question>>,
    /// The lowest sound number of each topic.
    by_identity: HashMap<String, u32>,
    /// No number below this is free.
    next: u32,
}

impl Numbers {
    pub fn new(pull: u64, questions: impl IntoIterator<Item = Question>) -> Self {
        let mut claims: BTreeMap<u32, Vec<Question>> = BTreeMap::new();
        for question in questions {
            claims.entry(question.number).or_default().push(question);
        }
        let mut numbers = Self {
            pull,
            claims,
            by_identity: HashMap::new(),
            next: 1,
        };
        let highest_first = numbers.topics().rev();
        numbers.by_identity = highest_first
            .map(|(number, topic)| (topic.identity(), number))
            .collect();
        numbers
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
    pub fn topics(&self) -> impl DoubleEndedIterator<Item = (u32, &Topic)> {
        self.claims
            .keys()
            .filter_map(|&number| Some((number, self.topic(number)?)))
    }

    pub fn number_of(&self, topic: &Topic) -> Option<u32> {
        self.by_identity.get(&topic.identity()).copied()
    }

    /// The number that `topic` has, or else the first free one: a stray huge number must not use
    /// up the rest.
    pub fn assign(&mut self, topic: &Topic, today: Date) -> u32 {
        while self.claims.contains_key(&self.next) {
            self.next += 1;
        }
        let number = *self
            .by_identity
            .entry(topic.identity())
            .or_insert(self.next);
        let claims = self.claims.entry(number).or_default();
        let day = claims.pop().map_or(today, |earlier| earlier.day);
        claims.push(Question {
            pull: self.pull,
            number,
            day,
            topic: topic.clone(),
        });
        number
    }

    pub fn questions(&self) -> impl Iterator<Item = &Question> {
        self.claims.values().flatten()
    }
}
