//! How far a session stands from its peers, as a robust z-score on four measures.

use crate::analysis::Work;
use crate::analysis::stats::{median, quantile, ratio, round};

pub const MIN_PEERS: usize = 8;
pub const COST: &str = "M-session-cost";
pub const COST_PER_REQUEST: &str = "M-session-cost-per-call";
pub const REQUESTS_PER_PROMPT: &str = "M-session-calls-per-turn";
pub const CACHE_HIT_RATE: &str = "M-session-cache-hit-rate";

/// Iglewicz and Hoaglin's limit for a modified z-score.
const LIMIT: f64 = 3.5;
/// Ratios of fewer requests than this are mostly the cost of starting.
const MIN_REQUESTS: u64 = 3;
/// In a normal distribution, these are the median absolute deviation and the 80th percentile.
const NORMAL_MAD: f64 = 0.6745;
const NORMAL_P80: f64 = 0.8416;

struct Metric {
    id: &'static str,
    value: fn(&Work) -> Option<f64>,
    /// To a scale on which dearer is higher and peers spread evenly, and back.
    scale: fn(f64) -> f64,
    unscale: fn(f64) -> f64,
    /// On that scale. Peers that are all alike must not make an outlier of every small step.
    min_spread: f64,
}

const METRICS: [Metric; 4] = [
    Metric::logarithmic(COST, |work| Some(work.usd().dollars())),
    Metric::logarithmic(COST_PER_REQUEST, |work| {
        let priced = work.requests.saturating_sub(work.unpriced_requests);
        ratio(work.usd().dollars(), priced as f64).filter(|_| priced >= MIN_REQUESTS)
    }),
    Metric::logarithmic(REQUESTS_PER_PROMPT, |work| {
        ratio(work.requests as f64, work.prompts as f64).filter(|_| work.requests >= MIN_REQUESTS)
    }),
    Metric {
        id: CACHE_HIT_RATE,
        value: |work| {
            let rate = ratio(work.tokens.cache_read as f64, work.tokens.context() as f64);
            rate.filter(|_| work.requests >= MIN_REQUESTS)
        },
        scale: |rate| -rate,
        unscale: |scaled| -scaled,
        min_spread: 0.02,
    },
];

impl Metric {
    const fn logarithmic(id: &'static str, value: fn(&Work) -> Option<f64>) -> Self {
        Self {
            id,
            value,
            scale: f64::ln,
            unscale: f64::exp,
            min_spread: 0.1,
        }
    }
}

/// Where a session stands on one measure.
#[derive(Debug, Clone, PartialEq)]
pub struct Standing {
    pub metric: &'static str,
    pub value: f64,
    pub median: f64,
    /// Negative when the value is below the median.
    pub z: f64,
    pub peers: usize,
}

/// A session's scaled value on each of [`METRICS`].
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Measures([Option<f64>; METRICS.len()]);

impl Measures {
    pub fn of(work: &Work) -> Self {
        let scaled = |metric: &Metric| (metric.value)(work).map(metric.scale);
        Self(
            METRICS
                .each_ref()
                .map(|metric| scaled(metric).filter(|x| x.is_finite())),
        )
    }

    /// The measure on which it is farthest to the dear side, if that is beyond the limit.
    pub fn standing<'a>(&self, peers: impl Iterator<Item = &'a Self> + Clone) -> Option<Standing> {
        let standings = METRICS.iter().enumerate().filter_map(|(index, metric)| {
            let values = peers.clone().filter_map(|peer| peer.0[index]).collect();
            beyond_limit(metric, self.0[index]?, values)
        });
        standings.max_by(|a, b| a.z.abs().total_cmp(&b.z.abs()))
    }
}

fn beyond_limit(metric: &Metric, own: f64, mut peers: Vec<f64>) -> Option<Standing> {
    if peers.len() < MIN_PEERS {
        return None;
    }
    let middle = median(&mut peers)?;
    // Where one session in five is of a dearer kind, that kind is a habit and no outlier.
    let upper_spread = (quantile(&mut peers, 0.8)? - middle) / NORMAL_P80;
    peers.iter_mut().for_each(|x| *x = (*x - middle).abs());
    let spread = (median(&mut peers)? / NORMAL_MAD).max(upper_spread);
    let z = (own - middle) / spread.max(metric.min_spread);
    let value = (metric.unscale)(own);
    let median = (metric.unscale)(middle);
    (z >= LIMIT).then(|| Standing {
        metric: metric.id,
        value: round(value, 1e6),
        median: round(median, 1e6),
        z: round(z, 1e4).copysign(value - median),
        peers: peers.len(),
    })
}
