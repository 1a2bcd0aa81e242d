//! The shapes that the sections share. One with no content is left out.

use maud::{Markup, Render, html};

pub fn section(title: impl Render, body: Markup) -> Markup {
    html! { @if !body.0.is_empty() { section { h2 { (title) } (body) } } }
}

pub fn folded(summary: impl Render, body: Markup) -> Markup {
    html! { @if !body.0.is_empty() { details { summary { (summary) } (body) } } }
}

pub fn rows(rows: impl Iterator<Item = Markup>) -> Markup {
    let rows = html! { @for row in rows { (row) } };
    html! { @if !rows.0.is_empty() { ul.rows { (rows) } } }
}

/// Shows the first `shown` items, and folds the rest.
pub fn top_rows<T>(items: &[T], shown: usize, row: impl Fn(&T) -> Markup) -> Markup {
    let (top, rest) = items.split_at(items.len().min(shown));
    let more = format!("{} more", rest.len());
    html! { (rows(top.iter().map(&row))) (folded(more, rows(rest.iter().map(&row)))) }
}

pub fn row(title: impl Render, amount: impl Render, detail: Markup) -> Markup {
    html! { li { div.line { span { (title) } b { (amount) } } (detail) } }
}

/// One of our own sentences, with its `code spans`.
pub fn prose(sentence: &str) -> Markup {
    html! {
        @for (index, part) in sentence.split('`').enumerate() {
            @if index % 2 == 0 { (part) } @else { code { (part) } }
        }
    }
}
