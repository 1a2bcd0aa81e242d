//! The days that a period is compared with.

use std::ops::RangeInclusive;

use jiff::civil::Date;
use jiff::{Timestamp, ToSpan};

use super::Period;
use crate::usage::day_of;

/// The earlier days that the trend of `period` reads.
pub(super) fn days_needed(period: Period, newest: Date) -> Option<RangeInclusive<Date>> {
    Some(previous(period, period.since?, last_day(period, newest)))
}

/// The clock decides this, so that a past month reads the same whatever is recorded after it.
pub(super) fn is_closed(period: Period) -> bool {
    period
        .until
        .is_some_and(|until| until < day_of(Timestamp::now()))
}

pub(super) fn last_day(period: Period, newest: Date) -> Date {
    match period.until {
        Some(until) if is_closed(period) || until < newest => until,
        _ => newest,
    }
}

/// Whole months go beside whole months, and the start of a month beside the start of the last.
pub(super) fn previous(period: Period, first: Date, last: Date) -> RangeInclusive<Date> {
    let months =
        i64::from(last.year() - first.year()) * 12 + i64::from(last.month() - first.month()) + 1;
    let starts_month = period.since.is_some() && first.day() == 1 && months > 0;
    let start = || first.saturating_sub(months.min(1200).months());
    if starts_month && last == last.last_of_month() {
        start()..=shift(first, -1)
    } else if starts_month && months == 1 {
        start()..=last.saturating_sub(1.month())
    } else {
        shift(first, -length(first, last))..=shift(first, -1)
    }
}

pub(super) fn length(first: Date, last: Date) -> i64 {
    last.duration_since(first).as_hours() / 24 + 1
}

pub(super) fn shift(day: Date, days: i64) -> Date {
    day.saturating_add(jiff::SignedDuration::from_hours(24 * days))
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn the_previous_period_is_of_the_same_kind() {
        let day = |month, day| date(2026, month, day);
        for (current, expected) in [
            (day(3, 1)..=day(3, 31), day(2, 1)..=day(2, 28)),
            (day(4, 1)..=day(6, 30), day(1, 1)..=day(3, 31)),
            (day(3, 1)..=day(3, 30), day(2, 1)..=day(2, 28)),
            (day(3, 1)..=day(3, 10), day(2, 1)..=day(2, 10)),
            (day(3, 9)..=day(3, 15), day(3, 2)..=day(3, 8)),
        ] {
            let period = Period {
                since: Some(*current.start()),
                until: None,
            };
            assert_eq!(days_needed(period, *current.end()), Some(expected));
        }
    }
}
