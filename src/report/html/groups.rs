//! The page's tables of weeks, models, pull requests, sessions, and whatever `--by` asks for.

use maud::{Markup, html};

use super::chart::{self, Part};
use super::layout::{row, section, top_rows};
use crate::query::Report;
use crate::report::groups::{self, Shown};

/// The groupings that every page has.
pub const KEYS: [&str; 4] = ["week", "model", "pr", "session"];
const DEAREST: usize = 6;
const LATEST: usize = 14;

/// The table that was asked for, unless every page has it.
pub fn asked(report: &Report) -> Markup {
    let asked = report
        .groups
        .first()
        .filter(|it| !KEYS.contains(&it.by.key));
    html! { @if let Some(groups) = asked { (table(report, groups.by.key)) } }
}

/// Whether the table of `key` was made, and has more than rows for what fits no group.
pub fn has_rows(report: &Report, key: &str) -> bool {
    let tables = report.groups.iter().filter(|it| it.by.key == key);
    tables.flat_map(|it| &it.rows).any(|row| !row.is_rest())
}

pub fn table(report: &Report, key: &str) -> Markup {
    let Some(groups) = report.groups.iter().find(|groups| groups.by.key == key) else {
        return html! {};
    };
    let most = groups
        .rows
        .iter()
        .map(|row| row.usd)
        .max()
        .unwrap_or_default();
    let show = |shown: &Shown| {
        let title = html! {
            @match shown.row.detail("url") {
                Some(url) => a href=(url) { (shown.name()) },
                None => (shown.name()),
            }
            " " span.faint { (shown.about()) }
        };
        let amount = html! { (shown.cost()) span.faint { " " (shown.percent) "%" } };
        let colour = if shown.row.is_rest() { "grey" } else { "blue" };
        let detail = html! {
            (chart::bar(&[Part::new(shown.name(), colour, shown.usd)], most))
            @if let Some(remarks) = shown.remarks() { p.faint { (remarks) } }
        };
        row(title, amount, detail)
    };
    let mut rows = groups::shown(groups);
    let mut unfolded = DEAREST;
    if groups.by.is_time {
        unfolded = LATEST;
        if rows.len() > LATEST {
            rows.reverse();
        }
    }
    section(
        format!("By {}", groups.by.noun),
        top_rows(&rows, unfolded, show),
    )
}
