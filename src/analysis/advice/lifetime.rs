//! Replays a conversation on the other lifetime of the prompt cache.

use super::recommendation::Tally;
use crate::analysis::trace::{LONG_LIFETIME, MILLION, SHORT_LIFETIME, Step};

/// The requests as they would have been on an hour's cache, each with the dollars saved.
pub fn lengthened<'a>(steps: &[Step<'a>]) -> Vec<(Step<'a>, f64)> {
    let lengthen = |step: &Step<'a>| {
        let mut new = step.clone();
        let surcharge = surcharge(step);
        if step.lifetime == LONG_LIFETIME || surcharge <= 0.0 {
            return (new, 0.0);
        }
        let written = step.request.tokens.cache_write_5m as f64;
        let mut kept = 0.0;
        new.fresh_rate += surcharge;
        if step.idle && step.gap <= LONG_LIFETIME {
            kept = step.lost.min(written);
            new.lost = 0.0;
            new.miss = false;
            new.idle = false;
        }
        (new, kept * step.premium() - (written - kept) * surcharge)
    };
    steps.iter().map(lengthen).collect()
}

/// The same, on a cache of five minutes.
pub fn shortened<'a>(steps: &[Step<'a>]) -> Vec<(Step<'a>, f64)> {
    let shorten = |step: &Step<'a>| {
        let mut new = step.clone();
        let surcharge = surcharge(step);
        if step.lifetime != LONG_LIFETIME || surcharge <= 0.0 {
            return (new, 0.0);
        }
        let tokens = step.request.tokens;
        let mut lost = 0.0;
        new.fresh_rate = step.request.rates.unwrap_or_default().cache_write_5m / MILLION;
        if !step.restart && !step.miss && step.gap > SHORT_LIFETIME {
            lost = tokens.cache_read as f64;
            new.lost += lost;
            new.miss = true;
            new.idle = true;
        }
        let saving = tokens.cache_write_1h as f64 * surcharge - lost * new.premium();
        (new, saving)
    };
    steps.iter().map(shorten).collect()
}

pub fn add(changed: &[(Step<'_>, f64)], tally: &mut Tally) {
    for (step, saving) in changed {
        tally.add(step, *saving, *saving);
    }
}

/// Without a surcharge, the model has no longer lifetime on sale.
fn surcharge(step: &Step<'_>) -> f64 {
    let rates = step.request.rates.unwrap_or_default();
    (rates.cache_write_1h - rates.cache_write_5m) / MILLION
}
