//! The sentences that every format shares. They are plain text: each renderer escapes them.

mod figures;
mod usual;
mod verdicts;

pub use self::figures::*;
pub use self::usual::*;
pub use self::verdicts::*;
use super::gaps;
use crate::analysis::Work;
use crate::link::MatchedBy;
use crate::query::{Fate, Report};
use crate::text::count;
use crate::usage::Usd;

/// The news, in one line.
pub fn headline(report: &Report) -> String {
    let cost = match (report.has_cost(), gaps::estimate(report)) {
        (false, None) => return "Agent cost: unknown".into(),
        (false, Some(estimate)) => return format!("Agent cost: {estimate}"),
        (true, None) => format!("Agent cost: {}", report.usd()),
        (true, Some(estimate)) => format!("Agent cost: {}, plus {estimate}", report.usd()),
    };
    let comparison = report.comparison();
    match (comparison, &report.range, report.days) {
        (Some(comparison), ..) => format!("{cost}, {}", multiple(report.usd(), comparison)),
        (None, None, Some((first, last))) => format!("{cost}, {}", days(first, last)),
        _ => cost,
    }
}

/// What the headline rests on.
pub fn basis(report: &Report) -> String {
    let sessions = count(report.session_count(), "session");
    let behind = match &report.range {
        Some(range) if range.commits == 0 => {
            return "There are no commits here, or only merges.".into();
        }
        Some(_) if report.sessions.is_empty() && report.is_dated => {
            return "No session behind these commits is recorded for these days.".into();
        }
        Some(range) if report.sessions.is_empty() => {
            return format!(
                "No recorded session is behind the {} here.",
                count(range.commits, "commit")
            );
        }
        None if report.session_count() == 0 => {
            return "No session is recorded for these days.".into();
        }
        Some(range) => format!(
            "{} of {}",
            report.commits.len(),
            count(range.commits, "commit")
        ),
        None => count(report.commit_count(), "commit"),
    };
    if report.work.requests == 0 {
        return format!("{sessions} behind {behind}, with no requests.");
    }
    if !report.has_cost() {
        return format!("{sessions} behind {behind}, all on models with no price.");
    }
    format!("{sessions} behind {behind}. List prices; at least this much.")
}

/// What became of the work. The parts add up to the total.
pub fn fates(report: &Report) -> [(&'static str, Usd); 5] {
    let abandoned = report.abandoned_usd();
    [
        ("shipped", report.usd_of(Fate::Shipped)),
        ("open", report.usd_of(Fate::Unmerged) - abandoned),
        ("abandoned", abandoned),
        ("reverted", report.usd_of(Fate::Reverted)),
        ("unattributed", report.unattributed),
    ]
}

/// Where the money went, largest first. The rows add up to the total, to the cent.
pub fn spending(work: &Work, rows: usize) -> Vec<(&'static str, Usd)> {
    let mut parts = work.spending();
    parts.sort_by_key(|(_, usd)| -*usd);
    fold(parts, rows, "Everything else")
}

pub fn matched_by(by: MatchedBy) -> &'static str {
    match by {
        MatchedBy::Id => "its id",
        MatchedBy::Rewrite => "a recorded rewrite or squash",
        MatchedBy::PatchId => "its patch id",
        MatchedBy::AuthorKey => "its author and author time",
    }
}

/// What a reader must know before trusting the total. `code spans` mark commands.
pub fn warnings(report: &Report) -> Vec<String> {
    let caveats = &report.caveats;
    let mut warnings = Vec::new();
    if let Some(range) = &report.range {
        warnings.extend(range.note.clone());
        let unrecorded = range
            .unrecorded
            .len()
            .saturating_sub(caveats.unread_agents.values().sum());
        if unrecorded > 0 {
            warnings.push(format!(
                "{} with an agent's trailer but no recorded session: cost unknown. Whoever made \
                 them can add it with `git decide init`.",
                count(unrecorded, "commit")
            ));
        }
        if !range.ambiguous.is_empty() {
            warnings.push(format!(
                "{} matched more than one recorded change: ambiguous, so not linked.",
                count(range.ambiguous.len(), "commit")
            ));
        }
    }
    warnings.extend(gaps::unpriced(report));
    warnings.extend(gaps::unread(report));
    if !caveats.skipped.is_empty() {
        warnings.push(format!("Totals are partial: {}.", caveats.skipped));
    }
    if caveats.coarse_sessions > 0 {
        warnings.push(format!(
            "Verdicts are coarser for {} from an analyze stage, whose files have no single \
             requests.",
            count(caveats.coarse_sessions, "session")
        ));
    }
    warnings
}

/// The small print.
pub fn footnotes(report: &Report) -> Vec<String> {
    let mut notes = Vec::new();
    if report.work.unrecorded_output >= Usd::from_cents(1) {
        notes.push(format!(
            "The total is a floor: output that the agent did not record would add about {}.",
            report.work.unrecorded_output
        ));
    }
    if report.caveats.retracted > 0 {
        notes.push(format!(
            "Retracted and left out: {}.",
            count(report.caveats.retracted, "session")
        ));
    }
    notes
}

/// The work beside a range that its total leaves out.
pub fn related(report: &Report) -> Option<String> {
    let related = report.range.as_ref()?.related;
    (related >= Usd::from_cents(1))
        .then(|| format!("Sessions on this branch that made no commit cost another {related}."))
}
