//! Takes the items of the three decision points up the ladder.

use std::collections::HashSet;

use super::ladder::Rung;
use super::remote::Remote;
use super::round::Job;
use super::{Budget, Ladder};
use crate::decide::{Distribution, Scoring};
use crate::error::{Error, Result};
use crate::points::{self, Answer, Item};

#[derive(Debug, Default)]
pub struct Asked {
    /// The new answers, rung by rung, in asking order.
    pub answers: Vec<Answer>,
    /// Distinct questions that a rung should have answered, but for the budget or a failure.
    pub unanswered: usize,
    /// For each rung that fell short: what stopped it, or else its first reply that was no answer.
    pub warnings: Vec<Error>,
    /// The last of those, unless higher rungs answered all that it left open.
    pub failure: Option<Error>,
}

/// A question that a vendor would be asked.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Planned {
    pub vendor: String,
    /// Its position among the items.
    pub item: usize,
}

/// A distinct question, and every answer that it has so far.
struct Open<'a> {
    index: usize,
    item: &'a Item,
    answers: Vec<Answer>,
    /// That of the answers it is about to get.
    generation: u32,
    is_starved: bool,
}

impl Ladder {
    /// Answers `items`, most important first, as far as the budget goes.
    ///
    /// `known` gives an item's earlier answers. No vendor is asked what it has answered before, or
    /// what a remote vendor has settled, unless `again`. `keep` gets each paid answer on arrival.
    /// An `embedded_only` item gets no answer from a ladder that has only remote rungs.
    pub fn ask(
        &self,
        items: &[Item],
        known: &dyn Fn(&Item) -> Vec<Answer>,
        budget: &Budget,
        again: bool,
        keep: &mut dyn FnMut(&Answer) -> Result<()>,
    ) -> Asked {
        let (mut open, mut asked) = (distinct(items, known, again), Asked::default());
        for (height, rung) in self.rungs.iter().enumerate() {
            let due = self.due(height, &mut open, budget);
            let answers: Vec<(usize, Answer)> = match rung {
                Rung::Embedded(embedded) => {
                    let answer = |at: usize| embedded.answer(open[at].item, open[at].generation);
                    due.into_iter().map(|at| (at, answer(at))).collect()
                }
                Rung::Remote(remote) => {
                    let due: Vec<_> = due.into_iter().map(|at| (at, &open[at])).collect();
                    self.ask_remote(remote, &due, budget, keep, &mut asked)
                }
            };
            for (at, answer) in answers {
                open[at].answers.push(answer.clone());
                open[at].is_starved = false;
                asked.answers.push(answer);
            }
        }
        asked.unanswered = open.iter().filter(|open| open.is_starved).count();
        let fell_short = asked.unanswered > 0 || budget.is_stopped();
        asked.failure = asked.warnings.last().filter(|_| fell_short).cloned();
        asked
    }

    /// What [`Self::ask`] would ask, if each remote vendor settled all that it was sent.
    pub fn plan(
        &self,
        items: &[Item],
        known: &dyn Fn(&Item) -> Vec<Answer>,
        budget: &Budget,
        again: bool,
    ) -> Vec<Planned> {
        let (mut open, budget) = (distinct(items, known, again), budget.rehearsal());
        let mut planned = Vec::new();
        for (height, rung) in self.rungs.iter().enumerate() {
            for at in self.due(height, &mut open, &budget) {
                let open = &mut open[at];
                planned.push(Planned {
                    vendor: rung.name().to_owned(),
                    item: open.index,
                });
                match rung {
                    Rung::Embedded(it) => open.answers.push(it.answer(open.item, open.generation)),
                    Rung::Remote(remote) => {
                        budget.take(self.calls(remote, open.item));
                    }
                }
            }
            if matches!(rung, Rung::Remote(_)) {
                open.retain(|open| !open.is_starved);
            }
        }
        planned
    }

    /// The questions that the rung at `height` should answer and the budget has room for.
    /// Those it should answer count as starved until it has.
    fn due(&self, height: usize, open: &mut [Open], budget: &Budget) -> Vec<usize> {
        let room = budget.rehearsal();
        let mut by_state = indexmap::IndexMap::<&str, Vec<usize>>::new();
        for (at, open) in open.iter_mut().enumerate() {
            if !self.is_due(height, open) {
                continue;
            }
            open.is_starved = true;
            let fits = match &self.rungs[height] {
                Rung::Embedded(_) => budget.take_embedded(),
                Rung::Remote(remote) => room.take(self.calls(remote, open.item)),
            };
            if fits {
                by_state.entry(&open.item.state).or_default().push(at);
            }
        }
        by_state.into_values().flatten().collect()
    }

    fn is_due(&self, height: usize, open: &Open) -> bool {
        let (rung, lower) = (&self.rungs[height], &self.rungs[..height]);
        let is_remote = matches!(rung, Rung::Remote(_));
        let is_from = |rung: &Rung, answer: &Answer| match self.is_stage {
            true => answer.vendor == rung.name(),
            false => rung.identity().gave(answer),
        };
        let stands = |answer: &Answer| {
            let is_lower = lower.iter().any(|rung| is_from(rung, answer));
            // A free answer could not outrank a paid one, and in `stage` none is bought twice.
            let is_final = answer.is_settled() || !is_remote || (self.is_stage && !is_lower);
            is_from(rung, answer)
                || (is_lower && answer.is_settled())
                || (answer.is_remote() && is_final)
        };
        let may_be_asked = !is_remote || !open.item.embedded_only;
        may_be_asked && !open.answers.iter().any(stands)
    }

    fn calls(&self, remote: &Remote, item: &Item) -> u64 {
        remote.calls(&item.canonical(String::new()), self.terms(None))
    }

    fn ask_remote(
        &self,
        remote: &Remote,
        due: &[(usize, &Open)],
        budget: &Budget,
        keep: &mut dyn FnMut(&Answer) -> Result<()>,
        asked: &mut Asked,
    ) -> Vec<(usize, Answer)> {
        // On the wire a question is named by its place in order of priority.
        let mut by_priority: Vec<usize> = due.iter().map(|(at, _)| *at).collect();
        by_priority.sort_unstable();
        let jobs: Vec<Job> = (due.iter())
            .map(|(at, open)| {
                let place = by_priority.partition_point(|earlier| earlier < at);
                Job {
                    state: &open.item.state,
                    question: open.item.canonical(place.to_string()),
                }
            })
            .collect();
        let mut answers = vec![None; jobs.len()];
        let mut arrived = |job: usize, scoring: Scoring| {
            let (at, open) = due[job];
            let mut probabilities = scoring.probabilities;
            if !self.is_stage {
                let (rescaled, _) = Distribution::over(&jobs[job].question.keys(), &probabilities)?;
                probabilities = rescaled
                    .iter()
                    .map(|(key, p)| (key.to_owned(), p))
                    .collect();
            }
            let probabilities = open.item.relabel(&probabilities);
            let mut answer = remote
                .identity()
                .answer(open.item, probabilities, open.generation);
            answer.model = scoring.model;
            keep(&answers[job].insert((at, answer)).1)
        };
        let shortfall = remote.put(&jobs, budget, self.terms(None), &mut arrived);
        asked.warnings.extend(shortfall.summary);
        answers.into_iter().flatten().collect()
    }
}

fn distinct<'a>(
    items: &'a [Item],
    known: &dyn Fn(&Item) -> Vec<Answer>,
    again: bool,
) -> Vec<Open<'a>> {
    let mut seen = HashSet::new();
    let firsts =
        (items.iter().enumerate()).filter(|(_, item)| seen.insert((item.point, &item.state_sha)));
    let open = firsts.map(|(index, item)| {
        let mut answers = known(item);
        let mut generation = points::prevailing(&answers).map_or(0, |answer| answer.generation);
        if again && let Some(newest) = answers.drain(..).map(|answer| answer.generation).max() {
            generation = newest.saturating_add(1);
        }
        Open {
            index,
            item,
            answers,
            generation,
            is_starved: false,
        }
    });
    open.collect()
}
