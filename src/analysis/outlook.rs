//! What a session's next request will pay for the context that it inherits.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::advice::Remainder;
use super::trace::{LONG_LIFETIME, MILLION, Step, Trace};
use crate::usage::{Session, Thread, Usd};

/// A hint or a held prompt costs attention, so it must have at least this much at stake.
const WORTH_SAYING: Usd = Usd::from_cents(50);
/// Most prompts lead to more requests than this, so such a compaction pays within the next one.
const FEW_REQUESTS: u64 = 8;
const LEAST_NOTICE: SignedDuration = SignedDuration::from_mins(2);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Outlook {
    /// The size of the main thread's context.
    pub tokens: u64,
    /// The time of the request that it follows.
    pub after: Timestamp,
    pub cache_expires: Timestamp,
    /// `None` if the model is unpriced.
    pub price: Option<NextPrice>,
    lifetime: SignedDuration,
    /// The context of a new session.
    opening: f64,
    remainder: Remainder,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct NextPrice {
    pub warm: Usd,
    pub cold: Usd,
    /// The first request of a new session, on a cold cache.
    pub afresh: Usd,
    /// The requests after which a compaction now would have paid for itself.
    payback: Option<u64>,
}

/// A way to pay less that is open now.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Hint {
    GoingCold { within: SignedDuration, extra: Usd },
    Cold { next: Usd, saving: Usd },
    Compact { payback: u64 },
}

impl Outlook {
    /// `None` while the size of the context is unknown, as it is just after a compaction.
    pub fn of(session: &Session) -> Option<Self> {
        let steps = Trace::of(session).main;
        let opening = steps.iter().map(|step| step.context).reduce(f64::min)?;
        let outlook = Self::at(steps.last()?.clone(), opening, Remainder::likely(&steps)?);
        let mut compactions = session.compactions.iter();
        let is_past = compactions.any(|it| it.thread == Thread::Main && it.time >= outlook.after);
        (!is_past).then_some(outlook)
    }

    /// The outlook after `later`, which holds only the session's newest records.
    #[must_use]
    pub fn continued_by(self, later: &Session) -> Self {
        let steps = Trace::of(later).main;
        let Some(mut last) = steps
            .last()
            .filter(|it| it.request.time >= self.after)
            .cloned()
        else {
            return self;
        };
        // Only a write to the cache shows how long the cache lives.
        if steps.iter().all(|it| it.request.tokens.cache_write() == 0) {
            last.lifetime = self.lifetime;
        }
        let opening = self.opening.min(last.context);
        Self::at(last, opening, self.remainder)
    }

    fn at(mut step: Step<'_>, opening: f64, remainder: Remainder) -> Self {
        let price = step.request.rates.map(|rates| {
            let write_rate = match step.lifetime == LONG_LIFETIME {
                true => rates.cache_write_1h,
                false => rates.cache_write_5m,
            };
            step.fresh_rate = write_rate.max(rates.input) / MILLION;
            step.miss = false;
            NextPrice {
                warm: Usd::from_dollars(step.context * step.read_rate),
                cold: Usd::from_dollars(step.context * step.fresh_rate),
                afresh: Usd::from_dollars(opening * step.fresh_rate),
                payback: remainder.payback(&step),
            }
        });
        let after = step.request.time;
        Self {
            tokens: step.context as u64,
            after,
            cache_expires: after.checked_add(step.lifetime).unwrap_or(after),
            price,
            lifetime: step.lifetime,
            opening,
            remainder,
        }
    }

    pub fn is_cold(&self, now: Timestamp) -> bool {
        now >= self.cache_expires
    }

    pub fn hint(&self, now: Timestamp) -> Option<Hint> {
        let price = self.price?;
        if self.is_cold(now) {
            let saving = price.cold - price.afresh;
            let next = price.cold;
            return (saving >= WORTH_SAYING).then_some(Hint::Cold { next, saving });
        }
        let extra = Some(price.cold - price.warm).filter(|&extra| extra >= WORTH_SAYING)?;
        let within = self.cache_expires.duration_since(now);
        if within <= LEAST_NOTICE.max(self.lifetime / 6) {
            return Some(Hint::GoingCold { within, extra });
        }
        let payback = price.payback.filter(|&payback| payback <= FEW_REQUESTS)?;
        Some(Hint::Compact { payback })
    }
}
