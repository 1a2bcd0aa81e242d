//! Walks a session's requests and books what each paid to what was in its context.

use std::cmp::Reverse;

use indexmap::IndexMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::SourceUse;
use super::context::Context;
use super::growth::{self, Amounts, Growth};
use super::moments::{self, Moment};
use crate::analysis::Snapshot;
use crate::analysis::stats::ratio;
use crate::analysis::trace::{MILLION, Step, Trace};
use crate::usage::{Session, SourceId, SourceKind, Thread, Usd};

/// The cheaper sources beyond this many count as the rest of their kinds.
const MAX_NAMES: usize = 300;
const TIMELINE_POINTS: usize = 60;

/// A session's bill with every name in it, paths included. It never leaves the machine.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Itemised {
    /// Dearest first.
    pub sources: Vec<SourceUse>,
    pub(super) segments: Vec<SegmentBill>,
    /// The main thread's context at evenly spaced requests, in the order of [`SourceKind::ALL`].
    pub timeline: Vec<Vec<u32>>,
    /// The main thread's.
    pub requests: usize,
    pub moments: Vec<Moment>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct SegmentBill {
    pub end: Timestamp,
    /// What its requests paid for context, by index into the sources.
    pub paid: Vec<(usize, Usd)>,
    pub instruction_rate: Usd,
}

impl Itemised {
    /// `snapshot` may be of a part of the session: what came earlier is then carried, but not booked.
    pub fn of(session: &Session, snapshot: &Snapshot) -> Self {
        let trace = Trace::of(session);
        let mut walk = Walk {
            session,
            chars_per_token: growth::chars_per_token(&trace),
            start: snapshot.start,
            ends: snapshot.segments.iter().map(|it| it.end).collect(),
            tallies: IndexMap::default(),
            segments: vec![SegmentTally::default(); snapshot.segments.len()],
            bill: Self::default(),
        };
        trace.threads().for_each(|steps| walk.thread(steps));
        for (index, segment) in snapshot.segments.iter().enumerate() {
            // Calls outside the conversation, and sums, have no context that could be followed.
            let input = (segment.work.usd() - segment.work.cost.output).dollars();
            let booked: f64 = walk.segments[index].paid.values().sum();
            walk.book(index, &SourceKind::Other.rest(), input - booked);
        }
        walk.finish()
    }

    /// All that it books to sources in a context.
    #[cfg(test)]
    pub fn context_usd(&self) -> Usd {
        let paid = self.segments.iter().flat_map(|segment| &segment.paid);
        paid.map(|&(_, usd)| usd).sum()
    }
}

/// The tokens of each source in the main thread's latest context.
pub fn context_now(session: &Session) -> Vec<(SourceId, u64)> {
    let trace = Trace::of(session);
    let mut walk = Walk {
        session,
        chars_per_token: growth::chars_per_token(&trace),
        start: session.start(),
        ends: Vec::new(),
        tallies: IndexMap::default(),
        segments: Vec::new(),
        bill: Itemised::default(),
    };
    let mut context = Context::default();
    for length in 1..=trace.main.len() {
        walk.grow(&mut context, &trace.main[..length]);
    }
    let mut held: IndexMap<SourceId, f64> = IndexMap::new();
    for (source, tokens) in context.items() {
        *held.entry(source.clone()).or_default() += tokens;
    }
    let held = held.into_iter().map(|(id, it)| (id, it.round() as u64));
    held.filter(|&(_, tokens)| tokens > 0).collect()
}

#[derive(Default)]
struct Tally {
    dollars: f64,
    uses: u64,
    tokens: f64,
}

#[derive(Clone, Default)]
struct SegmentTally {
    paid: IndexMap<usize, f64, foldhash::fast::RandomState>,
    /// Dollars for one more token of instructions.
    instruction_rate: f64,
}

struct Walk<'a> {
    session: &'a Session,
    chars_per_token: f64,
    start: Timestamp,
    ends: Vec<Timestamp>,
    tallies: IndexMap<SourceId, Tally, foldhash::fast::RandomState>,
    segments: Vec<SegmentTally>,
    bill: Itemised,
}

impl Walk<'_> {
    fn thread(&mut self, steps: &[Step<'_>]) {
        let Some(first) = steps.first() else { return };
        let is_main = first.request.thread == Thread::Main;
        let mut passages = first.request.passages.iter();
        let has_instructions = is_main || passages.any(|it| it.source.is_instruction_file());
        let mut context = Context::default();
        let mut opening = 0.0;
        for (index, step) in steps.iter().enumerate() {
            self.grow(&mut context, &steps[..=index]);
            if index == 0 {
                opening = context.tokens_by_kind().next().unwrap_or(0.0);
            }
            let cached = step.request.tokens.cache_read as f64;
            let cost = step.request.cost;
            let read_rate = ratio(cost.cache_read.dollars(), cached).unwrap_or(0.0);
            let fresh_cost = (cost.input + cost.cache_write).dollars();
            let fresh_rate = ratio(fresh_cost, step.context - cached).unwrap_or(0.0);
            context.charge(cached, read_rate, fresh_rate);

            let segment = self.segment_of(step);
            if has_instructions && let Some(tally) = self.segments.get_mut(segment) {
                tally.instruction_rate += if cached > opening {
                    read_rate
                } else {
                    fresh_rate
                };
            }
            let next = steps.get(index + 1);
            if next.is_none_or(|next| self.segment_of(next) != segment) {
                context.settle(|source, dollars| self.book(segment, source, dollars));
            }
            let later = steps.len() - 1 - index;
            if is_main && later.is_multiple_of(steps.len().div_ceil(TIMELINE_POINTS)) {
                let tokens = context.tokens_by_kind().map(|tokens| tokens.round() as u32);
                self.bill.timeline.push(tokens.collect());
            }
        }
        if is_main {
            self.bill.requests = steps.len();
        }
    }

    /// Brings the context up to the last of `steps`.
    fn grow(&mut self, context: &mut Context, steps: &[Step<'_>]) {
        let mut growth = Growth {
            context,
            chars_per_token: self.chars_per_token,
        };
        let added = match steps {
            [] => return,
            [first] => growth.open(first, self.session.agent),
            [.., previous, step] => {
                let is_compacted = step.restart && self.compacted_between(previous, step);
                let added = match is_compacted {
                    true => growth.compact(step),
                    false => growth.follow(previous, step),
                };
                if step.request.thread == Thread::Main {
                    let added = (!is_compacted).then_some(&added);
                    let moments = Moment::between(previous, step, steps.len(), added);
                    self.bill.moments.extend(moments);
                }
                added
            }
        };
        if self.segment_of(&steps[steps.len() - 1]) < self.ends.len() {
            self.count(added);
        }
    }

    fn compacted_between(&self, previous: &Step<'_>, step: &Step<'_>) -> bool {
        self.session.compactions.iter().any(|compaction| {
            compaction.thread == step.request.thread
                && previous.request.time < compaction.time
                && compaction.time <= step.request.time
        })
    }

    fn count(&mut self, added: Amounts) {
        for (source, tokens) in added.into_iter().filter(|(_, tokens)| *tokens > 0.0) {
            let tally = self.tallies.entry(source).or_default();
            tally.uses += 1;
            tally.tokens += tokens;
        }
    }

    /// Past the last segment for a step outside the snapshot.
    fn segment_of(&self, step: &Step<'_>) -> usize {
        match step.request.time {
            time if time < self.start => self.ends.len(),
            time => self.ends.partition_point(|&end| end < time),
        }
    }

    fn book(&mut self, segment: usize, source: &SourceId, dollars: f64) {
        let is_paid = Usd::from_dollars(dollars) > Usd::ZERO;
        if let Some(segment) = self.segments.get_mut(segment).filter(|_| is_paid) {
            let entry = self.tallies.entry(source.clone());
            *segment.paid.entry(entry.index()).or_default() += dollars;
            entry.or_default().dollars += dollars;
        }
    }

    fn finish(self) -> Itemised {
        let mut ranked = Vec::from_iter(self.tallies.into_iter().enumerate());
        ranked.sort_by_key(|(_, (_, tally))| Reverse(Usd::from_dollars(tally.dollars)));
        let mut places = vec![0; ranked.len()];
        let mut sources: IndexMap<SourceId, SourceUse> = IndexMap::new();
        for (rank, (index, (id, tally))) in ranked.into_iter().enumerate() {
            let id = if rank < MAX_NAMES { id } else { id.kind.rest() };
            let entry = sources.entry(id.clone());
            places[index] = entry.index();
            let used = entry.or_insert_with(|| SourceUse::none(id));
            used.uses += tally.uses;
            used.tokens += tally.tokens.round() as u64;
        }
        let paid = |(index, dollars): (usize, f64)| (places[index], Usd::from_dollars(dollars));
        let segment = |(end, tally): (Timestamp, SegmentTally)| SegmentBill {
            end,
            paid: tally.paid.into_iter().map(paid).collect(),
            instruction_rate: Usd::from_dollars(
                tally.instruction_rate * MILLION / self.chars_per_token,
            ),
        };
        let segments = self.ends.into_iter().zip(self.segments);
        Itemised {
            sources: sources.into_values().collect(),
            segments: segments.map(segment).collect(),
            moments: moments::largest(self.bill.moments),
            ..self.bill
        }
    }
}
