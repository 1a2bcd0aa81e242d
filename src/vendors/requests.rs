//! Takes canonical requests up the ladder.

use std::time::Instant;
use std::{panic, slice, thread};

use serde_json::Value;

use super::ladder::{self, Rung};
use super::{Asker, Budget, Cache, Climb, Job, Ladder, Scored, Step};
use crate::decide::{Deliberation, Request, Response};
use crate::error::{Error, Result};
use crate::text;

#[derive(Debug)]
pub struct Decided {
    /// With its trace.
    pub response: Response,
    /// The response's warning: why some question has a lower rung's answer, or none.
    pub failure: Option<Error>,
}

/// The questions of one request.
struct Questions<'a> {
    deliberation: Deliberation<'a>,
    state: &'a str,
    /// The positions of the questions that the current rung was given.
    due: Vec<usize>,
}

/// Stops at the first remote vendor that has questions, and keeps what it would be sent.
struct Preview<'a> {
    questions: Questions<'a>,
    unsent: Option<(&'a Rung, Vec<Job<'a>>)>,
}

impl Ladder {
    /// Answers a canonical request. Here vendor `local` is word overlap, which is never accepted.
    ///
    /// Fails if the request is invalid, or if no question got a scoring from any rung.
    pub fn decide(&self, request: &Request, budget: &Budget, cache: &Cache) -> Result<Decided> {
        let mut decided = self.decide_all(slice::from_ref(request), budget, cache)?;
        Ok(decided.swap_remove(0))
    }

    /// Answers several requests at once. Each one's time limit counts from now.
    pub fn decide_all(
        &self,
        batch: &[Request],
        budget: &Budget,
        cache: &Cache,
    ) -> Result<Vec<Decided>> {
        let deliberations = batch.iter().map(deliberate).collect::<Result<Vec<_>>>()?;
        let started = Instant::now();
        let calls_before = budget.spent().calls;
        let decide = |(index, deliberation): (usize, Deliberation)| {
            let climb = Climb {
                cache: Some(cache),
                deadline: Some(started + batch[index].time_limit()),
                ..Climb::new(self, budget)
            };
            let state = batch[index].state.render();
            let mut questions = Questions::new(deliberation, &state);
            climb.run(&mut questions);
            let mut decided = Decided {
                failure: questions.deliberation.failure(),
                response: questions.deliberation.finish(),
            };
            if batch.len() > 1 {
                let request = format!("request {}", index + 1);
                decided.failure = decided.failure.map(|failure| failure.within(request));
            }
            decided
        };

        let mut waiting = deliberations.into_iter().enumerate();
        let mut decided = Vec::new();
        // The first to need a remote vendor goes alone, so that a wrong key costs one call.
        while budget.spent().calls == calls_before
            && let Some(next) = waiting.next()
        {
            decided.push(decide(next));
        }
        thread::scope(|scope| {
            let threads: Vec<_> = waiting.map(|next| scope.spawn(|| decide(next))).collect();
            let joined = threads.into_iter().map(|thread| thread.join());
            decided.extend(joined.map(|done| done.unwrap_or_else(|it| panic::resume_unwind(it))));
        });

        let mut answers = decided.iter().flat_map(|one| &one.response.answers);
        match decided.iter().find_map(|one| one.failure.clone()) {
            Some(failure) if answers.all(|answer| answer.basis.is_none()) => Err(failure),
            _ => Ok(decided),
        }
    }

    /// The first remote vendor that `request` would reach, with the bodies that `budget` has room
    /// for. It sends nothing, but takes those calls from the budget.
    pub fn preview(
        &self,
        request: &Request,
        budget: &Budget,
    ) -> Result<Option<(&str, Vec<Value>)>> {
        let state = request.state.render();
        let mut preview = Preview {
            questions: Questions::new(deliberate(request)?, &state),
            unsent: None,
        };
        Climb::new(self, budget).run(&mut preview);
        let Some((rung @ Rung::Remote(remote), jobs)) = preview.unsent else {
            return Ok(None);
        };
        let questions = jobs.iter().map(|job| &*job.question);
        let sent = Vec::from_iter(questions.filter(|it| self.reserve(rung, it, budget)));
        Ok(Some((remote.wire.name, remote.bodies(&state, &sent)?)))
    }
}

impl<'a> Questions<'a> {
    fn new(deliberation: Deliberation<'a>, state: &'a str) -> Self {
        Self {
            deliberation,
            state,
            due: Vec::new(),
        }
    }
}

impl<'a> Asker<'a> for Questions<'a> {
    fn open(&mut self, step: Step<'a>) -> Vec<Job<'a>> {
        let open = match step.verifies {
            true => self.deliberation.to_verify(step.rung.name()),
            false => self.deliberation.open(step.rung.name()),
        };
        self.due = open.iter().map(|(index, _)| *index).collect();
        let job = |(_, question)| Job::new(self.state, question);
        open.into_iter().map(job).collect()
    }

    fn record(&mut self, step: Step<'a>, scored: Scored<'a>) {
        let vendor = step.rung.name();
        let deliberation = &mut self.deliberation;
        for (&index, scoring) in self.due.iter().zip(scored.scorings) {
            let recorded = scoring.and_then(|scoring| match step.verifies {
                true => deliberation.verify(index, vendor, scored.method, &scoring),
                false => deliberation.record(index, vendor, scored.method, &scoring),
            });
            if let Err(miss) = recorded {
                tracing::debug!(vendor, code = miss.code(), "no scoring");
                deliberation.miss(index, miss);
            }
        }
    }
}

impl<'a> Asker<'a> for Preview<'a> {
    fn open(&mut self, step: Step<'a>) -> Vec<Job<'a>> {
        if self.unsent.is_none() {
            let jobs = self.questions.open(step);
            if !step.rung.is_remote() || jobs.is_empty() {
                return jobs;
            }
            self.unsent = Some((step.rung, jobs));
        }
        Vec::new()
    }

    fn record(&mut self, step: Step<'a>, scored: Scored<'a>) {
        self.questions.record(step, scored);
    }
}

/// A misspelt name in `rungs` would quietly leave that vendor under a laxer policy.
fn deliberate(request: &Request) -> Result<Deliberation<'_>> {
    let names = ladder::names();
    if let Some(stray) = request
        .rungs
        .keys()
        .find(|name| !names.contains(&name.as_str()))
    {
        let cause = format!(
            "`rungs` names `{}`, which is no vendor",
            text::shorten(stray, 60)
        );
        return Err(Error::new("schema.invalid", cause)
            .with_hint(format!("the vendors are: {}", names.join(", "))));
    }
    Deliberation::new(request)
}
