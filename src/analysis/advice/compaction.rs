//! Replays a conversation with compactions that did not happen. From each one on, the tokens
//! that it would have dropped are not paid for, until a real compaction drops them anyway.

use super::recommendation::Tally;
use crate::analysis::trace::Step;

const SUMMARY_TOKENS: f64 = 4000.0;
/// What a compacted context holds beyond the opening prompt: the summary and reloaded files.
/// It stands in until a session shows a compaction of its own.
const RELOADED_TOKENS: f64 = 25_000.0;
/// The cautious replay keeps this much more, and spends requests on finding its place again.
const CAUTIOUS_TOKENS: f64 = 15_000.0;
const CAUTIOUS_REQUESTS: f64 = 5.0;

/// When the summary is written, which settles whether the cache still holds what it reads.
#[derive(Clone, Copy, PartialEq)]
pub enum Moment {
    AtTheRequest,
    BeforeThePause,
}

/// What a compaction leaves.
#[derive(Clone, Copy)]
struct Remainder {
    context: f64,
    /// The part of that context that is not yet in the cache.
    fresh: f64,
    extra_requests: f64,
}

/// `due` is given each request and the context that it would by now have had.
pub fn replay(
    steps: &[Step<'_>],
    moment: Moment,
    due: fn(&Step<'_>, f64) -> bool,
    tally: &mut Tally,
) {
    let Some(likely) = outcome(steps) else {
        return;
    };
    let cautious = Remainder {
        context: likely.context + CAUTIOUS_TOKENS,
        fresh: likely.fresh + CAUTIOUS_TOKENS,
        extra_requests: CAUTIOUS_REQUESTS,
    };
    let (mut low, mut high) = (Run::new(cautious, moment), Run::new(likely, moment));
    for step in steps {
        tally.add(step, low.saving(step, due), high.saving(step, due));
    }
}

/// As at the session's own first compaction, or else as its opening prompt suggests.
fn outcome(steps: &[Step<'_>]) -> Option<Remainder> {
    let mut pairs = steps.iter().zip(steps.iter().skip(1));
    // Trimming a few old tool results is recorded as a compaction too, but leaves most in place.
    let own = pairs.find(|(before, after)| {
        let same_model = before.request.model == after.request.model;
        after.restart && same_model && after.context < before.context / 2.0
    });
    let (context, fresh) = match own {
        Some((_, after)) => (
            after.context,
            after.context - after.request.tokens.cache_read as f64,
        ),
        None => {
            let opening = steps.iter().map(|step| step.context).reduce(f64::min)?;
            (opening + RELOADED_TOKENS, RELOADED_TOKENS)
        }
    };
    Some(Remainder {
        context,
        fresh,
        extra_requests: 0.0,
    })
}

struct Run {
    outcome: Remainder,
    moment: Moment,
    /// Tokens of the real context that this replay no longer carries.
    dropped: f64,
}

impl Run {
    fn new(outcome: Remainder, moment: Moment) -> Self {
        Self {
            outcome,
            moment,
            dropped: 0.0,
        }
    }

    fn saving(&mut self, step: &Step<'_>, due: fn(&Step<'_>, f64) -> bool) -> f64 {
        let droppable = (step.context - self.outcome.context).max(0.0);
        self.dropped = if step.restart {
            0.0
        } else {
            self.dropped.min(droppable)
        };
        let context = step.context - self.dropped;
        let mut fee = 0.0;
        // No one would compact again and again to gain less than a summary's worth each time.
        if droppable - self.dropped > RELOADED_TOKENS && due(step, context) {
            fee = self.fee(step, context);
            self.dropped = droppable;
        }
        self.dropped * step.read_rate + self.dropped.min(step.lost) * step.premium() - fee
    }

    fn fee(&self, step: &Step<'_>, context: f64) -> f64 {
        let cold = step.miss && self.moment == Moment::AtTheRequest;
        let reading = context
            * if cold {
                step.fresh_rate
            } else {
                step.read_rate
            };
        // After a miss, the request pays to send its context fresh in any case.
        let sending = if step.miss {
            0.0
        } else {
            self.outcome.fresh * step.premium()
        };
        let recovering = self.outcome.extra_requests * self.outcome.context * step.read_rate;
        reading + SUMMARY_TOKENS * step.output_rate + sending + recovering
    }
}
