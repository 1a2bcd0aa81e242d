//! Watches whether work got worse after a change. It shows no cause, as the work changes too.

use schemars::JsonSchema;
use serde::Serialize;

use super::stats::median;

/// With fewer commits on a side, only harm so gross that the test finds it can be told.
const ENOUGH_COMMITS: usize = 20;
/// For each of the two tests, so that together they raise a false alarm one time in twenty.
const SIGNIFICANCE: f64 = 0.025;

#[derive(Debug, Clone, Copy)]
pub struct CommitOutcome {
    pub is_reverted: bool,
    pub requests: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Harm {
    pub verdict: HarmVerdict,
    pub before: Commits,
    pub after: Commits,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum HarmVerdict {
    Unsure,
    NoSign,
    MoreReverts,
    MoreRequests,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
pub struct Commits {
    pub commits: usize,
    pub reverted: usize,
    pub median_requests: Option<f64>,
}

impl Harm {
    /// Uses Fisher's exact test on reverts, and on commits above the median of requests.
    pub fn between(before: &[CommitOutcome], after: &[CommitOutcome]) -> Self {
        let has_risen = |is_bad: &dyn Fn(&&CommitOutcome) -> bool| {
            let sides =
                [before, after].map(|side| (side.iter().filter(is_bad).count(), side.len()));
            chance_of_rise(sides[0], sides[1]) < SIGNIFICANCE
        };
        let usual = Commits::of(&[before, after].concat()).median_requests;
        let verdict = if has_risen(&|commit| commit.is_reverted) {
            HarmVerdict::MoreReverts
        } else if has_risen(&|commit| Some(commit.requests as f64) > usual) {
            HarmVerdict::MoreRequests
        } else if before.len().min(after.len()) < ENOUGH_COMMITS {
            HarmVerdict::Unsure
        } else {
            HarmVerdict::NoSign
        };
        Self {
            verdict,
            before: Commits::of(before),
            after: Commits::of(after),
        }
    }
}

impl Commits {
    fn of(commits: &[CommitOutcome]) -> Self {
        let mut requests = Vec::from_iter(commits.iter().map(|commit| commit.requests as f64));
        Self {
            commits: commits.len(),
            reverted: commits.iter().filter(|commit| commit.is_reverted).count(),
            median_requests: median(&mut requests),
        }
    }
}

/// The chance that at least so many of the bad ones fall on the later side, if nothing changed.
/// Each side is its bad ones and its size.
fn chance_of_rise(before: (usize, usize), after: (usize, usize)) -> f64 {
    let bad = before.0 + after.0;
    let all = before.1 + after.1;
    let mut ln_factorial = vec![0.0];
    for n in 1..=all {
        ln_factorial.push(ln_factorial[n - 1] + (n as f64).ln());
    }
    let ln_choose = |n: usize, k: usize| ln_factorial[n] - ln_factorial[k] - ln_factorial[n - k];
    let chance = |later: usize| {
        (ln_choose(after.1, later) + ln_choose(before.1, bad - later) - ln_choose(all, bad)).exp()
    };
    (after.0..=bad.min(after.1)).map(chance).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_exact_test_gives_the_lady_tasting_tea_her_odds() {
        assert!((chance_of_rise((0, 4), (4, 4)) - 1.0 / 70.0).abs() < 1e-12);
        assert!((chance_of_rise((1, 4), (3, 4)) - 17.0 / 70.0).abs() < 1e-12);
        assert_eq!(chance_of_rise((0, 0), (0, 0)), 1.0);
    }

    #[test]
    fn harm_is_told_only_with_evidence() {
        let side = |commits: u64, reverted: u64, requests: u64| {
            Vec::from_iter((0..commits).map(|index| CommitOutcome {
                is_reverted: index < reverted,
                requests: requests + index,
            }))
        };
        let verdict = |after: Vec<_>| Harm::between(&side(30, 1, 20), &after).verdict;
        assert_eq!(verdict(side(4, 1, 30)), HarmVerdict::Unsure);
        assert_eq!(verdict(side(30, 2, 21)), HarmVerdict::NoSign);
        assert_eq!(verdict(side(30, 9, 20)), HarmVerdict::MoreReverts);
        assert_eq!(verdict(side(30, 1, 40)), HarmVerdict::MoreRequests);
    }
}
