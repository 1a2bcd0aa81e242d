//! A ladder with one budget and one cache, for as many callers as come.

use crate::decide::Request;
use crate::error::Result;
use crate::vendors::{Budget, Cache, Decided, Ladder, Spent};

pub struct Engine {
    pub ladder: Ladder,
    pub budget: Budget,
    cache: Cache,
}

impl Engine {
    /// `max_calls` holds for the engine's whole life.
    pub fn new(ladder: Ladder, max_calls: Option<u64>, cache: Cache) -> Self {
        Self {
            budget: ladder.budget(max_calls),
            ladder,
            cache,
        }
    }

    pub fn decide(&self, request: Request, traced: bool) -> Result<(Decided, Spent)> {
        let (decided, spent) = self.decide_all(&[request], traced);
        Ok((decided?.swap_remove(0), spent))
    }

    /// A vendor's final error ends the asking for this batch, and for no other caller.
    /// Even a batch that fails may have spent something.
    pub fn decide_all(&self, batch: &[Request], traced: bool) -> (Result<Vec<Decided>>, Spent) {
        let budget = self.budget.share();
        let mut decided = self.ladder.decide_all(batch, &budget, &self.cache);
        for one in decided.iter_mut().flatten() {
            one.response.trace.take_if(|_| !traced);
        }
        (decided, budget.spent())
    }
}
