//! The question behind each verdict, and the answer that counts for it.
//!
//! Questions are derived from ledger rows alone. So whoever holds the rows arrives at the same
//! state hash, and finds an answer that someone else has paid for.

use crate::analysis::{Advice, Outlier, WINDOW_DAYS};
use crate::ledger::State;
use crate::link::{self, Link};
use crate::points::{self, Answer, Item};
use crate::vendors;

/// What stands in for an answer that the ledger lacks.
#[derive(Debug, Clone, Default)]
pub struct Fallback {
    /// Answers of this run that may not be stored.
    pub unsaved: Vec<Answer>,
    /// Ask vendor `local` on the spot. It is free, and gives the same answer to everyone.
    pub embedded: bool,
}

impl Fallback {
    pub fn embedded() -> Self {
        Self {
            embedded: true,
            ..Self::default()
        }
    }

    /// The answer that counts for `item`.
    pub fn answer(&self, state: &State, item: &Item) -> Option<Answer> {
        let unsaved = self
            .unsaved
            .iter()
            .filter(|answer| answer.state_sha == item.state_sha);
        let known = points::prevailing(stored(state, item).chain(unsaved)).cloned();
        known.or_else(|| self.embedded.then(|| vendors::embedded_answer(item)))
    }
}

/// Every vendor's answer to `item` in the ledger.
pub fn stored<'a>(state: &'a State, item: &Item) -> impl Iterator<Item = &'a Answer> + use<'a> {
    let prefix = format!("{}/{}/", item.point, item.state_sha);
    state.answers.with_prefix(&prefix)
}

pub fn about_link(link: &Link) -> Item {
    Item::link(link.subject(), link::facts(link), link.session_day)
}

pub fn about_outlier(outlier: &Outlier) -> Item {
    Item::outlier(outlier.subject.clone(), outlier.facts.clone(), outlier.day)
}

pub fn about_advice(advice: &Advice) -> Item {
    Item::recommendation(
        advice.subject.clone(),
        advice.facts.clone(),
        advice.day,
        advice.title,
        advice.agent.as_str(),
        WINDOW_DAYS as u32,
    )
}
