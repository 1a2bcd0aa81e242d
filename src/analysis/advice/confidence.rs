//! How surely a saving is large enough to matter, and the facts that say so.
//!
//! A new fact is a new question, which a remote vendor charges for. So the facts are coarse
//! bands, and hold no total that every recommendation would share.

use jiff::civil::Date;
use serde_json::{Value, json};

use super::WINDOW_DAYS;
use crate::analysis::stats::ratio;
use crate::analysis::{Saving, Segment, Snapshot};
use crate::usage::{Usd, day_of};

/// A saving matters from this share of the window's spending, and from this many dollars.
pub const FLOOR_SHARE: f64 = 0.02;
const FLOOR_DOLLARS: f64 = 5.0;
/// With nothing but a ceiling, it is as likely as not that none of it can be had.
const CEILING_CHANCE: f64 = 0.5;
/// Resampling fewer sessions than this only repeats them, so the odds are at best even.
const MIN_SESSIONS: usize = 5;

const RESAMPLES: usize = 400;
/// Sessions are pooled by a hash of their id, which bounds the work for a team of any size and
/// gives each session the same weights from run to run.
const POOLS: usize = 1024;

const CHANCE: &str = "chance_of_passing_floor_when_resampled";
/// The edges lie where the verdicts change.
const CHANCES: [(f64, f64); 5] = [(0.9, 0.95), (0.7, 0.8), (0.5, 0.6), (0.3, 0.4), (0.1, 0.2)];
const NO_CHANCE: f64 = 0.05;
const BANDS: [(f64, &str); 3] = [(0.25, "over 25%"), (0.08, "8-25%"), (FLOOR_SHARE, "2-8%")];

/// The part of a session that lies in the window.
pub struct Sample<'a> {
    pub session: &'a Snapshot,
    segments: Vec<&'a Segment>,
    pub usd: Usd,
}

impl<'a> Sample<'a> {
    /// `None` if it has no known cost from `first_day` on.
    pub fn since(first_day: Date, session: &'a Snapshot) -> Option<Self> {
        let segments = session.segments.iter();
        let segments: Vec<_> = segments.filter(|s| day_of(s.end) >= first_day).collect();
        let usd = segments.iter().map(|segment| segment.work.usd()).sum();
        (usd > Usd::ZERO).then_some(Self {
            session,
            segments,
            usd,
        })
    }

    pub fn saving(&self, id: &str) -> Saving {
        let mut total = Saving::default();
        let savings = self.segments.iter().filter_map(|s| s.work.savings.get(id));
        savings.for_each(|&saving| total += saving);
        total
    }
}

/// A Bayesian bootstrap: each resample gives every pool of sessions a random weight of mean one.
pub struct Resamples {
    pool_of_session: Vec<usize>,
    /// By pool and resample. Empty for a pool with no session.
    weights: Vec<Vec<f64>>,
    floors: Vec<f64>,
    spent: Usd,
}

impl Resamples {
    pub fn of(team: &[Sample<'_>]) -> Self {
        let hash =
            |sample: &Sample<'_>| xxhash_rust::xxh3::xxh3_64(sample.session.session.id.as_bytes());
        let pool_of_session: Vec<_> = team
            .iter()
            .map(|s| (hash(s) % POOLS as u64) as usize)
            .collect();
        let mut weights = vec![Vec::new(); POOLS];
        for &pool in &pool_of_session {
            if weights[pool].is_empty() {
                let mut random = fastrand::Rng::with_seed(pool as u64);
                weights[pool] = (0..RESAMPLES).map(|_| -(1.0 - random.f64()).ln()).collect();
            }
        }
        let mut resamples = Self {
            pool_of_session,
            weights,
            floors: Vec::new(),
            spent: team.iter().map(|sample| sample.usd).sum(),
        };
        let spent = resamples.totals(team.iter().map(|sample| sample.usd));
        let floor = |spent: f64| (spent * FLOOR_SHARE).max(FLOOR_DOLLARS);
        resamples.floors = spent.into_iter().map(floor).collect();
        resamples
    }

    /// The sum of one amount for each session, in each resample.
    fn totals(&self, amounts: impl Iterator<Item = Usd>) -> Vec<f64> {
        let mut pools = vec![Usd::ZERO; POOLS];
        for (&pool, amount) in self.pool_of_session.iter().zip(amounts) {
            pools[pool] += amount;
        }
        let mut totals = vec![0.0; RESAMPLES];
        for (amount, weights) in pools.iter().zip(&self.weights) {
            for (total, weight) in totals.iter_mut().zip(weights) {
                *total += amount.dollars() * weight;
            }
        }
        totals
    }

    fn chance(&self, savings: &[Saving], ceiling: bool) -> f64 {
        let lows = self.totals(savings.iter().map(|saving| saving.low));
        let highs = self.totals(savings.iter().map(|saving| saving.high));
        let passes = |index: usize| match ceiling {
            true => chance_under_ceiling(highs[index], self.floors[index]),
            false => chance_between(lows[index], highs[index], self.floors[index]),
        };
        let passed = (0..RESAMPLES).map(passes).sum::<f64>() / RESAMPLES as f64;
        passed.min(if savings.len() < MIN_SESSIONS {
            0.5
        } else {
            1.0
        })
    }

    pub fn beats_any_ceiling(&self, savings: &[Saving]) -> bool {
        self.chance(savings, false) > CEILING_CHANCE
    }

    /// `savings` holds one for each session, and `total` is their sum.
    pub fn facts(&self, savings: &[Saving], total: Saving, ceiling: bool) -> Value {
        let middle = (total.low + total.high).dollars() / 2.0;
        let (name, dollars) = match ceiling {
            true => ("most_share_of_spend_saved", total.high.dollars()),
            false => ("likely_share_of_spend_saved", middle),
        };
        let share = ratio(dollars, self.spent.dollars()).unwrap_or(0.0);
        let band = BANDS.iter().find(|&&(from, _)| share >= from);
        let chance = self.chance(savings, ceiling);
        let rounded = CHANCES.iter().find(|&&(from, _)| chance >= from);
        json!({
            name: band.map_or("under 2%", |&(_, band)| band),
            "floor": format!(
                "{}% of spend and ${FLOOR_DOLLARS} in {WINDOW_DAYS} days",
                FLOOR_SHARE * 100.0
            ),
            CHANCE: rounded.map_or(NO_CHANCE, |&(_, shown)| shown),
        })
    }
}

/// That a saving which is equally likely anywhere between two figures reaches `floor`.
pub fn chance_between(low: f64, high: f64, floor: f64) -> f64 {
    let most = low.max(high);
    let share = ratio(most - floor, (high - low).abs());
    share.map_or(f64::from(most >= floor), |share| share.clamp(0.0, 1.0))
}

fn chance_under_ceiling(ceiling: f64, floor: f64) -> f64 {
    CEILING_CHANCE * chance_between(0.0, ceiling, floor)
}

/// The chance that advice matters, if all that is known is the most that it could save, as a
/// share of the bill.
pub fn p_yes_from_ceiling(share: f64) -> f64 {
    chance_under_ceiling(share, FLOOR_SHARE).max(NO_CHANCE)
}

/// The chance that advice is worth passing on.
pub fn advice_p_yes(facts: &Value) -> f64 {
    let chance = facts[CHANCE].as_f64().unwrap_or(0.5);
    chance.clamp(NO_CHANCE, 1.0 - NO_CHANCE)
}
