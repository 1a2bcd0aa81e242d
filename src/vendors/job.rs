//! One question on its way to one vendor.

use std::borrow::Cow;

use crate::decide::Question;
use crate::points::Item;

pub struct Job<'a> {
    pub state: &'a str,
    pub question: Cow<'a, Question>,
    /// Set at a decision point, where vendor `local` decides from the item's facts.
    pub item: Option<&'a Item>,
}

impl<'a> Job<'a> {
    pub fn new(state: &'a str, question: Question) -> Self {
        Self {
            state,
            question: Cow::Owned(question),
            item: None,
        }
    }

    pub fn of(item: &'a Item) -> Self {
        Self {
            state: &item.state,
            question: Cow::Borrowed(&item.question),
            item: Some(item),
        }
    }
}
