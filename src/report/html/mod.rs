//! The report as one page that needs no network and runs no script.
//!
//! Charts are boxes sized by CSS, so their labels stay text at a readable size on a phone.

mod advice;
mod chart;
mod groups;
mod layout;
mod sections;
mod sources;
mod treemap;

use maud::html;
use regex::Regex;

pub use self::groups::KEYS;
use super::words;
use crate::query::Report;
use crate::text;

const HEAD: &str = concat!(
    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n",
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n",
    "<meta http-equiv=\"Content-Security-Policy\" ",
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n",
    "<style>\n",
    include_str!("page.css"),
    include_str!("sources.css"),
    "</style>\n",
);

/// `guardrail` is what the team's limits make of the report, in plain text.
pub fn render(report: &Report, guardrail: &[String]) -> String {
    // Branches would list the same work again.
    let has_pulls = groups::has_rows(report, "pr");
    let page = html! {
        title { (report.repository.name) ": " (words::headline(report)) }
        main {
            (sections::header(report, guardrail))
            @if report.has_cost() {
                div.pane {
                    (groups::asked(report))
                    (sources::bill(report))
                    (sections::over_time(report))
                    (groups::table(report, "week"))
                    (groups::table(report, "model"))
                    @if has_pulls { (groups::table(report, "pr")) }
                    (groups::table(report, "session"))
                    (sources::contexts(report))
                }
                div.pane {
                    (advice::advice(report))
                    (advice::taken(report))
                    (sections::gap(report))
                    (sections::change(report))
                    (sections::outliers(report))
                    @if !has_pulls && !groups::has_rows(report, "branch") {
                        (sections::branches(report))
                    }
                    (sections::commits(report))
                }
            }
            (sections::footer(report))
        }
    };
    // A line for each block lets two pages be compared with `diff`.
    let block_end =
        Regex::new("</(title|main|header|footer|section|details|summary|h1|h2|div|p|ul|li)>");
    let block_end = block_end.expect("the pattern is valid");
    let page = text::one_line(&page.into_string());
    format!("{HEAD}{}</html>\n", block_end.replace_all(&page, "$0\n"))
}
