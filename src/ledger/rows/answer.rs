//! Vendors' answers.

use super::plausible;
use crate::ledger::{Fact, Partition};
use crate::points::Answer;

impl Fact for Answer {
    const KIND: &'static str = "answer";
    const REVISABLE: bool = false;
    type Rank = u32;

    fn key(&self) -> String {
        let point = serde_json::to_value(self.point).unwrap_or_default();
        let point = point.as_str().unwrap_or_default();
        [
            point,
            &self.state_sha,
            &self.vendor,
            &self.requested_model,
            &self.method,
        ]
        .join("/")
    }

    fn partition(&self) -> Partition {
        Partition::Day(self.day)
    }

    fn rank(&self) -> u32 {
        self.generation
    }

    fn is_plausible(&self) -> bool {
        let names = [&self.subject, &self.model, &self.choice].into_iter();
        let names = names.chain(self.probabilities.keys());
        names.map(String::as_str).all(plausible::name)
            && plausible::count(self.generation.into())
            && (self.probabilities.values().copied()).all(plausible::probability)
    }
}
