//! The flags that `run` and `report` share: which days to cover, and in what format.

use std::collections::HashMap;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use jiff::ToSpan;
use jiff::civil::Date;

use crate::config::Config;
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::hooks;
use crate::query::{GROUPINGS, Grouping, Period, Report, Scope};
use crate::report::markdown::{self, Extras};
use crate::report::{csv, html, json, terminal};
use crate::review::Assessment;
use crate::transcripts;
use crate::ui::Ui;
use crate::usage::day_of;

#[derive(Debug, Default, clap::Args)]
#[command(next_help_heading = "Report")]
pub struct View {
    /// How to print the report
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,

    /// Split the total into rows [default for csv: day]
    #[arg(long, value_name = "KEY", ignore_case = true, value_parser = grouping())]
    by: Option<Grouping>,

    /// Cover work from this UTC day on: 2026-03-02, a month such as 2026-03, or 30d for days ago
    #[arg(long, value_name = "DAY", value_parser = parse_days)]
    since: Option<Days>,

    /// Cover work up to and including this day or month
    #[arg(long, value_name = "DAY", value_parser = parse_days)]
    until: Option<Days>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Markdown,
    Json,
    Html,
    Csv,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Days {
    first: Date,
    last: Date,
}

impl View {
    /// All the work of the chosen days, with the groupings that the format needs.
    pub fn scope(&self) -> Result<Scope> {
        let mut by = Vec::from_iter(self.by);
        let needed: &[&str] = match self.format {
            Format::Html => &html::KEYS,
            Format::Csv if by.is_empty() => &["day"],
            _ => &[],
        };
        by.extend(needed.iter().copied().filter_map(Grouping::named));
        Ok(Scope {
            by,
            ..Scope::period(self.period()?)
        })
    }

    fn period(&self) -> Result<Period> {
        let period = Period {
            since: self.since.map(|days| days.first),
            until: self.until.map(|days| days.last),
        };
        match period {
            Period {
                since: Some(since),
                until: Some(until),
            } if until < since => {
                let cause = format!("--until {until} is before --since {since}");
                Err(Error::new("usage.period", cause).with_hint("swap them"))
            }
            _ => Ok(period),
        }
    }

    /// For `--by session`, adds the titles that this machine's transcripts give. No row holds them.
    pub fn add_titles(&self, report: &mut Report, config: &Config, ui: &Ui) -> Result<()> {
        let is_asked = self.by.is_some_and(|by| by.key == "session");
        let Some(sessions) = report.groups.first_mut().filter(|_| is_asked) else {
            return Ok(());
        };
        let listed = transcripts::list(None, &config.prices.table()?, ui).sessions;
        let titles = listed
            .into_iter()
            .filter_map(|it| Some((it.summary.session_id, it.title?)));
        let mut titles: HashMap<String, String> = titles.collect();
        for row in &mut sessions.rows {
            row.details
                .extend(titles.remove(&row.name).map(|title| ("title", title)));
        }
        Ok(())
    }

    pub fn print(&self, report: &Report, ui: &Ui) -> Result<()> {
        self.print_judged(report, None, ui)
    }

    /// Prints the report with what the guardrail makes of it.
    pub fn print_judged(
        &self,
        report: &Report,
        guardrail: Option<&Assessment>,
        ui: &Ui,
    ) -> Result<()> {
        match self.format {
            Format::Text => {
                ui.print_styled(&terminal::render(report, ui.width()))?;
                guardrail.map_or(Ok(()), |guardrail| ui.print(format!("\n{guardrail}")))
            }
            Format::Markdown => {
                let extras = Extras {
                    alerts: guardrail.map_or_else(Vec::new, Assessment::preview),
                    ..Extras::default()
                };
                ui.print(markdown::render(report, &extras))
            }
            Format::Json => ui.print_json(&json::document(report).with_guardrail(guardrail)),
            Format::Csv => (report.groups.iter()).try_for_each(|it| ui.print(csv::render(it)?)),
            // The page escapes all text itself.
            Format::Html => {
                let paragraphs = guardrail.map(|it| it.paragraphs(str::to_owned));
                ui.print(html::render(report, &paragraphs.unwrap_or_default()))
            }
        }
    }
}

fn grouping() -> impl TypedValueParser<Value = Grouping> {
    let keys = PossibleValuesParser::new(GROUPINGS.iter().map(|grouping| grouping.key));
    keys.try_map(|key| Grouping::named(&key).ok_or("no such key"))
}

/// Adds what only this machine can tell: the unreadable agents that have been used on it.
pub fn note_unread_agents(report: &mut Report, repo: &Repo) {
    for title in hooks::cursor::unrecorded_agents(repo.work_tree()) {
        report.caveats.unread_agents.entry(title).or_default();
    }
}

/// Only year-first dates are read: 01/02/2026 means different days in different places.
fn parse_days(text: &str) -> Result<Days, &'static str> {
    const EXPECTED: &str = "write a day as 2026-03-02, a month as 2026-03, or days ago as 30d";
    let day = |day| Days {
        first: day,
        last: day,
    };
    let text = text.trim().to_ascii_lowercase();
    if let Some(Ok(ago)) = text.strip_suffix('d').map(str::parse::<u16>) {
        return Ok(day(
            day_of(jiff::Timestamp::now()).saturating_sub(i64::from(ago).days())
        ));
    }
    if let Ok(time) = text.parse() {
        return Ok(day(day_of(time)));
    }
    if let Ok(date) = text.parse() {
        return Ok(day(date));
    }
    let date = |year: &str, month: &str, day: &str| {
        let year = year.parse().ok().filter(|_| year.len() == 4)?;
        Date::new(year, month.parse().ok()?, day.parse().ok()?).ok()
    };
    match text.split(['-', '/', '.']).collect::<Vec<_>>()[..] {
        [year, month, of_month] => date(year, month, of_month).map(day),
        [year, month] => date(year, month, "1").map(|first| Days {
            first,
            last: first.last_of_month(),
        }),
        _ => None,
    }
    .ok_or(EXPECTED)
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn days_are_read_in_every_unambiguous_spelling() {
        for spelling in [
            "2026-03-02",
            "2026/3/2",
            "2026.03.02",
            "20260302",
            " 2026-03-02T23:00:00Z",
            "2026-03-03T01:00+02:00",
        ] {
            assert_eq!(
                parse_days(spelling).map(|days| days.first),
                Ok(date(2026, 3, 2)),
                "{spelling}"
            );
        }
        assert_eq!(
            parse_days("2028-02"),
            Ok(Days {
                first: date(2028, 2, 1),
                last: date(2028, 2, 29)
            })
        );
        for spelling in ["01/02/2026", "26-03-02", "2026-02-30", "soon", ""] {
            assert!(parse_days(spelling).is_err(), "{spelling}");
        }
    }
}
