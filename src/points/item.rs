//! One question at a decision point: its facts, the state that a vendor is shown, and its hash.

use std::borrow::Cow;
use std::sync::Arc;

use jiff::civil::Date;
use serde_json::Value;

use super::json::{self, Style};
use super::{Blanks, NO, Options, Point, Wording, YES};
use crate::decide::{self, Kind, Probabilities, Question};

const MAX_STATE_CHARACTERS: usize = 6000;

#[derive(Debug, Clone)]
pub struct Item {
    pub point: Point,
    pub subject: String,
    facts: Facts,
    pub state: String,
    pub state_sha: String,
    pub question: Arc<Question>,
    /// The options as they are worded, which names the keys of an answer.
    pub options: Arc<Options>,
    /// The day of the newest session that it is about.
    pub day: Date,
    /// Its facts may still change, so no remote vendor is paid to answer it.
    pub embedded_only: bool,
}

/// All the facts, even where the state had to leave some out.
#[derive(Debug, Clone)]
enum Facts {
    Parsed(Value),
    /// As text they take a tenth of the memory.
    Written(Box<str>),
}

/// The part that is dropped when a state is too long.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Overflow {
    /// The ends of its lists, so that every kind of fact stays.
    DropListTails,
    /// Its end, wherever that falls.
    Cut,
}

impl Item {
    pub fn link(subject: impl Into<String>, facts: Value, day: Date) -> Self {
        Self::built_in(
            Point::CommitLink,
            Blanks::default(),
            subject.into(),
            facts,
            day,
        )
    }

    pub fn outlier(subject: impl Into<String>, facts: Value, day: Date) -> Self {
        Self::built_in(
            Point::OutlierExplanation,
            Blanks::default(),
            subject.into(),
            facts,
            day,
        )
    }

    /// The subject is the recommendation's id, and after a `/` whatever narrows it.
    pub fn recommendation(
        subject: impl Into<String>,
        facts: Value,
        day: Date,
        candidate: &str,
        harness: &str,
        days: u32,
    ) -> Self {
        let days = &days.to_string();
        let blanks = Blanks {
            candidate,
            harness,
            days,
        };
        Self::built_in(Point::Recommendation, blanks, subject.into(), facts, day)
    }

    fn built_in(point: Point, blanks: Blanks, subject: String, facts: Value, day: Date) -> Self {
        let wording = Wording::built_in(point);
        Self::new(
            wording,
            blanks,
            subject,
            facts,
            day,
            Overflow::DropListTails,
        )
    }

    pub fn new(
        wording: &Wording,
        blanks: Blanks,
        subject: String,
        mut facts: Value,
        day: Date,
        overflow: Overflow,
    ) -> Self {
        facts.sort_all_objects();
        let state = state(&wording.intro.fill(blanks), &facts, overflow);
        let question = wording.question(blanks);
        Self {
            point: wording.point,
            subject,
            facts: Facts::Parsed(facts),
            state_sha: wording.hash(&state, &question.text),
            state,
            question,
            options: Arc::clone(&wording.options),
            day,
            embedded_only: false,
        }
    }

    pub fn facts(&self) -> Cow<'_, Value> {
        match &self.facts {
            Facts::Parsed(facts) => Cow::Borrowed(facts),
            Facts::Written(text) => Cow::Owned(serde_json::from_str(text).unwrap_or_default()),
        }
    }

    /// Keeps the facts as text, which saves memory when thousands of items are held.
    pub fn pack_facts(&mut self) {
        self.facts = Facts::Written(self.facts().to_string().into());
    }

    /// The probabilities of its question, under this item's option names.
    pub fn relabel(&self, canonical: &Probabilities) -> Probabilities {
        let relabelled = self.options.keys().filter_map(|name| {
            let key = match (self.question.kind, name.as_str()) {
                (Kind::Boolean, YES) => decide::TRUE,
                (Kind::Boolean, NO) => decide::FALSE,
                (_, name) => name,
            };
            Some((name.clone(), *canonical.get(key)?))
        });
        relabelled.collect()
    }
}

fn state(intro: &str, facts: &Value, overflow: Overflow) -> String {
    let render = |facts: &Value| format!("{intro} {}", json::to_string(facts, Style::Compact));
    let end = |text: &str| {
        let may_overflow = text.len() > MAX_STATE_CHARACTERS;
        let beyond = may_overflow.then(|| text.char_indices().nth(MAX_STATE_CHARACTERS));
        beyond.flatten().map(|(at, _)| at)
    };
    let mut text = render(facts);
    if overflow == Overflow::DropListTails && end(&text).is_some() {
        let lengths: Vec<usize> = (1..=MAX_STATE_CHARACTERS / 2).collect();
        let kept = lengths.partition_point(|kept| end(&render(&heads(facts, *kept))).is_none());
        text = render(&heads(facts, kept));
    }
    text.truncate(end(&text).unwrap_or(text.len()));
    text
}

/// `facts` with at most `kept` entries in each list, and a count of those left out beside it.
fn heads(facts: &Value, kept: usize) -> Value {
    match facts {
        Value::Array(list) => list
            .iter()
            .take(kept)
            .map(|entry| heads(entry, kept))
            .collect(),
        Value::Object(fields) => {
            let mut shortened = serde_json::Map::new();
            for (name, value) in fields {
                shortened.insert(name.clone(), heads(value, kept));
                if let Some(list) = value.as_array().filter(|list| list.len() > kept) {
                    shortened.insert(format!("{name}_omitted"), (list.len() - kept).into());
                }
            }
            shortened.into()
        }
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_state_hashes_as_it_does_in_opentokenmini() {
        let file = json!({"commit_link": {
            "kind": "noul", "intro": "Café:", "question": "Keep it?",
            "options": {"yes": "fine", "no": null},
        }});
        let wording = Wording::read(&file, Point::CommitLink).unwrap();
        let facts = json!({"n": 100.0, "a": {"é": 0.00001}});
        let item = Item::new(
            &wording,
            Blanks::default(),
            "s".into(),
            facts,
            Date::ZERO,
            Overflow::Cut,
        );
        assert_eq!(item.state, r#"Café: {"a":{"\u00e9":1e-05},"n":100.0}"#);
        assert_eq!(item.state_sha, "8167591da83734d2");
    }

    #[test]
    fn an_oversized_state_keeps_its_end_and_counts_what_it_dropped() {
        let facts = json!({"commits": vec![json!({"added": 12345}); 900], "session": {"calls": 7}});
        let item = Item::link("s", facts, Date::ZERO);
        assert!(
            (5980..=6000).contains(&item.state.len()),
            "{}",
            item.state.len()
        );
        let shown: Value =
            serde_json::from_str(&item.state[item.state.find('{').unwrap()..]).unwrap();
        let kept = shown["commits"].as_array().unwrap().len();
        assert_eq!(shown["commits_omitted"], 900 - kept);
        assert_eq!(shown["session"]["calls"], 7);
    }
}
