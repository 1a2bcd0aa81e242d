//! Replays a conversation with compactions that did not happen, or without some that did.

use serde::{Deserialize, Serialize};

use super::recommendation::Tally;
use crate::analysis::stats::{median, ratio};
use crate::analysis::trace::Step;

const SUMMARY_TOKENS: f64 = 4000.0;
/// What a compacted context holds beyond the opening prompt: the summary and reloaded files.
/// It stands in until a session shows a compaction of its own.
const KEPT_TOKENS: f64 = 10_000.0;
/// No one would compact again and again to gain less than this each time.
const LEAST_GAIN: f64 = 25_000.0;

/// What the agent reads again to find its place. `docs/verdicts.md` gives the measurements.
#[derive(Clone, Copy)]
struct Recovery {
    tokens: f64,
    requests: f64,
}

const NONE: Recovery = Recovery {
    tokens: 0.0,
    requests: 0.0,
};
const LIKELY: Recovery = Recovery {
    tokens: 15_000.0,
    requests: 2.0,
};
const CAUTIOUS: Recovery = Recovery {
    tokens: 25_000.0,
    requests: 4.0,
};

/// When a replay compacts.
#[derive(Clone, Copy, Default)]
pub struct Policy {
    /// Whenever the context is larger than this.
    pub threshold: Option<f64>,
    /// The agent looks at the threshold only when the person prompts.
    pub only_at_prompts: bool,
    /// Before a break that empties the cache, if the context is larger than this.
    pub before_breaks: Option<f64>,
}

/// What a compaction leaves, once the agent has found its place again.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Remainder {
    context: f64,
    /// The part of that context that is not yet in the cache.
    fresh: f64,
    extra_requests: f64,
}

/// From each compaction on, the tokens that it would have dropped are not paid for, until a real
/// one drops them anyway.
pub fn replay(steps: &[Step<'_>], policy: Policy, tally: &mut Tally) {
    let Some(remainder) = Remainder::expected(steps) else {
        return;
    };
    let [mut low, mut high] = [CAUTIOUS, LIKELY].map(|recovery| Run {
        remainder: remainder.after(recovery),
        policy,
        dropped: 0.0,
    });
    for step in steps {
        tally.add(step, low.saving(step), high.saving(step));
    }
}

/// Trimming a few old tool results is recorded as a compaction too, but leaves most in place.
pub fn is_compaction(before: &Step<'_>, after: &Step<'_>) -> bool {
    let same_model = before.request.model == after.request.model;
    after.restart && same_model && after.context < before.context * 0.8
}

impl Remainder {
    fn at(step: &Step<'_>) -> Self {
        Self {
            context: step.context,
            fresh: step.context - step.request.tokens.cache_read as f64,
            extra_requests: 0.0,
        }
    }

    /// As at the session's own first compaction, or else as its opening prompt suggests.
    fn expected(steps: &[Step<'_>]) -> Option<Self> {
        let halves = |pair: &&[Step<'_>]| {
            is_compaction(&pair[0], &pair[1]) && pair[1].context < pair[0].context / 2.0
        };
        if let Some(pair) = steps.windows(2).find(halves) {
            return Some(Self::at(&pair[1]));
        }
        Some(Self {
            context: opening(steps)? + KEPT_TOKENS,
            fresh: KEPT_TOKENS,
            extra_requests: 0.0,
        })
    }

    pub fn likely(steps: &[Step<'_>]) -> Option<Self> {
        Some(Self::expected(steps)?.after(LIKELY))
    }

    /// The requests after which a compaction at `step`, on a warm cache, has paid for itself.
    pub fn payback(self, step: &Step<'_>) -> Option<u64> {
        let dropped = Some(step.context - self.context).filter(|&it| it > LEAST_GAIN)?;
        let fee = self.fee(step, step.context, step.read_rate, SUMMARY_TOKENS);
        Some(ratio(fee, dropped * step.read_rate)?.ceil() as u64)
    }

    fn after(self, recovery: Recovery) -> Self {
        Self {
            context: self.context + recovery.tokens,
            fresh: self.fresh + recovery.tokens,
            extra_requests: recovery.requests,
        }
    }

    /// What it costs at `step` to get here from `context`, which is read at `reading_rate`.
    fn fee(self, step: &Step<'_>, context: f64, reading_rate: f64, summary: f64) -> f64 {
        // After a miss, the request pays to send its context fresh in any case.
        let sent_fresh = if step.miss { 0.0 } else { self.fresh };
        let recovering = self.extra_requests * self.context * step.read_rate;
        context * reading_rate
            + summary * step.output_rate
            + sent_fresh * step.premium()
            + recovering
    }
}

pub fn opening(steps: &[Step<'_>]) -> Option<f64> {
    steps.iter().map(|step| step.context).reduce(f64::min)
}

struct Run {
    remainder: Remainder,
    policy: Policy,
    /// Tokens of the real context that this replay no longer carries.
    dropped: f64,
}

impl Run {
    fn saving(&mut self, step: &Step<'_>) -> f64 {
        let Self {
            remainder, policy, ..
        } = *self;
        let droppable = (step.context - remainder.context).max(0.0);
        self.dropped = if step.restart {
            0.0
        } else {
            self.dropped.min(droppable)
        };
        let context = step.context - self.dropped;
        let is_over = |limit: Option<f64>| limit.is_some_and(|limit| context > limit);
        // A summary written before the break finds the cache still warm.
        let before_break = step.idle && step.prompted && is_over(policy.before_breaks);
        let at_threshold = is_over(policy.threshold) && (step.prompted || !policy.only_at_prompts);
        let mut fee = 0.0;
        if droppable - self.dropped > LEAST_GAIN && (before_break || at_threshold) {
            let reading_rate = match before_break {
                true => step.read_rate,
                false => step.inherited_rate(),
            };
            fee = remainder.fee(step, context, reading_rate, SUMMARY_TOKENS);
            self.dropped = droppable;
        }
        self.dropped * step.read_rate + self.dropped.min(step.lost) * step.premium() - fee
    }
}

/// What the real compactions saved over waiting for `old_threshold`, low and high, in dollars.
/// A transcript does not show which reads only made up for a compaction, so the low figure takes
/// many of them to have, and the high one none.
pub fn saved(steps: &[Step<'_>], old_threshold: f64) -> [f64; 2] {
    let growths = steps.windows(2).filter(|pair| !pair[1].restart);
    let mut growths = Vec::from_iter(growths.map(|pair| pair[1].context - pair[0].context));
    let growth = median(&mut growths).unwrap_or(0.0).max(0.0);
    let opening = opening(steps).unwrap_or(0.0);
    let replay = |recovery: Recovery, summary: &dyn Fn(&Step<'_>) -> f64| {
        // Tokens that the old way would be carrying beyond the real context. It can be negative.
        let mut extra = 0.0;
        let mut latest = None;
        let mut saving = 0.0;
        for (before, step) in steps.iter().zip(steps.iter().skip(1)) {
            let was_early = before.context + extra < old_threshold * 0.9;
            if is_compaction(before, step) && was_early {
                let mut remainder = Remainder::at(step).after(recovery);
                // The old way would have sent this request's new tokens fresh as well.
                remainder.fresh = (remainder.fresh - growth).max(0.0);
                saving -= remainder.fee(step, before.context, step.read_rate, summary(step));
                extra += (before.context + growth - remainder.context).max(0.0);
                latest = Some((remainder, summary(step)));
            } else if step.restart {
                extra = 0.0;
            }
            let context = step.context + extra;
            if let Some((remainder, summary)) = latest
                && context > old_threshold
                && extra > 0.0
            {
                saving += remainder.fee(step, context, step.inherited_rate(), summary);
                extra = remainder.context - step.context;
            }
            saving += extra * step.inherited_rate();
        }
        saving
    };
    [
        replay(CAUTIOUS, &|_| SUMMARY_TOKENS),
        replay(NONE, &|step| SUMMARY_TOKENS.min(step.context - opening)),
    ]
}
