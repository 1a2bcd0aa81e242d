//! Takes the items of the three decision points up the ladder.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::ladder::Rung;
use super::{Asker, Budget, Climb, Job, Ladder, Scored, Step};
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
    /// The generation of the answers that it is about to get.
    generation: u32,
    /// A rung should answer it, and has not.
    is_waiting: bool,
}

struct Items<'a> {
    climb: &'a Climb<'a>,
    open: Vec<Open<'a>>,
    /// The positions in `open` of the questions that the current rung was given.
    due: Vec<usize>,
    keep: &'a mut dyn FnMut(&Answer) -> Result<()>,
    asked: Asked,
    /// Set in a dry run, which sends nothing to a remote vendor.
    planned: Option<Vec<Planned>>,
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
        let climb = Climb::new(self, budget);
        let mut items = Items::new(&climb, distinct(items, known, again), keep);
        climb.run(&mut items);
        let mut asked = items.asked;
        asked.unanswered = items.open.iter().filter(|open| open.is_waiting).count();
        let fell_short = asked.unanswered > 0 || budget.is_stopped();
        asked.failure = asked.warnings.last().filter(|_| fell_short).cloned();
        asked
    }

    /// Lists the questions that [`Self::ask`] would put, if each remote vendor settled all that it was sent.
    pub fn plan(
        &self,
        items: &[Item],
        known: &dyn Fn(&Item) -> Vec<Answer>,
        budget: &Budget,
        again: bool,
    ) -> Vec<Planned> {
        let budget = budget.trial();
        let climb = Climb::new(self, &budget);
        let mut keep = |_: &Answer| Ok(());
        let mut items = Items::new(&climb, distinct(items, known, again), &mut keep);
        items.planned = Some(Vec::new());
        climb.run(&mut items);
        items.planned.unwrap_or_default()
    }
}

impl<'a> Asker<'a> for Items<'a> {
    fn open(&mut self, step: Step<'a>) -> Vec<Job<'a>> {
        self.due = self.due(step);
        if let Some(planned) = &mut self.planned {
            planned.extend(self.due.iter().map(|&at| Planned {
                vendor: step.rung.name().to_owned(),
                item: self.open[at].index,
            }));
            if step.rung.is_remote() {
                for &at in &self.due {
                    (self.climb.ladder).reserve(
                        step.rung,
                        &self.open[at].item.question,
                        self.climb.budget,
                    );
                }
                self.open.retain(|open| !open.is_waiting);
                return Vec::new();
            }
        }
        // On the wire a question is named by its place in order of priority.
        let mut by_priority = self.due.clone();
        by_priority.sort_unstable();
        let job = |at: &usize| {
            let mut job = Job::of(self.open[*at].item);
            if step.rung.is_remote() {
                let place = by_priority.partition_point(|earlier| earlier < at);
                job.question.to_mut().id = place.to_string();
            }
            job
        };
        self.due.iter().map(job).collect()
    }

    fn arrived(&mut self, step: Step<'a>, job: usize, scoring: &Scoring) -> Result<()> {
        let answer = self.answer(step.rung, job, scoring.clone())?;
        (self.keep)(&answer)
    }

    fn record(&mut self, step: Step<'a>, scored: Scored<'a>) {
        self.asked.warnings.extend(scored.warning);
        for (job, scoring) in scored.scorings.into_iter().enumerate() {
            if let Ok(answer) = scoring.and_then(|scoring| self.answer(step.rung, job, scoring)) {
                let open = &mut self.open[self.due[job]];
                open.answers.push(answer.clone());
                open.is_waiting = false;
                self.asked.answers.push(answer);
            }
        }
    }
}

impl<'a> Items<'a> {
    fn new(
        climb: &'a Climb<'a>,
        open: Vec<Open<'a>>,
        keep: &'a mut dyn FnMut(&Answer) -> Result<()>,
    ) -> Self {
        Self {
            climb,
            open,
            due: Vec::new(),
            keep,
            asked: Asked::default(),
            planned: None,
        }
    }

    /// The questions that the rung should answer and the budget has room for, by their state.
    fn due(&mut self, step: Step) -> Vec<usize> {
        let ladder = self.climb.ladder;
        let room = self.climb.budget.trial();
        let mut by_state = IndexMap::<&str, Vec<usize>>::new();
        for (at, open) in self.open.iter_mut().enumerate() {
            if open.is_due(step, ladder.rules.keeps_any_paid_answer) {
                open.is_waiting = true;
                if ladder.reserve(step.rung, &open.item.question, &room) {
                    by_state.entry(&open.item.state).or_default().push(at);
                }
            }
        }
        by_state.into_values().flatten().collect()
    }

    fn answer(&self, rung: &Rung, job: usize, mut scoring: Scoring) -> Result<Answer> {
        let open = &self.open[self.due[job]];
        if rung.is_remote() && self.climb.ladder.rules.rescales {
            let keys = open.item.question.keys();
            let (rescaled, _) = Distribution::over(&keys, &scoring.probabilities)?;
            let rescaled = rescaled.iter().map(|(key, p)| (key.to_owned(), p));
            scoring.probabilities = rescaled.collect();
        }
        Ok(rung.identity().answer(open.item, scoring, open.generation))
    }
}

impl Open<'_> {
    fn is_due(&self, Step { rung, lower, .. }: Step, keeps_any_paid_answer: bool) -> bool {
        let is_from = |rung: &Rung, answer: &Answer| match keeps_any_paid_answer {
            true => answer.vendor == rung.name(),
            false => rung.identity().gave(answer),
        };
        let stands = |answer: &Answer| {
            let is_lower = lower.iter().any(|rung| is_from(rung, answer));
            // A free answer could not outrank a paid one.
            let is_final =
                answer.is_settled() || !rung.is_remote() || (keeps_any_paid_answer && !is_lower);
            is_from(rung, answer)
                || (is_lower && answer.is_settled())
                || (answer.is_remote() && is_final)
        };
        let may_be_asked = !rung.is_remote() || !self.item.embedded_only;
        may_be_asked && !self.answers.iter().any(stands)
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
            is_waiting: false,
        }
    });
    open.collect()
}
