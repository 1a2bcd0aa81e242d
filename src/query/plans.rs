//! What the team's subscriptions cost for a period, and what was got for them.

use std::collections::BTreeMap;

use jiff::civil::Date;

use super::{Query, Report};
use crate::analysis::{Snapshot, Work};
use crate::usage::{AgentId, Usd};

#[derive(Debug)]
pub struct PlanCost {
    pub agent: AgentId,
    pub seats: u32,
    /// For the report's days. A part of a month pays its share of the month's days.
    pub fee: Usd,
    /// The agent's work at list prices.
    pub value: Usd,
}

/// The most that any session saw used of one of a plan's limits.
#[derive(Debug)]
pub struct LimitUse {
    pub agent: AgentId,
    /// The length of the limit's window.
    pub minutes: u64,
    pub percent: f64,
}

pub(super) fn limits(sessions: &[&Snapshot]) -> Vec<LimitUse> {
    highest(sessions.iter().flat_map(|session| {
        let limits = session.limits.iter();
        limits.map(|&(minutes, percent)| (session.session.agent, minutes, percent))
    }))
}

/// From each sighting of a limit: its agent, its minutes and the percentage used.
pub(super) fn highest(sightings: impl Iterator<Item = (AgentId, u64, f64)>) -> Vec<LimitUse> {
    let mut highest: BTreeMap<(AgentId, u64), f64> = BTreeMap::new();
    for (agent, minutes, percent) in sightings {
        let seen = highest.entry((agent, minutes)).or_default();
        *seen = seen.max(percent);
    }
    let limit = |((agent, minutes), percent)| LimitUse {
        agent,
        minutes,
        percent,
    };
    highest.into_iter().map(limit).collect()
}

/// A range has no period to pay for, and so no plans.
pub(super) fn of(
    query: &Query,
    report: &Report,
    by_agent: &BTreeMap<AgentId, Work>,
) -> Vec<PlanCost> {
    let scope = &query.scope;
    let first = scope.period.since.or(report.days.map(|(first, _)| first));
    let last = scope.period.until.or(report.days.map(|(_, last)| last));
    let Some((first, last)) = first.zip(last).filter(|_| scope.range.is_none()) else {
        return Vec::new();
    };
    let plans = query.config.plans.iter();
    let plans = plans.filter(|(agent, _)| scope.agent.is_none_or(|only| only == **agent));
    let cost = plans.map(|(&agent, plan)| {
        let seats = plan.seats.unwrap_or(1);
        PlanCost {
            agent,
            seats,
            fee: Usd::from_dollars(plan.price * f64::from(seats) * months(first, last)),
            value: by_agent.get(&agent).map(Work::usd).unwrap_or_default(),
        }
    });
    cost.collect()
}

/// The months from the start of `first` to the end of `last`.
fn months(first: Date, last: Date) -> f64 {
    let position = |day: Date, passed: i8| {
        let part = f64::from(passed) / f64::from(day.days_in_month());
        f64::from(day.year()) * 12.0 + f64::from(day.month()) + part
    };
    position(last, last.day()) - position(first, first.day() - 1)
}
