//! The calls that one batch of questions has set aside, and when it may use them.
//!
//! A call is spent only as it goes on the wire. Whatever is left returns to the budget.

use std::cell::Cell;
use std::time::{Duration, Instant};

use super::failure::timed_out;
use super::{Budget, Spent};
use crate::error::Result;

#[derive(Debug, Clone, Copy)]
pub struct Terms {
    /// Whether a retry or a rotation is another call.
    pub counts_resending: bool,
    pub deadline: Option<Instant>,
}

pub struct Allowance<'a> {
    budget: &'a Budget,
    terms: Terms,
    questions: u64,
    unsent: Cell<u64>,
}

impl<'a> Allowance<'a> {
    pub fn new(budget: &'a Budget, terms: Terms) -> Self {
        Self {
            budget,
            terms,
            questions: 0,
            unsent: Cell::new(0),
        }
    }

    /// Sets aside the calls of one more question, if the budget has them.
    pub fn admit(&mut self, calls: u64) -> bool {
        let is_admitted = self.take(calls);
        self.questions += u64::from(is_admitted);
        is_admitted
    }

    /// Books the calls of a request that is about to go, unless the asking has ended.
    pub fn spend(&self) -> Result<()> {
        if self.budget.is_stopped() {
            return Err(self.budget.refusal());
        }
        if !self.has_time_for(Duration::ZERO) {
            return Err(timed_out());
        }
        let calls = self.questions.min(self.unsent.get());
        self.unsent.update(|unsent| unsent - calls);
        self.budget.book(Spent::on_sending(calls));
        Ok(())
    }

    /// Whether to send again. It waits only for as long as a retry can still follow.
    pub async fn wait_to_retry(&self, wait: Duration) -> bool {
        let calls = if self.terms.counts_resending {
            self.questions
        } else {
            0
        };
        self.has_time_for(wait)
            && self.take(calls)
            && (tokio::time::timeout(wait, self.budget.until_stopped()).await).is_err()
    }

    fn take(&self, calls: u64) -> bool {
        let is_taken = self.budget.take(calls);
        if is_taken {
            self.unsent.update(|unsent| unsent + calls);
        }
        is_taken
    }

    fn has_time_for(&self, wait: Duration) -> bool {
        (self.terms.deadline).is_none_or(|deadline| Instant::now() + wait < deadline)
    }
}

impl Drop for Allowance<'_> {
    fn drop(&mut self) {
        self.budget.refund(self.unsent.get());
    }
}
