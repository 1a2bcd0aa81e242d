//! Every request pays for the whole context again, so a smaller one saves on all that follow.

use super::compaction::{self, Policy};
use super::observed::Observed;
use super::recommendation::{FollowUp, How, Recommendation, Replay, Tally, Totals};
use crate::agents::{AgentId, Level, Lever};
use crate::analysis::stats::{median, quantile};
use crate::analysis::trace::Step;
use crate::analysis::{Saving, Snapshot};
use crate::usage::Usd;

pub const THRESHOLDS: [u64; 6] = [90_000, USUAL, 160_000, 220_000, 300_000, 400_000];
/// The only threshold that rows of the first release have a figure for.
pub const USUAL: u64 = 120_000;
/// Where agents compact by themselves, with windows of 200k to 1M tokens.
pub const OLD_THRESHOLDS: [u64; 4] = [165_000, 240_000, 380_000, 950_000];
/// A threshold leaves this much room above the opening prompt, or little work fits under it.
const LEAST_ROOM: f64 = 60_000.0;
/// A later threshold risks less, so it wins if it saves this share of what the best one does.
const GOOD_ENOUGH: f64 = 0.9;
/// A typical context just after a compaction.
const COMPACTED: f64 = 50_000.0;

pub const RECOMMENDATION: Recommendation = Recommendation {
    id: "rec-compact-earlier",
    title: "Compact the context earlier",
    trade: "In return, each compaction takes a while and loses detail.",
    action: How::ByAgent(Lever::Compaction),
    ceiling: false,
    replay: Replay::ByThreshold(replay),
    from_totals: Some(from_totals),
    follow_up: Some(FollowUp { obeyed, saved }),
};

pub fn policy(agent: AgentId, threshold: u64) -> Policy {
    let settings = agent.profile().settings.as_ref();
    Policy {
        threshold: Some(threshold as f64),
        only_at_prompts: settings.is_some_and(|it| it.compacts_at_prompts),
        ..Policy::default()
    }
}

fn replay(steps: &[Step<'_>], agent: AgentId, threshold: u64, tally: &mut Tally) {
    compaction::replay(steps, policy(agent, threshold), tally);
}

/// The threshold with the best cautious saving.
pub fn fit(sessions: &[&Snapshot], cautious: impl Fn(u64) -> Usd) -> u64 {
    let observed = sessions.iter().filter_map(|it| it.observed.as_ref());
    let mut openings = Vec::from_iter(observed.map(|it| it.opening as f64));
    let Some(opening) = quantile(&mut openings, 0.9) else {
        return USUAL;
    };
    let roomy = THRESHOLDS.into_iter();
    let roomy = roomy.filter(|&threshold| threshold as f64 >= opening + LEAST_ROOM);
    let tried = Vec::from_iter(roomy.map(|threshold| (threshold, cautious(threshold).dollars())));
    let best = tried.iter().map(|&(_, saving)| saving).fold(0.0, f64::max);
    let chosen = match best > 0.0 {
        true => tried
            .iter()
            .rfind(|(_, saving)| *saving >= GOOD_ENOUGH * best),
        false => tried.iter().find(|&&(threshold, _)| threshold >= USUAL),
    };
    chosen.map_or(THRESHOLDS[THRESHOLDS.len() - 1], |&(threshold, _)| {
        threshold
    })
}

/// No agent records its threshold, so only a session that grew near it can tell.
fn obeyed(_: &Snapshot, observed: &Observed, level: &Level) -> Option<bool> {
    let &Level::Threshold(threshold) = level else {
        return None;
    };
    match observed.largest_kept > threshold + threshold / 20 {
        true => Some(false),
        false => (observed.compacted_at > threshold / 2).then_some(true),
    }
}

/// The old way is where earlier sessions compacted or, if none did, the most that they reached.
fn saved(session: &Snapshot, _: &Level, earlier: &[&Snapshot]) -> Option<Saving> {
    let earlier = || earlier.iter().filter_map(|it| it.observed.as_ref());
    let compacted = earlier().map(|it| it.compacted_at as f64);
    let mut compacted = Vec::from_iter(compacted.filter(|&at| at > 0.0));
    let largest = || earlier().map(|it| it.largest_kept).max().unwrap_or(0);
    let old = match median(&mut compacted) {
        Some(usual) => OLD_THRESHOLDS
            .into_iter()
            .min_by_key(|it| it.abs_diff(usual as u64)),
        None => OLD_THRESHOLDS.into_iter().find(|&it| it >= largest()),
    };
    let old = old.unwrap_or(OLD_THRESHOLDS[OLD_THRESHOLDS.len() - 1]);
    Some(session.observed.as_ref()?.saved_over(old).into())
}

/// A context that grows evenly can only have passed the threshold if its mean is over half of it.
fn from_totals(totals: &Totals<'_>) -> f64 {
    let mean = totals.mean_context();
    if mean <= USUAL as f64 / 2.0 {
        return 0.0;
    }
    let carried = totals.work.cost.cache_read + totals.work.drivers.rewrites;
    carried.dollars() * (1.0 - COMPACTED / mean)
}
