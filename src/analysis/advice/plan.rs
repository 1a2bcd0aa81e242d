//! What several changes save together.
//!
//! Compacting, starting afresh and the cache's lifetime act on the same tokens, so every mix of
//! them is replayed when a session is recorded. Subagents' requests are apart from those. Any
//! other saving is taken to shrink in step with the bill.

use std::collections::{BTreeMap, BTreeSet};

use super::compaction::{self, Policy};
use super::confidence::Sample;
use super::observed::Range;
use super::recommendation::Tally;
use super::{Advice, compact_earlier, fresh_after_break, lifetime, teams};
use crate::agents::{AgentId, Lever};
use crate::analysis::stats::ratio;
use crate::analysis::trace::Step;
use crate::analysis::{Saving, Snapshot};
use crate::usage::Usd;

/// A smaller overlap is not worth its place in the ledger.
const LEAST_OVERLAP: Usd = Usd::from_cents(1);

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Plan {
    pub changes: usize,
    /// Over the window.
    pub saving: Saving,
    /// What the whole team spent in the window.
    pub spent: Usd,
}

/// Some changes to the main thread.
#[derive(Clone, Copy)]
struct Mix {
    threshold: Option<u64>,
    fresh_starts: bool,
    /// `CacheLifetime` or `ShortCache`.
    lifetime: Option<Lever>,
}

impl Mix {
    /// Such as `120+fresh+1h`.
    fn name(self) -> String {
        let lifetime = |lever| {
            if lever == Lever::ShortCache {
                "5m"
            } else {
                "1h"
            }
        };
        let parts = [
            self.threshold.map(|tokens| (tokens / 1000).to_string()),
            self.fresh_starts.then(|| "fresh".to_owned()),
            self.lifetime.map(|lever| lifetime(lever).to_owned()),
        ];
        Vec::from_iter(parts.into_iter().flatten()).join("+")
    }

    /// A threshold that a session never reached, or a lifetime that it had already, changes
    /// nothing. So a mix is stored only where it differs from the one without them.
    fn overlap(self, overlaps: &BTreeMap<String, Range>) -> Saving {
        let simpler = [
            self,
            Self {
                threshold: None,
                ..self
            },
            Self {
                lifetime: None,
                ..self
            },
        ];
        let stored = simpler.iter().find_map(|mix| overlaps.get(&mix.name()));
        stored.copied().unwrap_or_default().into()
    }
}

/// By the name of each mix that does not simply add up.
pub fn overlaps(main: &[Step<'_>], agent: AgentId) -> BTreeMap<String, Range> {
    let saving = |steps: &[Step<'_>], threshold: Option<u64>, fresh_starts: bool| {
        let at_threshold = threshold.map(|it| compact_earlier::policy(agent, it));
        let policy = Policy {
            before_breaks: fresh_starts.then_some(fresh_after_break::THRESHOLD),
            ..at_threshold.unwrap_or_default()
        };
        let mut tally = Tally::default();
        compaction::replay(steps, policy, &mut tally);
        tally.total()
    };
    let steps_only = |changed: Vec<_>| Vec::from_iter(changed.into_iter().map(|(step, _)| step));
    let mut worlds = vec![(None, main.to_vec())];
    for (lever, changed) in [
        (Lever::CacheLifetime, lifetime::lengthened(main)),
        (Lever::ShortCache, lifetime::shortened(main)),
    ] {
        let differs = changed.iter().any(|(_, saving)| *saving != 0.0);
        if differs && agent.profile().action(lever).is_some() {
            worlds.push((Some(lever), steps_only(changed)));
        }
    }
    let is_reached = |&threshold: &u64| main.iter().any(|step| step.context > threshold as f64);
    let thresholds = compact_earlier::THRESHOLDS.into_iter().filter(is_reached);
    let fresh_alone = saving(main, None, true);
    let mut overlaps = BTreeMap::new();
    for threshold in [None].into_iter().chain(thresholds.map(Some)) {
        let mut apart = saving(main, threshold, false);
        for fresh_starts in [false, true] {
            if fresh_starts {
                apart += fresh_alone;
            }
            for (lifetime, steps) in &worlds {
                let joint = saving(steps, threshold, fresh_starts);
                let mix = Mix {
                    threshold,
                    fresh_starts,
                    lifetime: *lifetime,
                };
                let overlap = [joint.low - apart.low, joint.high - apart.high];
                let implied = mix.overlap(&overlaps);
                let errors = [overlap[0] - implied.low, overlap[1] - implied.high];
                if errors.iter().any(|error| error.abs() >= LEAST_OVERLAP) {
                    overlaps.insert(mix.name(), Range::of(overlap.map(Usd::dollars)));
                }
            }
        }
    }
    overlaps
}

/// `changes` come from [`advice`](super::advice) on the same sessions.
pub fn plan(sessions: &[&Snapshot], changes: &[&Advice]) -> Option<Plan> {
    let teams = teams(sessions, changes.first()?.day);
    let mut saving = Saving::default();
    for agent in BTreeSet::from_iter(changes.iter().map(|advice| advice.agent)) {
        let own = changes
            .iter()
            .copied()
            .filter(|advice| advice.agent == agent);
        saving += together(teams.get(&agent)?, own.collect());
    }
    Some(Plan {
        changes: changes.len(),
        saving: saving.ordered(),
        spent: teams.values().flatten().map(|sample| sample.usd).sum(),
    })
}

fn together(team: &[Sample<'_>], changes: Vec<&Advice>) -> Saving {
    use Lever::{CacheLifetime, Compaction, FreshStart, ShortCache, SubagentModel};
    let find = |lever| changes.iter().find(|advice| advice.lever == Some(lever));
    let mix = Mix {
        threshold: find(Compaction).map(|advice| advice.target.threshold),
        fresh_starts: find(FreshStart).is_some(),
        lifetime: find(CacheLifetime)
            .or(find(ShortCache))
            .and_then(|it| it.lever),
    };
    let (mixed, others): (Vec<&Advice>, Vec<_>) = changes.iter().partition(|advice| {
        matches!(
            advice.lever,
            Some(CacheLifetime | Compaction | FreshStart | ShortCache)
        )
    });
    let best = mixed.iter().max_by_key(|advice| advice.saving.low);
    let mut saving = Saving::default();
    for sample in team {
        let Some(observed) = &sample.session.observed else {
            // A row with no joint replay is credited with one change alone.
            saving += best
                .map(|best| sample.saving(&best.key))
                .unwrap_or_default();
            continue;
        };
        mixed
            .iter()
            .for_each(|advice| saving += sample.saving(&advice.key));
        let share = ratio(sample.usd.dollars(), sample.session.usd().dollars()).unwrap_or(0.0);
        saving += mix.overlap(&observed.overlaps).scaled(share);
    }
    let spent: Usd = team.iter().map(|sample| sample.usd).sum();
    let (apart, rest): (Vec<&Advice>, Vec<_>) = others
        .iter()
        .partition(|advice| advice.lever == Some(SubagentModel));
    apart.iter().for_each(|advice| saving += advice.saving);
    for advice in rest {
        let left = |saved: Usd| 1.0 - ratio(saved.dollars(), spent.dollars()).unwrap_or(0.0);
        saving += Saving {
            low: advice.saving.scaled(left(saving.low)).low,
            high: advice.saving.scaled(left(saving.high)).high,
        };
    }
    saving
}
