//! Vendor `local` on the stage's facts. They are only totals, so it is less sure than in `run`.

mod advice;
mod link;
mod outlier;
#[cfg(test)]
mod tests;

use crate::points::{Item, Point, yes_or_no};

pub fn decide(item: &Item) -> Vec<(&'static str, f64)> {
    let facts = item.facts();
    match item.point {
        Point::CommitLink => yes_or_no(link::p_yes(&facts)),
        Point::OutlierExplanation => outlier::distribution(&facts),
        Point::Recommendation => yes_or_no(advice::p_yes(&facts, &item.subject)),
    }
}
