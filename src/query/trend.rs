//! Sets a period beside the one before it, and projects the month's end.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use jiff::ToSpan;
use jiff::civil::Date;

use super::previous::{is_closed, last_day, length, previous, shift};
use super::sources::SourceNames;
use super::{Period, Scope};
use crate::analysis::{self, Cause, Usual, Work};
use crate::ledger::State;
use crate::usage::{SourceId, SourceKind, Usd, day_of};

/// A report with no first day compares its last weeks, at most this many, with as many before.
const WEEKS: i64 = 4;
/// The pace is learnt from at most four weeks, and from no less than one.
const PACE_DAYS: RangeInclusive<usize> = 7..=28;
/// Four in five of a normal distribution lie within this many standard deviations.
const FOUR_IN_FIVE: f64 = 1.28;

#[derive(Debug)]
pub struct Trend {
    pub current: Stretch,
    pub previous: Stretch,
    /// They add up to the change, and the largest in its direction is first. There are none if
    /// much of either cost is unknown.
    pub causes: Vec<(Cause, Usd)>,
}

impl Trend {
    /// The change by source, largest first. They add up to it. There are none if a tenth of either
    /// period was recorded without its sources, since all of it would seem to have moved.
    pub fn sources(&self) -> Vec<(&SourceId, Usd)> {
        let mut changes: BTreeMap<&SourceId, Usd> = BTreeMap::new();
        for (stretch, is_current) in [(&self.current, true), (&self.previous, false)] {
            let sources = stretch.work.sources.iter();
            let known = sources
                .clone()
                .filter(|(id, _)| id.kind != SourceKind::Other);
            let known: Usd = known.map(|(_, &usd)| usd).sum();
            if known.dollars() < 0.9 * stretch.work.usd().dollars() {
                return Vec::new();
            }
            for (id, &usd) in sources {
                *changes.entry(id).or_default() += if is_current { usd } else { -usd };
            }
        }
        let mut changes = Vec::from_iter(changes.into_iter().filter(|(_, usd)| !usd.is_zero()));
        changes.sort_by_key(|(_, usd)| -usd.abs());
        changes
    }
}

#[derive(Debug)]
pub struct Stretch {
    pub days: RangeInclusive<Date>,
    pub work: Work,
    pub days_with_work: usize,
}

/// Where the month would end if the last weeks' pace held.
#[derive(Debug)]
pub struct MonthEnd {
    /// The last day with work.
    pub from: Date,
    pub low: Usd,
    pub high: Usd,
}

/// The work of each loaded day.
pub(super) struct Days(BTreeMap<Date, Work>);

impl From<BTreeMap<Date, Work>> for Days {
    fn from(days: BTreeMap<Date, Work>) -> Self {
        Self(days)
    }
}

impl Days {
    pub fn of(state: &State, scope: &Scope, names: &SourceNames) -> Self {
        let mut days: BTreeMap<Date, Work> = BTreeMap::new();
        let sessions = state.sessions.values();
        let sessions =
            sessions.filter(|it| scope.agent.is_none_or(|only| only == it.session.agent));
        for session in sessions.map(|session| names.apply(Cow::Borrowed(session))) {
            for segment in &session.segments {
                *days.entry(day_of(segment.end)).or_default() += &segment.work;
            }
        }
        Self(days)
    }

    /// `newest` is the day of the newest session. `None` if nothing was spent before the period.
    pub fn trend(&self, period: Period, newest: Date) -> Option<Trend> {
        let last = last_day(period, newest);
        let first = period.since.or_else(|| {
            let recorded = length(*self.0.keys().next()?, last);
            Some(shift(last, 1 - 7 * (recorded / 14).min(WEEKS)))
        })?;
        let current = self.stretch(first..=last)?;
        let previous = self.stretch(previous(period, first, last))?;
        let is_known = current.work.is_priced() && previous.work.is_priced();
        let causes =
            is_known.then(|| analysis::causes(&current.work, &Usual::exactly(&previous.work)));
        let mut causes = causes.unwrap_or_default();
        if current.work.usd() < previous.work.usd() {
            causes.reverse();
        }
        Some(Trend {
            current,
            previous,
            causes,
        })
    }

    /// `None` for a period that has ended, and on a month's last day.
    pub fn month_end(&self, period: Period, newest: Date) -> Option<MonthEnd> {
        let left = f64::from(newest.days_in_month() - newest.day());
        if is_closed(period)
            || !period.holds(newest)
            || !period.holds(newest.last_of_month())
            || left == 0.0
        {
            return None;
        }
        let earliest = *self.0.keys().next()?;
        let days = newest.series(-1.day()).take(*PACE_DAYS.end());
        let cost = |day| self.0.get(&day).map_or(0.0, |work| work.usd().dollars());
        let costs = Vec::from_iter(days.take_while(|&day| day >= earliest).map(cost));
        let spent = self.stretch(newest.first_of_month()..=newest)?.work.usd();
        let count = costs.len() as f64;
        let mean = costs.iter().sum::<f64>() / count;
        let variance = costs.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / (count - 1.0);
        // The days to come vary, and the mean itself is only an estimate.
        let spread = FOUR_IN_FIVE * (variance * (left + left * left / count)).sqrt();
        PACE_DAYS.contains(&costs.len()).then(|| MonthEnd {
            from: newest,
            low: spent + Usd::from_dollars((mean * left - spread).max(0.0)),
            high: spent + Usd::from_dollars(mean * left + spread),
        })
    }

    fn stretch(&self, days: RangeInclusive<Date>) -> Option<Stretch> {
        let works = (!days.is_empty()).then(|| self.0.range(days.clone()))?;
        let works = Vec::from_iter(works.map(|(_, work)| work).filter(|it| !it.usd().is_zero()));
        (!works.is_empty()).then(|| Stretch {
            days,
            days_with_work: works.len(),
            work: works.into_iter().sum(),
        })
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn a_steady_pace_projects_exactly_and_an_uneven_one_as_a_range() {
        let month_end = |cents: fn(i8) -> i64| {
            let work = |day| {
                let mut work = Work::default();
                work.cost.input = Usd::from_cents(cents(day));
                (date(2026, 4, day), work)
            };
            let end =
                Days((1..=10).map(work).collect()).month_end(Period::default(), date(2026, 4, 10));
            end.map(|end| [end.low, end.high].map(|usd| usd.dollars().round()))
        };
        assert_eq!(month_end(|_| 200), Some([60.0, 60.0]));
        assert_eq!(
            month_end(|day| i64::from(day % 2) * 400),
            Some([39.0, 81.0])
        );
    }
}
