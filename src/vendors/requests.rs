//! Takes a canonical request up the ladder.

use std::path::PathBuf;
use std::time::Instant;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::failure::timed_out;
use super::ladder::{self, Rung};
use super::remote::Remote;
use super::round::{Job, Terms};
use super::{Budget, Journal, Ladder, Spent};
use crate::decide::{Deliberation, Question, Request, Response, Scoring};
use crate::digest::sha256_hex;
use crate::error::{Error, Result};
use crate::{config, text};

/// Where paid answers are kept: a file for each state and vendor, named by their hash. No text is stored.
#[derive(Debug, Clone, Default)]
pub struct Cache {
    /// With none, nothing is kept.
    pub folder: Option<PathBuf>,
    /// Pay again for what is there already.
    pub again: bool,
}

impl Cache {
    /// The one in the user's cache folder.
    pub fn of_user(again: bool) -> Self {
        let folder = config::cache_folder().map(|folder| folder.join("answers"));
        Self { folder, again }
    }
}

#[derive(Debug)]
pub struct Decided {
    /// With its trace.
    pub response: Response,
    pub spent: Spent,
    /// Why a higher rung or the verifier was not heard. The response is then a lower rung's.
    pub failure: Option<Error>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Kept {
    key: String,
    #[serde(flatten)]
    scoring: Scoring,
}

/// What the rungs of one request share.
struct Climb<'a> {
    state: String,
    budget: &'a Budget,
    cache: &'a Cache,
    deadline: Instant,
    counts_resending: bool,
    spent: Spent,
    failure: Option<Error>,
}

impl Ladder {
    /// Answers a canonical request. Here vendor `local` is word overlap, which is never accepted.
    ///
    /// Fails if the request is invalid, or if some question got no scoring from any rung.
    /// Paid answers are in the cache even then.
    pub fn decide(&self, request: &Request, budget: &mut Budget, cache: &Cache) -> Result<Decided> {
        let mut deliberation = deliberate(request)?;
        let mut climb = Climb::new(self, request, budget, cache);
        for rung in &self.rungs {
            let (scorings, method) = climb.score(rung, &deliberation.open(rung.name()));
            for (index, scoring) in scorings {
                deliberation.record(index, rung.name(), method, &scoring)?;
            }
        }
        if let Some(rung) = &self.verifier {
            let (scorings, method) = climb.score(rung, &deliberation.to_verify(rung.name()));
            for (index, scoring) in scorings {
                deliberation.verify(index, rung.name(), method, &scoring)?;
            }
        }
        let Climb { spent, failure, .. } = climb;
        match deliberation.finish() {
            Some(mut response) => {
                response.warning = failure.as_ref().map(Into::into);
                Ok(Decided {
                    response,
                    spent,
                    failure,
                })
            }
            None => Err(failure.unwrap_or_else(|| budget.refusal())),
        }
    }

    /// One question's figures, with no gate and no cache, from the last remote rung if there is one.
    /// Also names that rung.
    pub fn score_once(
        &self,
        state: &str,
        question: Question,
        budget: &Budget,
    ) -> Result<(&str, Scoring)> {
        let request = Request::new(state, vec![question.clone()]);
        request.validate()?;
        let rung = self
            .rungs
            .iter()
            .max_by_key(|rung| matches!(rung, Rung::Remote(_)));
        let rung = rung.expect("a ladder has a rung");
        let cache = Cache::default();
        let mut climb = Climb::new(self, &request, budget, &cache);
        match climb.score(rung, &[(0, question)]).0.pop() {
            Some((_, scoring)) => Ok((rung.name(), scoring)),
            None => Err(climb.failure.unwrap_or_else(|| budget.refusal())),
        }
    }

    /// The first remote vendor that `request` would reach, with the bodies it would be sent.
    pub fn preview(&self, request: &Request) -> Result<Option<(&str, Vec<Value>)>> {
        let (mut deliberation, state) = (deliberate(request)?, request.state.render());
        let rungs = self.rungs.iter().map(|rung| (rung, false));
        for (rung, verifies) in rungs.chain(self.verifier.iter().map(|rung| (rung, true))) {
            let (indices, questions): (Vec<_>, Vec<_>) = match verifies {
                true => deliberation.to_verify(rung.name()).into_iter().unzip(),
                false => deliberation.open(rung.name()).into_iter().unzip(),
            };
            let questions: Vec<&Question> = questions.iter().collect();
            match rung {
                _ if questions.is_empty() => {}
                Rung::Remote(remote) => {
                    return Ok(Some((rung.name(), remote.bodies(&state, &questions)?)));
                }
                Rung::Embedded(embedded) => {
                    let (scorings, method) = embedded.score(&state, &questions);
                    for (index, scoring) in indices.into_iter().zip(scorings) {
                        deliberation.record(index, rung.name(), method, &scoring)?;
                    }
                }
            }
        }
        Ok(None)
    }
}

impl<'a> Climb<'a> {
    fn new(ladder: &Ladder, request: &Request, budget: &'a Budget, cache: &'a Cache) -> Self {
        Self {
            state: request.state.render(),
            budget,
            cache,
            deadline: Instant::now() + request.time_limit(),
            counts_resending: !ladder.is_stage,
            spent: Spent::default(),
            failure: None,
        }
    }

    /// Each scoring that could be had, by the question's position, and the rung's method.
    fn score<'r>(
        &mut self,
        rung: &'r Rung,
        open: &[(usize, Question)],
    ) -> (Vec<(usize, Scoring)>, &'r str) {
        let mut method = rung.identity().method;
        let mut scorings = vec![None; open.len()];
        let outcome = match rung {
            _ if open.is_empty() => Ok(()),
            _ if Instant::now() >= self.deadline => Err(timed_out()),
            Rung::Embedded(embedded) => {
                let affordable = open.iter().take_while(|_| self.budget.take_embedded());
                let questions: Vec<_> = affordable.map(|(_, question)| question).collect();
                let scored;
                (scored, method) = embedded.score(&self.state, &questions);
                scorings
                    .iter_mut()
                    .zip(scored)
                    .for_each(|(slot, it)| *slot = Some(it));
                Ok(())
            }
            Rung::Remote(remote) => self.score_remotely(remote, open, &mut scorings),
        };
        let starved = || scorings.contains(&None).then(|| self.budget.refusal());
        self.failure = self.failure.take().or(outcome.err()).or_else(starved);
        let by_position = open.iter().zip(scorings);
        let scored = by_position.filter_map(|((index, _), scoring)| Some((*index, scoring?)));
        (scored.collect(), method)
    }

    fn score_remotely(
        &mut self,
        remote: &Remote,
        open: &[(usize, Question)],
        scorings: &mut [Option<Scoring>],
    ) -> Result<()> {
        let file = format!("{}.jsonl", remote.cache_name(&self.state));
        let path = self.cache.folder.as_ref().map(|folder| folder.join(file));
        let mut journal = path.as_deref().map(Journal::<Kept>::open).transpose()?;
        let kept = journal.as_ref().filter(|_| !self.cache.again);
        let kept = kept.map_or(&[][..], Journal::answers);

        let (mut jobs, mut slots) = (Vec::new(), Vec::new());
        for ((_, question), slot) in open.iter().zip(scorings) {
            let asked = json!([question.kind, question.text, question.options()]);
            let key = sha256_hex(asked.to_string(), 32);
            if let [only] = question.keys()[..] {
                // Vendors refuse a choice of one.
                let probabilities = [(only.to_owned(), 1.0)].into();
                *slot = Some(Scoring {
                    probabilities,
                    model: "none".into(),
                    coverage: None,
                });
            } else if let Some(found) = kept.iter().rfind(|kept| kept.key == key) {
                *slot = Some(found.scoring.clone());
            } else {
                jobs.push(Job {
                    state: &self.state,
                    question: question.clone(),
                });
                slots.push((key, slot));
            }
        }
        let mut arrived = |job: usize, scoring: Scoring| {
            let (key, slot) = &mut slots[job];
            **slot = Some(scoring.clone());
            let kept = Kept {
                key: key.clone(),
                scoring,
            };
            journal
                .as_mut()
                .map_or(Ok(()), |journal| journal.append(&kept))
        };
        let terms = Terms {
            counts_resending: self.counts_resending,
            deadline: Some(self.deadline),
        };
        let (spent, failure) = remote.put(&jobs, self.budget, terms, &mut arrived);
        self.spent += spent;
        failure.map_or(Ok(()), Err)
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
