//! The three decision points: their wording, and the questions put at them.

mod answer;

pub use answer::{Answer, Point};
