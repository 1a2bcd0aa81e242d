//! The report as Markdown: a pull request's comment for a range, and an overview for a period.

mod blocks;
mod brief;
mod comment;
mod largest;
mod overview;
mod tables;

pub use brief::brief;

use self::blocks::join;
use crate::query::Report;

/// The lengths to try for the folded tables, until the text fits.
const DETAIL_ROWS: [usize; 4] = [usize::MAX, 50, 10, 0];
const CUT: &str = "Detail was left out to fit; `git decide report` has it all.";

/// What the caller adds. All of it is Markdown, already escaped.
#[derive(Debug, Default)]
pub struct Extras {
    /// Lines under the headline, about the run itself.
    pub notices: Vec<String>,
    /// Blocks that are never folded, such as what a guardrail has to say.
    pub alerts: Vec<String>,
    /// Blocks for the fold, such as questions.
    pub folded: Vec<String>,
    /// Over this size, detail goes first.
    pub limit_bytes: Option<usize>,
}

pub fn render(report: &Report, extras: &Extras) -> String {
    let fits = |body: &String| extras.limit_bytes.is_none_or(|limit| body.len() <= limit);
    let blocks = |rows| match is_comment(report) {
        true => comment::blocks(report, extras, rows),
        false => overview::blocks(report, extras, rows),
    };
    let mut bodies = DETAIL_ROWS.into_iter().map(|rows| join(&blocks(rows)));
    bodies.find(fits).unwrap_or_else(|| cut(blocks(0), fits))
}

/// Whether the report is on commits that could make up a pull request.
fn is_comment(report: &Report) -> bool {
    report.groups.is_empty() && report.range.as_ref().is_some_and(|it| it.note.is_none())
}

/// Drops blocks from the end until the rest fit.
fn cut(mut blocks: Vec<String>, fits: impl Fn(&String) -> bool) -> String {
    loop {
        let body = join(blocks.iter().chain([&CUT.to_owned()]));
        if fits(&body) || blocks.len() == 1 {
            return body;
        }
        blocks.pop();
    }
}
