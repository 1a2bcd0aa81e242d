//! Where a session's work on a change ends. Each request goes to the next such cut.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};

use super::changes::end_of_second;
use super::comparison::Comparison;
use super::waits::CLOCK_SKEW;

pub struct Cuts {
    pub last: Timestamp,
    /// The ends of earlier stretches, between which the session worked on something else.
    pub earlier: Vec<Timestamp>,
}

impl Comparison<'_> {
    /// `lost` holds the cuts of the session's recorded commits that have since been rewritten.
    pub(super) fn cuts(&self, session: usize, change: usize, lost: &[Timestamp]) -> Cuts {
        let first = self.changes[change].first_cut();
        let (last, resumed) = match self.last_trace(session, change) {
            None => (first, false),
            Some(trace)
                if self.overlaps[change]
                    .get(&session)
                    .is_some_and(|it| it.is_skewed) =>
            {
                let latest = trace.checked_add(CLOCK_SKEW).unwrap_or(trace);
                (self.end_of_work(session, change, trace, latest), false)
            }
            // The session took up a commit that it had no part in at first.
            Some(trace)
                if trace > first
                    && (self.changes[change].is_borrowed
                        || self.sessions[session].start() > first) =>
            {
                let amended = end_of_second(self.changes[change].amended());
                let fixup = self.fixup(session, change, trace, lost);
                (
                    fixup.unwrap_or_else(|| self.end_of_work(session, change, trace, amended)),
                    false,
                )
            }
            // A squash is dated when it was merged, by when the session may be on its next job.
            Some(trace) if trace <= first => {
                let mut times = self.lost_commits(session, trace, lost);
                times.retain(|&time| time < first);
                // Commits with no edit before them, such as of generated files, are its too.
                let moved_on = self.next_edit(session, trace).unwrap_or(first);
                let last = times.range(..moved_on).next_back().or(times.first());
                (last.copied().unwrap_or(first), false)
            }
            Some(trace) => match self.amendment(session, change, trace, lost) {
                Some(end) => (end, self.commits_another(session, change, first, trace)),
                None => (first, false),
            },
        };
        let mut earlier = self.departures(session, change, last);
        earlier.extend(resumed.then_some(first));
        earlier.sort_unstable();
        Cuts { last, earlier }
    }

    /// The end of later work that was folded into the change, if `trace` is surely part of such.
    fn amendment(
        &self,
        session: usize,
        change: usize,
        trace: Timestamp,
        lost: &[Timestamp],
    ) -> Option<Timestamp> {
        let first = self.changes[change].first_cut();
        let amended = end_of_second(self.changes[change].amended());
        let is_sure = self.own[change].get(&session) == Some(&trace)
            || !self.commits_another(session, change, first, trace);
        self.fixup(session, change, trace, lost)
            .or_else(|| is_sure.then(|| self.end_of_work(session, change, trace, amended)))
    }

    /// When the session made a commit after `trace` that was then folded into the change.
    fn fixup(
        &self,
        session: usize,
        change: usize,
        trace: Timestamp,
        lost: &[Timestamp],
    ) -> Option<Timestamp> {
        let amended = end_of_second(self.changes[change].amended());
        (self.lost_commits(session, trace, lost).pop_first())
            .filter(|&time| time <= amended && !self.commits_another(session, change, trace, time))
    }

    /// Where the work around `trace` ends, when the commit's own time cannot be relied on: at the
    /// session's commit, or else with that turn, and no later than `latest`.
    fn end_of_work(
        &self,
        session: usize,
        change: usize,
        trace: Timestamp,
        latest: Timestamp,
    ) -> Timestamp {
        if self.own[change].get(&session) == Some(&trace) {
            return trace;
        }
        let mut prompts = self.sessions[session].prompts.iter().copied();
        let next_prompt = prompts.find(|&time| time > trace);
        let next = next_prompt
            .into_iter()
            .chain(self.next_edit(session, trace));
        let just_before = |time: Timestamp| time - SignedDuration::from_millis(1);
        next.map(just_before)
            .fold(latest, Timestamp::min)
            .max(trace)
    }

    /// When the session made commits that are gone, from `trace` on.
    fn lost_commits(
        &self,
        session: usize,
        trace: Timestamp,
        lost: &[Timestamp],
    ) -> BTreeSet<Timestamp> {
        let all = lost.iter().chain(&self.vanished[session]);
        all.copied().filter(|&time| time >= trace).collect()
    }

    fn next_edit(&self, session: usize, after: Timestamp) -> Option<Timestamp> {
        let edits = &self.sessions[session].edits;
        let next = edits.get(edits.partition_point(|edit| edit.time <= after));
        next.map(|edit| edit.time)
    }

    /// Whether a change after this one, with the session's work in it, was made between two times.
    fn commits_another(
        &self,
        session: usize,
        change: usize,
        from: Timestamp,
        until: Timestamp,
    ) -> bool {
        let later = change + 1..self.changes.len();
        later
            .take_while(|&next| self.changes[next].authored() < until)
            .filter(|&next| self.changes[next].first_cut() >= from)
            .any(|next| {
                let overlap = self.overlaps[next].get(&session);
                self.own[next].contains_key(&session) || overlap.is_some_and(|o| o.files > 0)
            })
    }

    /// When the session left the change's branch with some of its lines written, to come back
    /// and commit them later.
    fn departures(&self, session: usize, change: usize, cut: Timestamp) -> Vec<Timestamp> {
        let runs = &self.runs[session];
        let begun = &runs[..runs.partition_point(|run| run.first <= cut)];
        let (Some(last), Some(overlap)) = (begun.last(), self.overlaps[change].get(&session))
        else {
            return Vec::new();
        };
        let pairs = begun.iter().zip(&begun[1..]);
        let left = pairs.filter(|(run, next)| {
            let within = |written| (run.first..next.first).contains(written);
            run.branch == last.branch && overlap.lines.iter().any(within)
        });
        left.map(|(run, _)| run.last).collect()
    }
}
