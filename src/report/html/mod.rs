//! The report as one page that needs no network and runs no script.
//!
//! Charts are boxes sized by CSS, so their labels stay text at a readable size on a phone.

mod advice;
mod chart;
mod layout;
mod markup;
mod sections;

use self::markup::{Html, element, text};
use super::words;
use crate::query::Report;

const HEAD: &str = concat!(
    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n",
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n",
    "<meta http-equiv=\"Content-Security-Policy\" ",
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n",
    "<style>\n",
    include_str!("page.css"),
    "</style>\n",
);

/// `guardrail` is what the team's limits make of the report, in plain text.
pub fn render(report: &Report, guardrail: &[String]) -> String {
    let left = [sections::over_time, advice::advice];
    let right = [
        sections::gap,
        sections::outliers,
        sections::branches,
        sections::commits,
    ];
    let pane = |sections: &[fn(&Report) -> Html]| {
        let sections = sections.iter().map(|section| section(report));
        element("div.pane", sections.collect::<Html>())
    };
    let panes = report.has_cost().then(|| [pane(&left), pane(&right)]);
    let page = [
        sections::header(report, guardrail),
        panes.map(Html::from).unwrap_or_default(),
        sections::footer(report),
    ];
    let title = element("title", text(words::headline(report)));
    format!("{HEAD}{title}{}</html>\n", element("main", page))
}
