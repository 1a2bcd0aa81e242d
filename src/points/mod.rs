//! The three decision points: their wording, the questions put at them, and the answers kept.
//!
//! An [`Item`] is one question about one subject. Its state is hashed, so that an answer is found
//! again for as long as neither the facts nor the wording change.

mod answer;
mod item;
pub mod json;
mod wording;

pub use answer::{
    Answer, LOCAL, NO, Point, STUB, SUGGEST_FROM, UNSURE, Verdict, YES, choose, prevailing,
    yes_or_no,
};
pub use item::{Item, Overflow};
pub use wording::{Blanks, Options, Wording};
