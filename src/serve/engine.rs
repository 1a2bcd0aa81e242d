//! A ladder with one budget and one cache, for as many callers as come.

use std::time::Instant;

use crate::decide::{MAX_SECONDS, Request};
use crate::error::Result;
use crate::vendors::{Budget, Cache, Decided, Ladder};

pub struct Engine {
    pub ladder: Ladder,
    budget: Budget,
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

    pub fn decide(&self, request: Request, traced: bool) -> Result<Decided> {
        self.decide_within(request, traced, &mut self.budget.share(), Instant::now())
    }

    /// The requests share one time limit, and a vendor's final error ends the asking for all.
    pub fn decide_all(&self, batch: Vec<Request>, traced: bool) -> Result<Vec<Decided>> {
        let (mut budget, started) = (self.budget.share(), Instant::now());
        let decide = |request| self.decide_within(request, traced, &mut budget, started);
        batch.into_iter().map(decide).collect()
    }

    fn decide_within(
        &self,
        mut request: Request,
        traced: bool,
        budget: &mut Budget,
        started: Instant,
    ) -> Result<Decided> {
        let seconds_left = MAX_SECONDS - started.elapsed().as_secs_f64();
        request.limits.seconds = request.limits.seconds.min(seconds_left);
        let mut decided = self.ladder.decide(&request, budget, &self.cache)?;
        decided.response.trace.take_if(|_| !traced);
        Ok(decided)
    }
}
