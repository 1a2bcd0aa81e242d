//! The loop that takes questions up a ladder, rung by rung. An [`Asker`] says what is still open.

use std::time::Instant;

use super::failure::timed_out;
use super::ladder::Rung;
use super::remote::Remote;
use super::{Budget, Cache, Job, Ladder};
use crate::decide::Scoring;
use crate::error::{Error, Result};

/// Holds questions during a climb, and judges which of them the next rung should see.
pub trait Asker<'a> {
    /// The questions to put to this rung.
    fn open(&mut self, step: Step<'a>) -> Vec<Job<'a>>;

    /// Sees each paid scoring as it arrives. An error stops all asking.
    fn arrived(&mut self, _step: Step<'a>, _job: usize, _scoring: &Scoring) -> Result<()> {
        Ok(())
    }

    /// Takes what the rung made of the questions that `open` gave, if it gave any.
    fn record(&mut self, step: Step<'a>, scored: Scored<'a>);
}

/// A rung, and its place on the ladder.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub rung: &'a Rung,
    pub lower: &'a [Rung],
    /// The rung gives a second opinion, after all the others.
    pub verifies: bool,
}

pub struct Scored<'a> {
    /// For each job its scoring, or why it has none.
    pub scorings: Vec<Result<Scoring>>,
    pub method: &'a str,
    /// The error that stopped a remote vendor, or else its first reply that was no answer.
    pub warning: Option<Error>,
}

pub struct Climb<'a> {
    pub ladder: &'a Ladder,
    pub budget: &'a Budget,
    /// With a cache, all jobs must have one state.
    pub cache: Option<&'a Cache>,
    pub deadline: Option<Instant>,
}

impl<'a> Climb<'a> {
    /// A climb with no cache and no time limit.
    pub fn new(ladder: &'a Ladder, budget: &'a Budget) -> Self {
        Self {
            ladder,
            budget,
            cache: None,
            deadline: None,
        }
    }

    pub fn run(&self, asker: &mut impl Asker<'a>) {
        let rungs = &self.ladder.rungs;
        for (height, rung) in self.ladder.vendors().enumerate() {
            let step = Step {
                rung,
                lower: &rungs[..height],
                verifies: height == rungs.len(),
            };
            let jobs = asker.open(step);
            if !jobs.is_empty() {
                let mut arrived = |job, scoring: &Scoring| asker.arrived(step, job, scoring);
                let scored = self.score(rung, jobs, &mut arrived);
                asker.record(step, scored);
            }
        }
    }

    fn score(&self, rung: &'a Rung, jobs: Vec<Job>, arrived: Arrived) -> Scored<'a> {
        let mut scored = Scored {
            scorings: Vec::new(),
            method: rung.identity().method,
            warning: None,
        };
        match rung {
            _ if self.deadline.is_some_and(|end| Instant::now() >= end) => {
                scored.scorings = vec![Err(timed_out()); jobs.len()];
            }
            Rung::Remote(remote) => {
                (scored.scorings, scored.warning) = self.score_remotely(remote, jobs, arrived);
            }
            Rung::Embedded(embedded) => {
                let affordable = jobs.iter().take_while(|_| self.budget.take_embedded());
                let scorings = embedded.score(affordable, self.ladder.rules.local);
                scored.scorings.extend(scorings.map(Ok));
                (scored.scorings).resize_with(jobs.len(), || Err(self.budget.refusal()));
                scored.method = embedded.method(&jobs[0]);
            }
        }
        scored
    }

    fn score_remotely(
        &self,
        remote: &Remote,
        jobs: Vec<Job>,
        arrived: Arrived,
    ) -> (Vec<Result<Scoring>>, Option<Error>) {
        let cached = (self.cache).and_then(|cache| cache.answers_of_state(remote, jobs[0].state));
        let keys = Vec::from_iter(jobs.iter().map(|job| job.question.fingerprint()));
        let look_up = || -> Vec<Option<Result<Scoring>>> {
            let kept = cached.as_ref().map(|it| it.answers()).unwrap_or_default();
            Vec::from_iter(keys.iter().map(|key| kept.get(key).cloned().map(Ok)))
        };
        let mut scorings = look_up();
        let mut _turn = None;
        if let Some((cached, deadline)) = cached.as_ref().zip(self.deadline)
            && scorings.contains(&None)
        {
            // If the time runs out meanwhile, the round below sends nothing and says why.
            _turn = cached.wait_for_turn(&keys, deadline);
            scorings = look_up();
        }

        let unanswered = (jobs.into_iter().enumerate()).filter(|(at, _)| scorings[*at].is_none());
        let (open, jobs): (Vec<usize>, Vec<Job>) = unanswered.unzip();
        let mut keep = |job: usize, scoring: Scoring| {
            let at = open[job];
            if let Some(cached) = &cached {
                cached.keep(&keys[at], &scoring);
            }
            let kept = arrived(at, &scoring);
            scorings[at] = Some(Ok(scoring));
            kept
        };
        let terms = self.ladder.terms(self.deadline);
        let shortfall = remote.put(&jobs, self.budget, terms, &mut keep);
        for (job, miss) in shortfall.misses {
            scorings[open[job]] = Some(Err(miss));
        }
        let or_refusal = |scoring: Option<_>| scoring.unwrap_or_else(|| Err(self.budget.refusal()));
        let scorings = scorings.into_iter().map(or_refusal);
        (scorings.collect(), shortfall.summary)
    }
}

type Arrived<'f> = &'f mut dyn FnMut(usize, &Scoring) -> Result<()>;
