//! The report as one self-contained page.

use super::{Report, words};
use crate::text;

pub fn render(report: &Report) -> String {
    let headline = text::html(&words::headline(report));
    format!(
        "<!doctype html>\n<meta charset=\"utf-8\">\n<title>{headline}</title>\n<h1>{headline}</h1>\n"
    )
}
