//! Puts many questions to one remote vendor: in batches, several at once, within the budget.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::time::Instant;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use serde_json::Value;

use super::failure::{is_about_the_question, timed_out};
use super::remote::{Remote, without_folders};
use super::transport::Transport;
use super::{Budget, Spent};
use crate::decide::{self, Kind, Question, Scoring};
use crate::error::{Error, Result};
use crate::text;

/// One reply with no answer in it may be that question's fault. After this many in a row for one
/// kind of question, the vendor is asked no more of that kind.
const MAX_USELESS_REPLIES: usize = 3;

pub struct Job<'a> {
    pub state: &'a str,
    pub question: Question,
}

#[derive(Debug, Clone, Copy)]
pub struct Terms {
    /// Whether a retry or a rotation is another call.
    pub counts_resending: bool,
    pub deadline: Option<Instant>,
}

/// What the requests of one `put` share.
struct Round<'a> {
    remote: &'a Remote,
    transport: &'a Transport,
    jobs: &'a [Job<'a>],
    budget: &'a Budget,
    terms: Terms,
    spent: Cell<Spent>,
}

impl Remote {
    /// Hands each valid scoring to `arrived`, with its job's position, as soon as it is there.
    /// Neighbouring jobs with one state share a request.
    pub fn put(
        &self,
        jobs: &[Job],
        budget: &Budget,
        terms: Terms,
        arrived: &mut dyn FnMut(usize, Scoring) -> Result<()>,
    ) -> (Spent, Option<Error>) {
        if jobs.is_empty() || budget.is_stopped() {
            return (Spent::default(), None);
        }
        let transport = match self.transport() {
            Ok(transport) => transport,
            Err(error) => {
                let error = self.blame(error.clone());
                budget.stop(&error);
                return (Spent::default(), Some(error));
            }
        };
        let round = Round {
            remote: self,
            transport,
            jobs,
            budget,
            terms,
            spent: Cell::default(),
        };
        let failure = transport.block_on(round.run(arrived));
        (round.spent.get(), failure)
    }
}

impl Round<'_> {
    async fn run(&self, arrived: &mut dyn FnMut(usize, Scoring) -> Result<()>) -> Option<Error> {
        let Self {
            remote,
            jobs,
            budget,
            ..
        } = *self;
        let positions: Vec<usize> = (0..jobs.len()).collect();
        let mut batches = (positions.chunk_by(|a, b| jobs[*a].state == jobs[*b].state))
            .flat_map(|group| group.chunks(remote.wire.batch));
        let affordable = |job: &usize| budget.take(remote.calls(&jobs[*job].question, self.terms));
        let concurrency = remote.wire.concurrency(&remote.shared);

        let mut in_flight = FuturesUnordered::new();
        let (mut fatal, mut first_miss) = (None, None);
        let (mut useless, mut any_answer) = (HashMap::<Kind, usize>::new(), false);
        let kind = |job: &usize| jobs[*job].question.kind;
        // The first request goes alone, so that a wrong key or model costs one call.
        let mut window = 1;
        loop {
            while in_flight.len() < window
                && !budget.is_stopped()
                && let Some(batch) = batches.next()
            {
                let hopeful = |job: &usize| useless.get(&kind(job)) < Some(&MAX_USELESS_REPLIES);
                let batch: Vec<usize> = batch
                    .iter()
                    .copied()
                    .filter(hopeful)
                    .filter(affordable)
                    .collect();
                if !batch.is_empty() {
                    in_flight.push(async move { (self.exchange(&batch).await, batch) });
                }
            }
            let Some((reply, batch)) = in_flight.next().await else {
                let gave_up = useless.values().any(|&count| count >= MAX_USELESS_REPLIES);
                if let Some(cause) = first_miss.as_ref().filter(|_| gave_up && !any_answer) {
                    budget.stop(cause);
                }
                return fatal.or(first_miss);
            };
            for kind in batch.iter().map(kind).collect::<HashSet<_>>() {
                *useless.entry(kind).or_default() += 1;
            }
            let scorings = reply.unwrap_or_else(|error| {
                if !is_about_the_question(&error) {
                    fatal.get_or_insert(remote.blame(error.clone()));
                }
                vec![Err(error)]
            });
            for (job, scoring) in batch.into_iter().zip(scorings) {
                match scoring {
                    Ok(scoring) => {
                        (window, any_answer) = (concurrency, true);
                        useless.remove(&kind(&job));
                        fatal = fatal.or(arrived(job, scoring).err());
                    }
                    Err(error) => drop(first_miss.get_or_insert(remote.blame(error))),
                }
            }
            if let Some(cause) = &fatal {
                budget.stop(cause);
            }
        }
    }

    /// One batch, whose calls have been taken from the budget. A scoring for each of its jobs.
    async fn exchange(&self, batch: &[usize]) -> Result<Vec<Result<Scoring>>> {
        let Self {
            remote,
            jobs,
            terms,
            ..
        } = *self;
        let questions: Vec<&Question> = batch.iter().map(|job| &jobs[*job].question).collect();
        let unsent = Cell::new(
            questions
                .iter()
                .map(|question| remote.calls(question, terms))
                .sum(),
        );
        let sending = self.send(jobs[batch[0]].state, &questions, &unsent);
        let replies = match terms.deadline {
            Some(deadline) => (tokio::time::timeout_at(deadline.into(), sending).await)
                .unwrap_or_else(|_| Err(timed_out())),
            None => sending.await,
        };
        self.budget.refund(unsent.get());
        let replies = replies?;
        let named = replies.first().and_then(|reply| reply["model"].as_str());
        let model = without_folders(named.unwrap_or(&remote.model));
        let scorings = questions.iter().enumerate().map(|(position, question)| {
            let reported = (remote.wire.read)(position, question, &replies)?;
            Ok(Scoring {
                probabilities: decide::check_reported(&question.keys(), &reported.probabilities)?,
                model: text::shorten(&text::terminal(model), 100).into_owned(),
                coverage: reported.coverage,
            })
        });
        Ok(scorings.collect())
    }

    async fn send(
        &self,
        state: &str,
        questions: &[&Question],
        unsent: &Cell<u64>,
    ) -> Result<Vec<Value>> {
        let size = questions.len() as u64;
        let spend = |more: Spent| {
            let mut spent = self.spent.get();
            spent += more;
            self.spent.set(spent);
        };
        let count = |calls| {
            let mut sent = Spent::default();
            sent.calls = calls;
            spend(sent);
        };
        let may_retry = || {
            let calls = if self.terms.counts_resending { size } else { 0 };
            self.budget.take(calls).then(|| count(calls)).is_some()
        };
        let mut replies = Vec::new();
        for body in self.remote.bodies(state, questions)? {
            count(size.min(unsent.get()));
            unsent.update(|unsent| unsent.saturating_sub(size));
            let reply = self.transport.post(&body, &may_retry).await?;
            spend(self.remote.cost_of(&reply));
            replies.push(reply);
        }
        Ok(replies)
    }
}
