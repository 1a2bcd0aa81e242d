//! A vendor's answer at a decision point, as the ledger keeps it.

use std::cmp::Reverse;
use std::fmt;

use indexmap::IndexMap;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::decide::Probabilities;

pub const YES: &str = "yes";
pub const NO: &str = "no";
/// The choice when no option leads by enough.
pub const UNSURE: &str = "unsure";
/// The vendors that are built in.
pub const LOCAL: &str = "local";
pub const STUB: &str = "stub";

/// 0.2, in the ten-thousandths that answers are rounded to, so that 0.6 against 0.4 reaches it.
const MIN_LEAD: i64 = 2000;
pub const SUGGEST_FROM: f64 = 0.7;
const SKIP_UP_TO: f64 = 0.3;

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Point {
    OutlierExplanation,
    Recommendation,
    CommitLink,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Answer {
    pub point: Point,
    pub subject: String,
    pub state_sha: String,
    /// The day of the newest session that it is about.
    #[schemars(with = "String")]
    pub day: Date,
    pub vendor: String,
    /// The model that was asked for.
    pub requested_model: String,
    /// How the distribution was obtained, such as `native`, `logprobs` or `stated`.
    pub method: String,
    /// The model that replied.
    pub model: String,
    /// Raised by `--again`.
    pub generation: u32,
    /// Rounded to four decimals, so they need not add up to 1.
    pub probabilities: IndexMap<String, f64>,
    /// An option, or `unsure`.
    pub choice: String,
}

/// The verdict on a piece of advice, from its probability of yes.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Suggest,
    Skip,
    Unsure,
}

impl Verdict {
    pub fn of(p_yes: f64) -> Self {
        if p_yes >= SUGGEST_FROM {
            Self::Suggest
        } else if p_yes <= SKIP_UP_TO {
            Self::Skip
        } else {
            Self::Unsure
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Point {
    pub const ALL: [Self; 3] = [
        Self::OutlierExplanation,
        Self::Recommendation,
        Self::CommitLink,
    ];
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Answer {
    pub fn p_yes(&self) -> Option<f64> {
        self.probabilities.get(YES).copied()
    }

    /// Whether it is vendor `local`'s first answer about a link, and leaves no doubt.
    pub fn only_repeats_link(&self) -> bool {
        self.point == Point::CommitLink
            && self.vendor == LOCAL
            && self.generation == 0
            && self.is_settled()
    }

    /// Whether there is no need to ask a higher rung.
    pub fn is_settled(&self) -> bool {
        match self.point {
            Point::Recommendation => {
                (self.p_yes()).is_some_and(|p_yes| Verdict::of(p_yes) != Verdict::Unsure)
            }
            Point::OutlierExplanation | Point::CommitLink => self.choice != UNSURE,
        }
    }

    /// A link's subject begins with its session's id, and an outlier's ends with it.
    pub fn is_about(&self, session_id: &str) -> bool {
        let subject = &self.subject;
        match self.point {
            Point::CommitLink => subject
                .rsplit_once(':')
                .is_some_and(|(id, _)| id == session_id),
            Point::OutlierExplanation => subject.splitn(3, ':').nth(2) == Some(session_id),
            Point::Recommendation => false,
        }
    }

    pub fn is_remote(&self) -> bool {
        self.vendor != LOCAL && self.vendor != STUB
    }

    /// A total order on content, so that the order of reading never picks the winner.
    fn rank(&self) -> impl Ord + '_ {
        let figures = self.probabilities.iter().map(|(key, p)| (key, p.to_bits()));
        let names = (
            &self.vendor,
            &self.requested_model,
            &self.method,
            &self.model,
        );
        let rest = (
            &self.choice,
            figures.collect::<Vec<_>>(),
            &self.subject,
            self.day,
        );
        (
            (self.is_remote(), self.vendor != STUB),
            self.generation,
            self.is_settled(),
            self.method == "native",
            Reverse((names, rest)),
        )
    }
}

/// Of several answers to one state, the one that counts: a remote vendor's before an embedded
/// one's, then the one asked for again most recently, then one that settles the question.
pub fn prevailing<'a>(answers: impl IntoIterator<Item = &'a Answer>) -> Option<&'a Answer> {
    answers.into_iter().max_by(|a, b| a.rank().cmp(&b.rank()))
}

pub fn yes_or_no(p_yes: f64) -> Vec<(&'static str, f64)> {
    vec![(YES, p_yes), (NO, 1.0 - p_yes)]
}

/// The option that leads by 0.2 or more, else [`UNSURE`].
pub fn choose(rounded: &Probabilities) -> &str {
    let mut ranked: Vec<(i64, &str)> = (rounded.iter())
        .map(|(option, p)| ((p * 1e4).round() as i64, option.as_str()))
        .collect();
    ranked.sort_unstable_by_key(|(points, _)| Reverse(*points));
    let second = ranked.get(1).map_or(0, |(points, _)| *points);
    match ranked.first() {
        Some((first, option)) if first.saturating_sub(second) >= MIN_LEAD => option,
        _ => UNSURE,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answer(vendor: &str, generation: u32, p_yes: f64) -> Answer {
        let probabilities: Probabilities =
            [("yes".into(), p_yes), ("no".into(), 1.0 - p_yes)].into();
        Answer {
            point: Point::CommitLink,
            subject: "s".into(),
            state_sha: "0".repeat(16),
            day: Date::ZERO,
            vendor: vendor.into(),
            requested_model: "m".into(),
            method: "native".into(),
            model: "m".into(),
            generation,
            choice: choose(&probabilities).into(),
            probabilities,
        }
    }

    #[test]
    fn a_lead_of_exactly_a_fifth_picks() {
        assert_eq!(answer("jev", 0, 0.6).choice, "yes");
        assert_eq!(answer("jev", 0, 0.4).choice, "no");
        assert_eq!(answer("jev", 0, 0.5999).choice, UNSURE);
        assert_eq!(choose(&Probabilities::new()), UNSURE);
    }

    #[test]
    fn verdicts_include_their_thresholds() {
        use Verdict::{Skip, Suggest, Unsure};
        assert_eq!(
            [0.7, 0.6999, 0.3001, 0.3].map(Verdict::of),
            [Suggest, Unsure, Unsure, Skip]
        );
    }

    #[test]
    fn the_same_answer_prevails_in_any_order() {
        let weakest_first = [
            answer(STUB, 9, 0.9),
            answer(LOCAL, 5, 0.9),
            answer("d1", 0, 0.5),
            answer("openai", 0, 0.9),
            answer("jev", 0, 0.1),
            answer("jev", 1, 0.5),
        ];
        for count in 1..=weakest_first.len() {
            let answers = &weakest_first[..count];
            assert_eq!(prevailing(answers), answers.last());
            assert_eq!(prevailing(answers.iter().rev()), answers.last());
        }
    }
}
