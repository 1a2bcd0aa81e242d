//! Four scores from 0 to 3 for an option, counted from its evidence and its wording.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::Existing;

/// Each dimension's name, and what a high score means.
pub const DIMENSIONS: [(&str, &str); 4] = [
    ("Consistency", "fits the patterns that the code already has"),
    ("Simplicity", "needs little new code"),
    ("Testability", "is easy to test by itself"),
    ("Risk", "keeps its risk contained"),
];

const TOP: usize = 3;
const MANY_WORDS: usize = 120;
const BUILDING_WORDS: &str = "new introduce introduces create creates build builds";
const RISK_WORDS: &str =
    "breaking brittle deadlock fragile invasive irreversible migrate migration race rewrite risky";

/// Higher is better in each, so a `risk` of 3 is the safest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Scores {
    pub consistency: usize,
    pub simplicity: usize,
    pub testability: usize,
    pub risk: usize,
    pub total: usize,
}

impl Scores {
    /// In the order of [`DIMENSIONS`].
    pub fn new(each: [usize; 4]) -> Self {
        let [consistency, simplicity, testability, risk] = each;
        Self {
            consistency,
            simplicity,
            testability,
            risk,
            total: each.iter().sum(),
        }
    }

    pub fn each(self) -> [usize; 4] {
        [
            self.consistency,
            self.simplicity,
            self.testability,
            self.risk,
        ]
    }

    pub(super) fn count(existing: &[Existing], missing: usize, description: &str) -> Self {
        let found = existing.len();
        let consistency = match (100 * found).checked_div(found + missing) {
            _ if found == 0 => 0,
            Some(..60) => 1,
            Some(90..) if found >= 3 => 3,
            _ => 2,
        };
        let words = affirmed_words(description);
        let occurrences = |list: &str| list.split(' ').filter(|word| words.contains(*word)).count();
        let burdens = [
            missing >= 1,
            missing >= 3,
            description.split_whitespace().count() > MANY_WORDS,
            occurrences(BUILDING_WORDS) > 0,
        ];
        Self::new([
            consistency,
            TOP.saturating_sub(burdens.into_iter().filter(|applies| *applies).count()),
            TOP.min(existing.iter().filter(|name| name.tests.count > 0).count()),
            TOP.saturating_sub(occurrences(RISK_WORDS)),
        ])
    }

    /// The position of the top total. A tie goes to consistency, then to the earlier option.
    pub fn leader(scores: impl Iterator<Item = Self>) -> Option<usize> {
        let rank =
            |(_, scores): &(usize, Self)| std::cmp::Reverse((scores.total, scores.consistency));
        scores
            .enumerate()
            .min_by_key(rank)
            .map(|(position, _)| position)
    }
}

/// "No migration" and "non-breaking" are not marks against an option.
fn affirmed_words(text: &str) -> BTreeSet<String> {
    let text = text.to_lowercase();
    let words = || {
        text.split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
    };
    let pairs = [""].into_iter().chain(words()).zip(words());
    let affirmed =
        pairs.filter(|(previous, _)| !matches!(*previous, "no" | "non" | "not" | "without"));
    affirmed.map(|(_, word)| word.to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::issue::evidence::{Place, Sightings};

    fn scores(found: usize, missing: usize, description: &str) -> [usize; 4] {
        let name = Existing {
            name: "tide".to_owned(),
            at: Place {
                file: "tide.rs".to_owned(),
                line: Some(1),
            },
            uses: Sightings::default(),
            tests: Sightings {
                count: 1,
                first: Vec::new(),
            },
        };
        Scores::count(&vec![name; found], missing, description).each()
    }

    #[test]
    fn scores_follow_the_counts_and_stay_in_range() {
        assert_eq!(scores(0, 0, ""), [0, 3, 0, 3]);
        assert_eq!(scores(1, 1, "A new, fragile rewrite"), [1, 1, 1, 1]);
        assert_eq!(scores(2, 0, "No migration; non-breaking"), [2, 3, 2, 3]);
        assert_eq!(scores(3, 2, ""), [2, 2, 3, 3]);
        assert_eq!(scores(9, 1, ""), [3, 2, 3, 3]);
        assert_eq!(
            scores(0, 3, &"build risky brittle breaking race ".repeat(30)),
            [0; 4]
        );
    }

    #[test]
    fn ties_go_to_consistency_and_then_to_the_earlier_option() {
        let each = [[1, 3, 0, 0], [2, 2, 0, 0], [2, 0, 2, 0], [3, 0, 0, 0]];
        assert_eq!(Scores::leader(each.into_iter().map(Scores::new)), Some(1));
    }
}
