//! Takes canonical requests up the ladder.

use std::time::Instant;
use std::{panic, slice, thread};

use serde_json::Value;

use super::climb::Climb;
use super::ladder::{self, Rung};
use super::{Budget, Cache, Ladder};
use crate::decide::{Deliberation, Question, Request, Response, Scoring};
use crate::error::{Error, Result};
use crate::points::{self, UNSURE};
use crate::text;

#[derive(Debug)]
pub struct Decided {
    /// With its trace.
    pub response: Response,
    /// The response's warning: why some question has a lower rung's answer, or none.
    pub failure: Option<Error>,
}

/// What [`Ladder::score_once`] got.
#[derive(Default)]
pub struct Heard<'a> {
    /// Each vendor that answered, in order. The last one's figures count.
    pub scorings: Vec<(&'a str, Scoring)>,
    /// Why the last vendor that was asked did not.
    pub failure: Option<Error>,
}

impl Ladder {
    /// Answers a canonical request. Here vendor `local` is word overlap, which is never accepted.
    ///
    /// Fails if the request is invalid, or if no question got a scoring from any rung.
    pub fn decide(&self, request: &Request, budget: &Budget, cache: &Cache) -> Result<Decided> {
        let mut decided = self.decide_all(slice::from_ref(request), budget, cache)?;
        Ok(decided.swap_remove(0))
    }

    /// The same for several at once. Each one's time limit counts from now.
    pub fn decide_all(
        &self,
        batch: &[Request],
        budget: &Budget,
        cache: &Cache,
    ) -> Result<Vec<Decided>> {
        let deliberations = batch.iter().map(deliberate).collect::<Result<Vec<_>>>()?;
        let (started, calls_before) = (Instant::now(), budget.spent().calls);
        let decide = |(index, deliberation): (usize, Deliberation)| {
            let climb = self.climb(&batch[index], budget, Some(cache), started);
            let mut decided = self.conclude(deliberation, &climb);
            if batch.len() > 1 {
                let request = format!("request {}", index + 1);
                decided.failure = decided.failure.map(|failure| failure.within(request));
            }
            decided
        };

        let (mut waiting, mut decided) = (deliberations.into_iter().enumerate(), Vec::new());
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

    /// One question's figures, with no gate and no cache. It climbs until one option leads clearly.
    /// Embedded rungs are passed over if there is a remote one: their figures settle nothing.
    pub fn score_once(
        &self,
        state: &str,
        question: &Question,
        budget: &Budget,
    ) -> Result<Heard<'_>> {
        let request = Request::new(state, vec![question.clone()]);
        request.validate()?;
        let (climb, mut heard) = (
            self.climb(&request, budget, None, Instant::now()),
            Heard::default(),
        );
        let is_asked = |rung: &&Rung| matches!(rung, Rung::Remote(_)) || !self.has_remote();
        for rung in self.rungs.iter().filter(is_asked) {
            let scoring = climb.score(rung, &[question]).0.swap_remove(0);
            heard.failure = scoring.as_ref().err().cloned();
            if let Ok(scoring) = scoring {
                let is_settled = points::choose(&scoring.probabilities) != UNSURE;
                heard.scorings.push((rung.name(), scoring));
                if is_settled {
                    break;
                }
            }
        }
        Ok(heard)
    }

    /// The first remote vendor that `request` would reach, with the bodies that `budget` has room
    /// for. It sends nothing, but takes those calls from the budget.
    pub fn preview(
        &self,
        request: &Request,
        budget: &Budget,
    ) -> Result<Option<(&str, Vec<Value>)>> {
        let mut deliberation = deliberate(request)?;
        let climb = self.climb(request, budget, None, Instant::now());
        for (rung, role) in self.steps() {
            let open = role.open(&deliberation, rung);
            match rung {
                Rung::Remote(remote) if !open.is_empty() => {
                    let questions = open.iter().map(|(_, question)| question);
                    let terms = self.terms(None);
                    let sent: Vec<_> = questions
                        .filter(|it| budget.take(remote.calls(it, terms)))
                        .collect();
                    return Ok(Some((rung.name(), remote.bodies(&climb.state, &sent)?)));
                }
                _ => role.hear(&mut deliberation, rung, &climb),
            }
        }
        Ok(None)
    }

    fn conclude(&self, mut deliberation: Deliberation, climb: &Climb) -> Decided {
        for (rung, role) in self.steps() {
            role.hear(&mut deliberation, rung, climb);
        }
        Decided {
            failure: deliberation.failure(),
            response: deliberation.finish(),
        }
    }

    fn steps(&self) -> impl Iterator<Item = (&Rung, Role)> {
        let rungs = self.rungs.iter().map(|rung| (rung, Role::Rung));
        rungs.chain(self.verifier.iter().map(|rung| (rung, Role::Verifier)))
    }

    fn climb<'a>(
        &'a self,
        request: &Request,
        budget: &'a Budget,
        cache: Option<&'a Cache>,
        started: Instant,
    ) -> Climb<'a> {
        Climb {
            ladder: self,
            state: request.state.render(),
            budget,
            cache,
            deadline: started + request.time_limit(),
        }
    }
}

#[derive(Clone, Copy)]
enum Role {
    Rung,
    Verifier,
}

impl Role {
    fn open(self, deliberation: &Deliberation, rung: &Rung) -> Vec<(usize, Question)> {
        match self {
            Self::Rung => deliberation.open(rung.name()),
            Self::Verifier => deliberation.to_verify(rung.name()),
        }
    }

    /// Puts to `rung` what is open for it, and hands back each scoring or miss.
    fn hear(self, deliberation: &mut Deliberation, rung: &Rung, climb: &Climb) {
        let open = self.open(deliberation, rung);
        let questions: Vec<_> = open.iter().map(|(_, question)| question).collect();
        let (scorings, method) = climb.score(rung, &questions);
        for (&(index, _), scoring) in open.iter().zip(scorings) {
            let heard = scoring.and_then(|scoring| match self {
                Self::Rung => deliberation.record(index, rung.name(), method, &scoring),
                Self::Verifier => deliberation.verify(index, rung.name(), method, &scoring),
            });
            if let Err(miss) = heard {
                tracing::debug!(vendor = rung.name(), code = miss.code(), "no scoring");
                deliberation.miss(index, miss);
            }
        }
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
