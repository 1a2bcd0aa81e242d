//! The verdict on a step of a policy, once its evidence has been checked.

use schemars::JsonSchema;
use serde::Serialize;

use super::Check;

/// From the boldest to the most cautious.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Act,
    /// Go on, in a reduced way.
    Degrade,
    Abstain,
}

impl Verdict {
    pub fn of(checks: &[Check], has_action: bool, degraded: bool) -> Self {
        if checks.iter().any(Check::stops_action) {
            Self::Abstain
        } else if has_action {
            Self::Act
        } else if degraded {
            Self::Degrade
        } else {
            Self::Abstain
        }
    }

    /// The whole is as cautious as its most cautious part, and nothing at all is no ground to act.
    pub fn compose(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().max().unwrap_or(Self::Abstain)
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::{Abstain, Act, Degrade};
    use super::*;

    #[test]
    fn a_failed_check_outranks_an_action_unless_it_only_advises() {
        let failed = || Check::support(Some(0.1)).unwrap();
        assert_eq!(Verdict::of(&[failed()], true, true), Abstain);
        assert_eq!(Verdict::of(&[failed().advisory_if(true)], true, true), Act);
        assert_eq!(Verdict::of(&[], false, true), Degrade);
        assert_eq!(Verdict::of(&[], false, false), Abstain);
    }

    #[test]
    fn parts_compose_to_the_most_cautious() {
        assert_eq!(Verdict::compose([Act, Act]), Act);
        assert_eq!(Verdict::compose([Act, Degrade]), Degrade);
        assert_eq!(Verdict::compose([Degrade, Abstain, Act]), Abstain);
        assert_eq!(Verdict::compose([]), Abstain);
    }
}
