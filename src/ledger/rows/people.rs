//! Questions put to people, the replies that were applied, and the rulings that came of them.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::plausible;
use crate::ledger::{Fact, Shelf};

/// The number that a subject has on one pull request, for good.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Question {
    pub pull: u64,
    /// A hash of what is asked about.
    pub subject: String,
    pub number: u32,
}

impl Fact for Question {
    const KIND: &'static str = "question";
    const REVISABLE: bool = false;
    type Rank = ();

    fn key(&self) -> String {
        format!("{}/{}", self.pull, self.subject)
    }

    fn shelf(&self) -> Shelf {
        Shelf::Pull(self.pull)
    }

    fn rank(&self) {}

    fn is_plausible(&self) -> bool {
        plausible::count(self.number.into())
    }
}

/// A reply that has been applied.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Event {
    pub pull: u64,
    pub comment: u64,
}

impl Fact for Event {
    const KIND: &'static str = "event";
    const REVISABLE: bool = false;
    type Rank = ();

    fn key(&self) -> String {
        format!("{}/{}", self.pull, self.comment)
    }

    fn shelf(&self) -> Shelf {
        Shelf::Pull(self.pull)
    }

    fn rank(&self) {}

    fn is_plausible(&self) -> bool {
        true
    }
}

/// What a person decided.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Ruling {
    /// A hash of the question.
    pub question: String,
    /// The pull request with which it is filed. With none, it is filed under `day`.
    pub pull: Option<u64>,
    #[schemars(with = "String")]
    pub day: Date,
    pub generation: u32,
}

impl Fact for Ruling {
    const KIND: &'static str = "ruling";
    const REVISABLE: bool = false;
    type Rank = u32;

    fn key(&self) -> String {
        self.question.clone()
    }

    fn shelf(&self) -> Shelf {
        self.pull.map_or(Shelf::Day(self.day), Shelf::Pull)
    }

    fn rank(&self) -> u32 {
        self.generation
    }

    fn is_plausible(&self) -> bool {
        plausible::count(self.generation.into())
    }
}
