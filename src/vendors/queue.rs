//! Which questions of a round go next, and when a vendor is not worth asking any more.
//!
//! A reply that holds no answer may be the vendor's fault or the question's. A few questions that
//! always fail must not keep the rest from being asked, run after run. So after such a reply the
//! next question is taken from elsewhere in the queue, and any answer renews our patience.

use std::collections::{HashMap, VecDeque};

use super::Job;
use crate::decide::Kind;

/// How many useless replies in a row end the asking, for one kind of question.
const PATIENCE_AT_FIRST: usize = 3;
const PATIENCE_AFTER_AN_ANSWER: usize = 20;

pub struct Queue<'a> {
    jobs: &'a [Job<'a>],
    /// Batches, as positions in `jobs`.
    waiting: VecDeque<Vec<usize>>,
    /// Batches of the kinds for which patience has run out.
    set_aside: Vec<Vec<usize>>,
    patience: HashMap<Kind, usize>,
}

impl<'a> Queue<'a> {
    /// Neighbouring jobs with one state share a batch, up to `batch_size`.
    pub fn new(jobs: &'a [Job<'a>], batch_size: usize) -> Self {
        let positions: Vec<usize> = (0..jobs.len()).collect();
        let batches = (positions.chunk_by(|a, b| jobs[*a].state == jobs[*b].state))
            .flat_map(|group| group.chunks(batch_size));
        Self {
            jobs,
            waiting: batches.map(<[_]>::to_vec).collect(),
            set_aside: Vec::new(),
            patience: HashMap::new(),
        }
    }

    /// The jobs of the next batch that are worth sending, which may be none.
    pub fn next_batch(&mut self) -> Option<Vec<usize>> {
        let (hopeless, hopeful): (Vec<_>, _) = (self.waiting.pop_front()?.into_iter())
            .partition(|job| self.patience.get(&self.jobs[*job].question.kind) == Some(&0));
        if !hopeless.is_empty() {
            self.set_aside.push(hopeless);
        }
        Some(hopeful)
    }

    pub fn on_answer(&mut self, kind: Kind) {
        if self.patience.insert(kind, PATIENCE_AFTER_AN_ANSWER) == Some(0) {
            self.waiting.extend(self.set_aside.drain(..));
        }
    }

    pub fn on_useless_reply(&mut self, kind: Kind) {
        let patience = self.patience.entry(kind).or_insert(PATIENCE_AT_FIRST);
        *patience = patience.saturating_sub(1);
        self.waiting
            .rotate_left(self.waiting.len() / PATIENCE_AT_FIRST);
    }

    /// The jobs that were never sent because patience ran out.
    pub fn given_up(self) -> Vec<usize> {
        self.set_aside.concat()
    }
}
