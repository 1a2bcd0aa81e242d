//! The report as a person reads it. It comes in three parts, since a prompt may fall between them.

use super::choice::Ground;
use super::evidence::{DIMENSIONS, Evidence, Sightings};
use super::folder::IssueList;
use super::report::{Mode, Report};
use super::resolution::Resolution;
use crate::text::{count, terminal};
use crate::ui::{BAD, FAINT, GOOD, STRONG};

/// The JSON report has them all.
const NAMES_SHOWN: usize = 8;

/// The issue, its options and their evidence.
pub fn findings(report: &Report) -> String {
    let mode = match report.mode {
        Mode::ValidateOnly => "validate-only",
        Mode::DryRun => "dry-run",
        Mode::Auto => "auto",
        Mode::Interactive => "interactive",
    };
    let flag = report
        .decision_needed_before
        .map_or("not set".to_owned(), |flag| flag.to_string());
    let mut lines = vec![field("File", &report.file)];
    lines.extend(report.title.as_ref().map(|title| field("Title", title)));
    lines.extend([
        field("Mode", mode),
        field("Flag", &format!("decision_needed was {flag}")),
    ]);
    lines.extend(
        report
            .scored_by
            .as_ref()
            .map(|vendor| field("Scores", &format!("from {vendor}"))),
    );
    for option in &report.options {
        let label = option.label;
        let summary = terminal(&option.summary);
        lines.push(format!(
            "\n{STRONG}{label}{STRONG:#}  {summary} {FAINT}(line {}){FAINT:#}",
            option.line
        ));
        lines.extend(
            option
                .evidence
                .iter()
                .flat_map(evidence)
                .map(|line| format!("   {}", terminal(&line))),
        );
    }
    lines.join("\n") + "\n\n"
}

fn evidence(evidence: &Evidence) -> Vec<String> {
    let scores = DIMENSIONS.iter().zip(evidence.scores.each());
    let scores: Vec<_> = scores
        .map(|((name, _), score)| format!("{} {score}", name.to_lowercase()))
        .collect();
    let mut lines = vec![format!(
        "score    {}/12: {}",
        evidence.scores.total,
        scores.join(", ")
    )];
    let places = |lead: &str, sightings: &Sightings| {
        let places: Vec<_> = sightings.first.iter().map(ToString::to_string).collect();
        (!places.is_empty()).then(|| format!("           {lead} {}", places.join(", ")))
    };
    for found in evidence.existing.iter().take(NAMES_SHOWN) {
        lines.push(match found.at.line {
            Some(_) => format!(
                "exists   {} at {} ({})",
                found.name,
                found.at,
                found.counts()
            ),
            None => format!("exists   {}", found.at),
        });
        lines.extend(places("used at", &found.uses));
        lines.extend(places("tested at", &found.tests));
    }
    if let Some(more @ 1..) = evidence.existing.len().checked_sub(NAMES_SHOWN) {
        lines.push(format!(
            "exists   {} (see --json)",
            count(more, "more name")
        ));
    }
    if !evidence.missing.is_empty() {
        lines.push(format!("missing  {}", evidence.missing.join(", ")));
    }
    lines
}

/// Tells a person why they are asked to choose.
pub fn question(reason: &str) -> String {
    format!(
        "💡 Input needed: {reason}.\n\
         Your choice is marked in the file, with a rationale, and clears the flag. Esc leaves it \
         open."
    )
}

/// The choice or why there is none, and the edits.
pub fn conclusion(report: &Report) -> String {
    let mut lines = vec![match (&report.selected[..], &report.ground) {
        ([], _) => field("Reason", &report.reason),
        (selected, Some(Ground::Recommendation { line })) => field(
            "Choice",
            &format!("{}, {} (line {line})", selected.join(" + "), report.reason),
        ),
        (selected, _) => field(
            "Choice",
            &format!("{}: {}", selected.join(" + "), report.reason),
        ),
    }];
    for edit in &report.edits {
        let place = if edit.removed.is_empty() {
            "after"
        } else {
            "at"
        };
        lines.push(format!("\n{FAINT}Edit {place} line {}{FAINT:#}", edit.line));
        for (sign, style, changed) in [('-', BAD, &edit.removed), ('+', GOOD, &edit.added)] {
            let shown = changed
                .iter()
                .map(|line| format!("{sign} {}", terminal(line)));
            lines.extend(shown.map(|line| format!("  {style}{}{style:#}", line.trim_end())));
        }
    }
    lines.join("\n") + "\n\n"
}

/// Words the edits and the next step, and ends with the line that scripts look for.
pub fn result(report: &Report) -> String {
    let pick = format!(
        "git decide issue {} --auto --pick LABEL",
        quoted(&report.file)
    );
    let was_open = matches!(report.outcome, Resolution::Unresolved) && !report.options.is_empty()
        || report.outcome == Resolution::Abstained
            && report.options.iter().any(|it| it.evidence.is_some());
    let advice = match report.mode {
        _ if report.changed => Some("The edits were written.".to_owned()),
        _ if was_open => Some(format!("To choose: {pick}")),
        _ if report.edits.is_empty() => None,
        Mode::DryRun => Some("Nothing was written: this is a dry run.".to_owned()),
        _ => Some("Nothing was written. Add --auto to write without being asked.".to_owned()),
    };
    let mut lines: Vec<_> = advice
        .into_iter()
        .map(|advice| format!("{}\n", terminal(&advice)))
        .collect();
    lines.push(format!("## RESULT: {}", report.outcome));
    if report.outcome == Resolution::OptionsMissing {
        lines.extend([
            format!(
                "reason: {}; write `**Option A**` and `**Option B**` under `## Proposed Solution`",
                report.reason
            ),
            format!(
                "suggested_command: $EDITOR {}",
                terminal(&quoted(&report.file))
            ),
            "exit_code: 1".to_owned(),
        ]);
    }
    lines.join("\n") + "\n"
}

/// One issue a line.
pub fn list(list: &IssueList) -> String {
    let ids = list.issues.iter().filter_map(|issue| issue.id.as_ref());
    let width = ids.map(String::len).max().unwrap_or(1);
    let lines = list.issues.iter().map(|issue| {
        let id = issue.id.as_deref().unwrap_or("-");
        let title = terminal(issue.title.as_deref().unwrap_or("(no title)"));
        format!(
            "{STRONG}{id:width$}{STRONG:#}  {title}  {FAINT}{}{FAINT:#}\n",
            terminal(&issue.file)
        )
    });
    lines.collect()
}

fn field(name: &str, value: &str) -> String {
    format!("{STRONG}{name:8}{STRONG:#}{}", terminal(value))
}

/// A path that can be pasted into a shell.
fn quoted(path: &str) -> String {
    if path
        .chars()
        .all(|c| c.is_alphanumeric() || "_./-".contains(c))
    {
        return path.to_owned();
    }
    format!("'{}'", path.replace('\'', r"'\''"))
}
