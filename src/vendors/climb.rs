//! Has the open questions of one canonical request scored by one rung.

use std::time::Instant;

use super::failure::timed_out;
use super::ladder::Rung;
use super::remote::Remote;
use super::round::Job;
use super::{Budget, Cache, Ladder};
use crate::decide::{Question, Scoring};
use crate::error::Result;

/// What the rungs of one request share.
pub struct Climb<'a> {
    pub ladder: &'a Ladder,
    pub state: String,
    pub budget: &'a Budget,
    pub cache: Option<&'a Cache>,
    pub deadline: Instant,
}

impl Climb<'_> {
    /// For each question its scoring or why it has none, and the rung's method.
    pub fn score<'r>(
        &self,
        rung: &'r Rung,
        questions: &[&Question],
    ) -> (Vec<Result<Scoring>>, &'r str) {
        let method = rung.identity().method;
        match rung {
            _ if questions.is_empty() => (Vec::new(), method),
            _ if Instant::now() >= self.deadline => {
                (vec![Err(timed_out()); questions.len()], method)
            }
            Rung::Remote(remote) => (self.score_remotely(remote, questions), method),
            Rung::Embedded(embedded) => {
                let affordable = (questions.iter())
                    .take_while(|_| self.budget.take_embedded())
                    .count();
                let (scorings, method) = embedded.score(&self.state, &questions[..affordable]);
                let mut scorings: Vec<_> = scorings.into_iter().map(Ok).collect();
                scorings.resize_with(questions.len(), || Err(self.budget.refusal()));
                (scorings, method)
            }
        }
    }

    fn score_remotely(&self, remote: &Remote, questions: &[&Question]) -> Vec<Result<Scoring>> {
        let answers_of_state = self
            .cache
            .and_then(|cache| cache.answers_of_state(remote, &self.state));
        let keys: Vec<String> = questions
            .iter()
            .map(|question| question.fingerprint())
            .collect();
        let look_up = || -> Vec<Option<Result<Scoring>>> {
            let kept = answers_of_state
                .as_ref()
                .map(|answers_of_state| answers_of_state.answers())
                .unwrap_or_default();
            keys.iter()
                .map(|key| kept.get(key).cloned().map(Ok))
                .collect()
        };
        let mut scorings = look_up();
        let mut _turn = None;
        if let Some(answers_of_state) = answers_of_state
            .as_ref()
            .filter(|_| scorings.contains(&None))
        {
            // If the time runs out meanwhile, the round below sends nothing and says why.
            _turn = answers_of_state.wait_for_turn(&keys, self.deadline);
            scorings = look_up();
        }

        let open: Vec<usize> = (0..keys.len())
            .filter(|at| scorings[*at].is_none())
            .collect();
        let job = |at: &usize| Job {
            state: &self.state,
            question: questions[*at].clone(),
        };
        let jobs: Vec<Job> = open.iter().map(job).collect();
        let mut arrived = |job: usize, scoring: Scoring| {
            if let Some(answers_of_state) = &answers_of_state {
                answers_of_state.keep(&keys[open[job]], &scoring);
            }
            scorings[open[job]] = Some(Ok(scoring));
            Ok(())
        };
        let terms = self.ladder.terms(Some(self.deadline));
        for (job, miss) in remote.put(&jobs, self.budget, terms, &mut arrived).misses {
            scorings[open[job]] = Some(Err(miss));
        }
        let or_refusal = |scoring: Option<_>| scoring.unwrap_or_else(|| Err(self.budget.refusal()));
        scorings.into_iter().map(or_refusal).collect()
    }
}
