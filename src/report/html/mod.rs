//! The report as one page that needs no network and runs no script.
//!
//! Charts are boxes sized by CSS, so their labels stay text at a readable size on a phone.

mod chart;
mod markup;
mod sections;

use self::markup::{Html, element, text};
use super::{Report, words};

const HEAD: &str = concat!(
    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n",
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n",
    "<meta http-equiv=\"Content-Security-Policy\" ",
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n",
    "<style>\n",
    include_str!("page.css"),
    "</style>\n",
);

pub fn render(report: &Report) -> String {
    let mut page = vec![sections::header(report)];
    if report.has_cost() {
        page.extend([
            sections::over_time(report),
            sections::gap(report),
            sections::advice(report),
            sections::branches(report),
            sections::outliers(report),
            sections::commits(report),
        ]);
    }
    page.push(sections::footer(report));
    let title = element("title", text(words::headline(report)));
    format!(
        "{HEAD}{title}{}</html>\n",
        element("main", page.into_iter().collect::<Html>())
    )
}
