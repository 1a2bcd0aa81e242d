//! What earlier runs saw of a pull request.

use std::collections::HashSet;

use crate::ledger::{Finding, Happening, State};
use crate::usage::Usd;

/// Each look with its sequence number, oldest first.
pub(super) struct History(Vec<(u64, Look)>);

/// What one run found.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Look {
    pub head: String,
    pub usd: Usd,
    pub findings: Vec<Finding>,
    pub blocked: bool,
}

impl History {
    pub fn of(state: &State, pull: u64) -> Self {
        let events = state.events.with_prefix(&format!("{pull}/"));
        let observed = events.filter_map(|event| match event.happening.clone() {
            Happening::Observed {
                sequence,
                head,
                usd,
                findings,
                blocked,
            } => Some((
                sequence,
                Look {
                    head,
                    usd,
                    findings,
                    blocked,
                },
            )),
            Happening::Replied { .. } => None,
        });
        let mut observed: Vec<_> = observed.collect();
        observed.sort();
        Self(observed)
    }

    /// A push counts once, as it was last seen, however many runs looked at it.
    pub fn pushes_before(&self, head: &str) -> Vec<(Usd, Vec<Finding>)> {
        let mut seen = HashSet::from([head]);
        let last_looks = self.looks().rev().filter(|look| seen.insert(&look.head));
        let mut pushes: Vec<_> = last_looks
            .map(|look| (look.usd, look.findings.clone()))
            .collect();
        pushes.reverse();
        pushes
    }

    pub fn has_blocked(&self, head: &str) -> bool {
        self.looks().any(|look| look.blocked && look.head == head)
    }

    /// The event for `look`, unless the last run saw the same.
    pub fn news(&self, look: Look) -> Option<Happening> {
        let sequence = match self.0.last() {
            Some((_, last)) if *last == look => return None,
            Some((sequence, _)) => sequence + 1,
            None => 0,
        };
        Some(Happening::Observed {
            sequence,
            head: look.head,
            usd: look.usd,
            findings: look.findings,
            blocked: look.blocked,
        })
    }

    fn looks(&self) -> impl DoubleEndedIterator<Item = &Look> {
        self.0.iter().map(|(_, look)| look)
    }
}
