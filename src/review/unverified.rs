//! Ruling a link out lowers the cost, and so could lift a block. The guardrail therefore heeds only
//! the rulings that a comment bears out.

use super::assessment::Assessment;
use crate::error::Result;
use crate::ledger::{Ruling, Subject, Table};
use crate::query::{Query, Report};

/// The report without the link rulings that are not upheld, if it is dearer than `shown`.
pub(super) fn dearer_without(
    query: &Query,
    shown: &Report,
    mut upholds: impl FnMut(&Ruling) -> Result<bool>,
) -> Result<Option<Report>> {
    let on_links = (query.state.rulings.values())
        .filter(|ruling| ruling.is_active() && matches!(ruling.subject, Subject::Link { .. }));
    let mut upheld = Vec::new();
    let mut any_unverified = false;
    for ruling in on_links {
        match upholds(ruling)? {
            true => upheld.push(ruling.clone()),
            false => any_unverified = true,
        }
    }
    if !any_unverified {
        return Ok(None);
    }
    let mut trusted = query.state.clone();
    trusted.rulings = Table::default();
    for ruling in upheld {
        trusted.add(ruling);
    }
    let report = query.report_on(&trusted)?;
    Ok((report.usd() > shown.usd()).then_some(report))
}

/// Says why the cost that was judged is above the one that is shown, if it is.
pub(super) fn note(assessment: &mut Assessment, shown: &Report, flaw: &str) {
    let judged = assessment.usd.filter(|judged| *judged > shown.usd());
    if let Some((judged, on_cost)) = judged.zip(assessment.decisions.first_mut()) {
        let ruled_out = judged - shown.usd();
        on_cost.facts += &format!(" That counts {ruled_out} that was ruled out, but {flaw}.");
    }
}
