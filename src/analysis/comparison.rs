//! What sessions cost before and after advice was adopted. It describes a change and claims no
//! cause: the work itself differs from month to month.

use std::fmt;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use super::stats::{median, quantile};
use super::{Snapshot, WINDOW_DAYS};
use crate::usage::{AgentId, Usd};

/// On each side. A resampled median of fewer has an interval that is too narrow.
const MIN_SESSIONS: usize = 10;
const RESAMPLES: usize = 1000;
const TAIL: f64 = 0.025;
const SEED: u64 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Comparison {
    pub sessions_before: usize,
    pub sessions_after: usize,
    /// How many sessions each side needs.
    pub sessions_needed: usize,
    /// Absent while it is too early to tell.
    pub change: Option<Change>,
}

/// In the cost of a session.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
pub struct Change {
    pub median_before: Usd,
    pub median_after: Usd,
    /// The 95% interval of the median after less the median before, by resampling sessions.
    pub low: Usd,
    pub high: Usd,
    /// The Wasserstein-2 distance between the two sets of costs.
    pub wasserstein: Usd,
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let before = self.sessions_before;
        let after = self.sessions_after;
        let Some(change) = self.change else {
            let needed = self.sessions_needed;
            return write!(
                f,
                "Too early to tell: it takes {needed} sessions on each side, and there are \
                 {before} before and {after} after."
            );
        };
        let Change {
            median_before,
            median_after,
            low,
            high,
            ..
        } = change;
        write!(
            f,
            "The median session went from {median_before} to {median_after}, a change of between \
             {low:+} and {high:+}. "
        )?;
        f.write_str(match (low..=high).contains(&Usd::ZERO) {
            true => "That could be chance.",
            false => "The work changed too, so this does not show a cause.",
        })
    }
}

/// Compares the 30 days on either side of `adopted`, which itself belongs to neither.
pub fn before_and_after(sessions: &[&Snapshot], agent: AgentId, adopted: Date) -> Comparison {
    let costs = |direction: i64| {
        let on_this_side = |session: &&&Snapshot| {
            let days = session.day().duration_since(adopted).as_hours() / 24;
            session.session.agent == agent && (1..=WINDOW_DAYS).contains(&(days * direction))
        };
        let costs = sessions
            .iter()
            .filter(on_this_side)
            .map(|s| s.usd().dollars());
        let mut costs: Vec<f64> = costs.filter(|&cost| cost > 0.0).collect();
        costs.sort_by(f64::total_cmp);
        costs
    };
    let before = costs(-1);
    let after = costs(1);
    Comparison {
        sessions_before: before.len(),
        sessions_after: after.len(),
        sessions_needed: MIN_SESSIONS,
        change: change(before, after),
    }
}

fn change(mut before: Vec<f64>, mut after: Vec<f64>) -> Option<Change> {
    if before.len().min(after.len()) < MIN_SESSIONS {
        return None;
    }
    let wasserstein = Usd::from_dollars(wasserstein(&before, &after));
    let mut random = fastrand::Rng::with_seed(SEED);
    let mut resampled_median = |costs: &[f64]| {
        let draw = |_| costs[random.u64(..costs.len() as u64) as usize];
        median(&mut costs.iter().map(draw).collect::<Vec<_>>())
    };
    let mut changes: Vec<f64> = (0..RESAMPLES)
        .filter_map(|_| Some(resampled_median(&after)? - resampled_median(&before)?))
        .collect();
    Some(Change {
        median_before: Usd::from_dollars(median(&mut before)?),
        median_after: Usd::from_dollars(median(&mut after)?),
        low: Usd::from_dollars(quantile(&mut changes, TAIL)?),
        high: Usd::from_dollars(quantile(&mut changes, 1.0 - TAIL)?),
        wasserstein,
    })
}

/// Exact for two sorted samples: both quantile functions are steps, so walk from step to step.
/// Positions are whole multiples of `1 / (a.len() * b.len())`.
fn wasserstein(a: &[f64], b: &[f64]) -> f64 {
    let a_step = b.len() as u64;
    let b_step = a.len() as u64;
    let mut position = 0;
    let mut sum = 0.0;
    while position < a_step * b_step {
        let i = position / a_step;
        let j = position / b_step;
        let next = ((i + 1) * a_step).min((j + 1) * b_step);
        sum += (a[i as usize] - b[j as usize]).powi(2) * (next - position) as f64;
        position = next;
    }
    (sum / position as f64).sqrt()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_interval_holds_a_true_change_about_as_often_as_it_says() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut sample = |shift: f64| {
            let cost = |_| shift + (3.0 * random.f64()).exp();
            let mut costs: Vec<f64> = (0..15).map(cost).collect();
            costs.sort_by(f64::total_cmp);
            costs
        };
        let changes = (0..60).filter_map(|_| change(sample(2.0), sample(0.0)));
        let held = changes.filter(|c| (c.low..=c.high).contains(&Usd::from_cents(-200)));
        assert!(held.count() >= 54);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn the_distance_matches_pairing_off_equal_masses(
            mut a in prop::collection::vec(0.0..100.0f64, 1..12),
            mut b in prop::collection::vec(0.0..100.0f64, 1..12),
        ) {
            a.sort_by(f64::total_cmp);
            b.sort_by(f64::total_cmp);
            let repeat = |values: &[f64], times| -> Vec<f64> {
                values.iter().flat_map(|&value| vec![value; times]).collect()
            };
            let pairs = repeat(&a, b.len()).into_iter().zip(repeat(&b, a.len()));
            let squares: f64 = pairs.map(|(x, y)| (x - y).powi(2)).sum();
            let naive = (squares / (a.len() * b.len()) as f64).sqrt();
            prop_assert!((wasserstein(&a, &b) - naive).abs() < 1e-9);
        }
    }
}
