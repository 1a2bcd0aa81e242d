//! The rows of a grouping, for a spreadsheet.

use indexmap::IndexSet;

use super::{groups, words};
use crate::error::{Error, Result};
use crate::query::Groups;
use crate::text;
use crate::usage::Usd;

pub fn render(groups: &Groups) -> Result<Vec<u8>> {
    let rows = &groups.rows;
    let details = rows.iter().flat_map(|row| &row.details);
    let details: IndexSet<&str> = details.map(|(field, _)| *field).collect();
    let has_fees = rows.iter().any(|row| row.fee.is_some());
    let has_related = rows.iter().any(|row| !row.related.is_zero());
    let has_usual = rows.iter().any(|row| row.comparison.is_some());

    let mut header = vec!["name", "usd", "percent", "unpriced_requests"];
    header.extend(&details);
    if groups.by.key == "source" {
        header.extend(["kind", "sessions", "uses", "usual_tokens"]);
    }
    header.extend(has_fees.then_some("fee_usd"));
    header.extend(has_related.then_some("related_usd"));
    header.extend(has_usual.then_some("beside_usual"));
    let failed = |cause: &dyn std::fmt::Display| Error::new("io.output", cause);
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(header).map_err(|cause| failed(&cause))?;
    for shown in groups::shown(groups) {
        let row = shown.row;
        let mut cells = vec![
            cell(&row.name),
            dollars(shown.usd),
            shown.percent.to_string(),
            row.unpriced_requests.to_string(),
        ];
        cells.extend(
            details
                .iter()
                .map(|it| cell(row.detail(it).unwrap_or_default())),
        );
        if let Some(cost) = &row.source {
            let usual = cost.usual_tokens().unwrap_or(0);
            cells.push(cost.id.kind.id().to_owned());
            cells.extend([cost.sessions as u64, cost.uses, usual].map(|it| it.to_string()));
        } else if groups.by.key == "source" {
            cells.extend([""; 4].map(str::to_owned));
        }
        cells.extend(shown.fee.map(dollars));
        cells.extend(has_related.then(|| dollars(row.related)));
        let usual = (row.comparison.as_ref()).map(|usual| words::beside_usual(row.usd, usual));
        cells.extend(has_usual.then(|| usual.unwrap_or_default()));
        table.write_record(cells).map_err(|cause| failed(&cause))?;
    }
    table.into_inner().map_err(|cause| failed(&cause))
}

fn dollars(usd: Usd) -> String {
    format!("{:.2}", usd.dollars())
}

/// A spreadsheet would run a cell that starts like a formula, unless an apostrophe comes first.
fn cell(text: &str) -> String {
    let line = text::one_line(text);
    match line.trim_start().starts_with(['=', '+', '-', '@']) {
        true => format!("'{line}"),
        false => line,
    }
}
