//! Puts many questions to one remote vendor: in batches, several at once, within the budget.

use std::collections::{BTreeMap, HashSet};

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use serde_json::Value;

use super::allowance::{Allowance, Terms};
use super::failure::{self, Fault};
use super::queue::Queue;
use super::remote::Remote;
use super::rotations::Rotations;
use super::transport::Transport;
use super::{Budget, Job};
use crate::decide::{Question, Scoring};
use crate::error::{Error, Result};

/// The jobs of a round that got no scoring, and why.
#[derive(Default)]
pub struct Shortfall {
    /// By the job's position. A job that the budget refused has no entry.
    pub misses: BTreeMap<usize, Error>,
    /// The error that ended the round early, or else its first miss.
    pub summary: Option<Error>,
}

/// One call of `put`: its jobs, and the means to send them.
struct Round<'a> {
    remote: &'a Remote,
    transport: &'a Transport,
    jobs: &'a [Job<'a>],
    budget: &'a Budget,
    terms: Terms,
}

impl Remote {
    /// Hands each valid scoring to `arrived`, with its job's position, as soon as it is there.
    pub fn put(
        &self,
        jobs: &[Job],
        budget: &Budget,
        terms: Terms,
        arrived: &mut dyn FnMut(usize, Scoring) -> Result<()>,
    ) -> Shortfall {
        if jobs.is_empty() || budget.is_stopped() {
            return Shortfall::default();
        }
        let mut shortfall = Shortfall::default();
        match self.transport() {
            Ok(transport) => {
                let round = Round {
                    remote: self,
                    transport,
                    jobs,
                    budget,
                    terms,
                };
                shortfall = transport.block_on(round.run(arrived));
            }
            Err(error) => budget.stop(&self.attribute(error.clone())),
        }
        if budget.is_stopped() {
            shortfall.summary = Some(budget.refusal());
        }
        shortfall
    }
}

impl Round<'_> {
    async fn run(&self, arrived: &mut dyn FnMut(usize, Scoring) -> Result<()>) -> Shortfall {
        let Self {
            remote,
            jobs,
            budget,
            terms,
            ..
        } = *self;
        let mut queue = Queue::new(jobs, remote.wire.batch);
        let mut in_flight = FuturesUnordered::new();
        let mut misses = BTreeMap::new();
        // The first request goes alone, so that a wrong key or model costs one call.
        let mut window = 1;
        loop {
            while in_flight.len() < window
                && !budget.is_stopped()
                && let Some(mut batch) = queue.next_batch()
            {
                let mut allowance = Allowance::new(budget, terms);
                batch.retain(|job| allowance.admit(remote.calls(&jobs[*job].question, terms)));
                if !batch.is_empty() {
                    in_flight.push(async move { (self.exchange(&batch, allowance).await, batch) });
                }
            }
            let Some((reply, batch)) = in_flight.next().await else {
                return Shortfall::new(misses, &queue.given_up());
            };
            let scorings = reply.unwrap_or_else(|error| vec![Err(error); batch.len()]);
            let mut useless = HashSet::new();
            for (job, scoring) in batch.into_iter().zip(scorings) {
                let kind = jobs[job].question.kind;
                match scoring.map_err(|error| remote.attribute(error)) {
                    Ok(scoring) => {
                        window = remote.wire.concurrency(&remote.shared);
                        queue.on_answer(kind);
                        arrived(job, scoring).unwrap_or_else(|error| budget.stop(&error));
                    }
                    Err(error) if Fault::of(&error) == Fault::Final => budget.stop(&error),
                    Err(error) => {
                        useless.extend((Fault::of(&error) == Fault::Unclear).then_some(kind));
                        misses.insert(job, error);
                    }
                }
            }
            useless
                .into_iter()
                .for_each(|kind| queue.on_useless_reply(kind));
        }
    }

    /// A scoring for each job of one batch.
    async fn exchange(
        &self,
        batch: &[usize],
        allowance: Allowance<'_>,
    ) -> Result<Vec<Result<Scoring>>> {
        let state = self.jobs[batch[0]].state;
        let questions: Vec<&Question> =
            batch.iter().map(|job| &*self.jobs[*job].question).collect();
        match &self.remote.bodies(state, &questions)?[..] {
            [body] => {
                let reply = self.post(body, &allowance).await?;
                let read = |(position, question)| self.remote.read(position, question, &reply);
                Ok(questions.into_iter().enumerate().map(read).collect())
            }
            bodies => Ok(vec![
                self.rotate(state, questions[0], bodies, &allowance).await,
            ]),
        }
    }

    /// Sends one question's bodies in turn, and stops at the first that gives no scoring.
    async fn rotate(
        &self,
        state: &str,
        question: &Question,
        bodies: &[Value],
        allowance: &Allowance<'_>,
    ) -> Result<Scoring> {
        let mut rotations = Rotations::resume(self.remote, state, question);
        for (position, body) in bodies.iter().enumerate().skip(rotations.scorings.len()) {
            let reply = self.post(body, allowance).await;
            match reply.and_then(|reply| self.remote.read(position, question, &reply)) {
                Ok(scoring) => rotations.scorings.push(scoring),
                Err(error) => {
                    rotations.keep_for_later();
                    return Err(error);
                }
            }
        }
        Ok(rotations.finish(question))
    }

    async fn post(&self, body: &Value, allowance: &Allowance<'_>) -> Result<Value> {
        let posting = self.transport.post(body, allowance);
        let reply = match self.terms.deadline {
            Some(deadline) => (tokio::time::timeout_at(deadline.into(), posting).await)
                .map_err(|_| failure::timed_out())?,
            None => posting.await,
        }?;
        self.budget.book(self.remote.cost_of(&reply));
        Ok(reply)
    }
}

impl Shortfall {
    fn new(mut misses: BTreeMap<usize, Error>, given_up: &[usize]) -> Self {
        let unclear = misses
            .values()
            .find(|miss| Fault::of(miss) == Fault::Unclear);
        let summary = match unclear.filter(|_| !given_up.is_empty()) {
            Some(cause) => {
                let gave_up = failure::gave_up(cause, given_up.len());
                misses.extend(given_up.iter().map(|job| (*job, gave_up.clone())));
                Some(gave_up)
            }
            None => misses.values().next().cloned(),
        };
        Self { misses, summary }
    }
}
