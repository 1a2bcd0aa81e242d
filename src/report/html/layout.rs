//! The shapes that the sections share. One with no content is left out.

use std::fmt::Display;

use super::markup::{Html, element, text};

pub fn section(title: impl Display, body: Html) -> Html {
    unless_empty(body, |body| {
        element("section", [element("h2", text(title)), body])
    })
}

pub fn folded(summary: impl Display, body: Html) -> Html {
    unless_empty(body, |body| {
        element("details", [element("summary", text(summary)), body])
    })
}

pub fn rows(rows: impl Iterator<Item = Html>) -> Html {
    unless_empty(rows.collect(), |rows| element("ul.rows", rows))
}

fn unless_empty(body: Html, wrap: impl FnOnce(Html) -> Html) -> Html {
    if body.is_empty() { body } else { wrap(body) }
}

pub fn row(title: Html, amount: impl Display, detail: Html) -> Html {
    let line = element(
        "div.line",
        [element("span", title), element("b", text(amount))],
    );
    element("li", [line, detail])
}

pub fn note_line(note: impl Display) -> Html {
    element("p.faint", text(note))
}
