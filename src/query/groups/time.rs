//! Cost by UTC day, ISO week or month. In a range, work goes by the day of its commit.

use jiff::civil::Date;

use super::{Grouping, Tally};
use crate::analysis::Work;
use crate::error::Result;
use crate::query::{Query, Report, load};
use crate::usage::day_of;

pub const DAY: Grouping = Grouping {
    key: "day",
    noun: "day",
    is_time: true,
    tally: |query, report, rows| tally(query, report, rows, "%Y-%m-%d"),
};
pub const WEEK: Grouping = Grouping {
    key: "week",
    noun: "week",
    is_time: true,
    tally: weeks,
};
pub const MONTH: Grouping = Grouping {
    key: "month",
    noun: "month",
    is_time: true,
    tally: |query, report, rows| tally(query, report, rows, "%Y-%m"),
};

const WEEK_NAME: &str = "%G-W%V";

fn weeks(query: &Query, report: &Report, rows: &mut Tally) -> Result<()> {
    tally(query, report, rows, WEEK_NAME)?;
    for row in rows.0.values_mut() {
        let monday = Date::strptime("%G-W%V-%u", format!("{}-1", row.name));
        row.details
            .extend(monday.map(|day| ("monday", day.to_string())));
    }
    Ok(())
}

fn tally(query: &Query, report: &Report, rows: &mut Tally, format: &str) -> Result<()> {
    let mut add = |time, agent, work: &Work| {
        if *work != Work::default() {
            rows.add(&day_of(time).strftime(format).to_string(), agent, work);
        }
    };
    if report.range.is_some() {
        for commit in &report.commits {
            for share in &commit.shares {
                add(commit.authored, share.link.session.agent, &share.work);
            }
        }
        return Ok(());
    }
    for session in load::sessions_in(&query.state, &query.scope) {
        for segment in &session.segments {
            add(segment.end, session.session.agent, &segment.work);
        }
    }
    Ok(())
}
