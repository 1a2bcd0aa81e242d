//! A report in a few lines, for an agent, which pays for each of them in every later request.

use super::blocks::{join, list};
use super::comment::chief_cause;
use super::overview::{opening, suggested, suggestion};
use crate::query::Report;
use crate::report::{advice, forecast, sources, words};
use crate::text;

const SOURCE_ROWS: usize = 4;
const MOST_ADVICE: usize = 2;

/// The headline, and as much of the rest as fits in `limit_bytes`.
pub fn brief(report: &Report, limit_bytes: usize) -> String {
    let parts = sources::where_it_went(&report.work, SOURCE_ROWS).into_iter();
    let parts = parts.map(|(line, usd)| format!("{usd} {}", text::one_line(&line)));
    let changes = suggested(report).take(MOST_ADVICE);
    let changes = changes.map(|one| suggestion(report, one));
    let mut wanted = vec![
        chief_cause(report).unwrap_or_default(),
        list(parts),
        list(changes),
    ];
    wanted.extend(forecast::lines(report));
    wanted.extend(words::warnings(report));
    wanted.extend(advice::saved(report));

    let mut blocks = vec![opening(report)];
    for block in wanted {
        if join(blocks.iter().chain([&block])).len() <= limit_bytes {
            blocks.push(block);
        }
    }
    join(&blocks)
}
