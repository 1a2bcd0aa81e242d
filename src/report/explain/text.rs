//! An explanation at a terminal.

use anstyle::Style;
use indexmap::IndexMap;
use serde_json::Value;

use super::{Decision, Explanation};
use crate::points::Point;
use crate::report::screen::{Row, Screen};
use crate::report::words;
use crate::text::count;
use crate::ui::{FAINT, STRONG};
use crate::usage::Usd;

const CAUSE_ROWS: usize = 4;
const COMMIT_ROWS: usize = 8;

/// It fits a screen, unless the evidence is asked for.
pub fn render(explanation: &Explanation, with_evidence: bool, width: usize) -> String {
    let mut screen = Screen::new(width);
    for (index, line) in explanation.summary.iter().enumerate() {
        screen.paragraph(if index == 0 { STRONG } else { Style::new() }, line);
    }
    explanation.bill.show(&mut screen);
    if let Some((usd, comparison)) = explanation.usd.zip(explanation.usual.as_ref()) {
        let rows = if with_evidence {
            usize::MAX
        } else {
            CAUSE_ROWS
        };
        let (title, causes) = words::gap(usd, comparison, rows);
        let row = |(cause, usd)| Row::new(format!("{usd:+}"), cause);
        screen.section(&title, causes.into_iter().map(row));
    }
    let decisions = &explanation.decisions;
    if with_evidence || decisions.iter().all(|it| it.point == Point::Recommendation) {
        for decision in decisions {
            screen.section(&decision.outcome, rows(decision));
        }
        return screen.finish();
    }
    screen.gap();
    let others = decisions.iter().filter(|it| it.link.is_none());
    for line in others
        .map(|it| it.outcome.clone())
        .chain(commit_lines(decisions))
    {
        screen.paragraph(Style::new(), &line);
    }
    screen.paragraph(FAINT, "Add --evidence for the facts behind each verdict.");
    screen.finish()
}

/// One line for each of the dearest commits, and one for the others.
fn commit_lines(decisions: &[Decision]) -> Vec<String> {
    let mut commits: IndexMap<&str, Vec<(Usd, &str)>> = IndexMap::new();
    for decision in decisions {
        if let Some(link) = decision.link.as_ref().filter(|link| link.matters) {
            let links = commits.entry(&link.sha).or_default();
            links.push((link.usd, &decision.outcome));
        }
    }
    let cost = |links: &Vec<(Usd, &str)>| links.iter().map(|&(usd, _)| usd).sum::<Usd>();
    let mut commits = Vec::from_iter(commits.into_values());
    commits.sort_by_key(|links| -cost(links));
    let shown = if commits.len() > COMMIT_ROWS {
        COMMIT_ROWS - 1
    } else {
        commits.len()
    };
    let (dearest, rest) = commits.split_at(shown);
    let line = |links: &Vec<(Usd, &str)>| {
        let (usd, outcome) = links.iter().max().copied().unwrap_or_default();
        match links.len() - 1 {
            0 => outcome.to_owned(),
            more => format!(
                "{outcome}; {} from {}",
                cost(links) - usd,
                count(more, "more session")
            ),
        }
    };
    let mut lines = Vec::from_iter(dearest.iter().map(line));
    if !rest.is_empty() {
        let usd: Usd = rest.iter().map(cost).sum();
        lines.push(format!("{}: {usd}", count(rest.len(), "other commit")));
    }
    lines
}

fn rows(decision: &Decision) -> Vec<Row> {
    let mut ranked: Vec<_> = decision.probabilities.iter().collect();
    ranked.sort_by(|a, b| b.1.total_cmp(a.1));
    let distribution: Vec<_> = ranked
        .iter()
        .map(|(option, p)| format!("{option} {p:.3}"))
        .collect();
    let gate = match decision.point {
        Point::CommitLink => "counts from 0.50; unsure between 0.30 and 0.70".into(),
        Point::Recommendation => "suggest from 0.70; skip up to 0.30; unsure between".into(),
        Point::OutlierExplanation => format!(
            "the first leads by {:.3}; under 0.20 is unsure",
            decision.lead
        ),
    };
    let stored = if decision.recorded {
        "in the ledger"
    } else {
        "not yet in the ledger"
    };
    let Decision {
        vendor,
        model,
        method,
        state_sha,
        ..
    } = decision;
    let mut rows = vec![
        Row::new("asked", &decision.question),
        Row::new("facts", flatten("", &decision.facts).join(", ")),
        Row::new("answer", distribution.join(", ")),
        Row::new("gate", gate),
        Row::new(
            "vendor",
            format!("{vendor} ({model}, {method}); state {state_sha}, {stored}"),
        ),
    ];
    let weighty = decision
        .evidence
        .iter()
        .filter(|part| part.log_odds.abs() >= 0.005);
    rows.extend(weighty.map(|part| {
        Row::new(
            format!("{:+.2}", part.log_odds),
            format!("log odds from {} ({:.2})", part.name, part.value),
        )
    }));
    if let Some(Ok(effect)) = decision.effect.as_ref().map(serde_json::to_value) {
        rows.push(Row::new("effect", flatten("", &effect).join(", ")));
    }
    rows
}

/// `{"a": {"b": 1}}` as `a.b=1`.
fn flatten(name: &str, value: &Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::Object(fields) => {
            let dot = if name.is_empty() { "" } else { "." };
            fields
                .iter()
                .flat_map(|(field, value)| flatten(&format!("{name}{dot}{field}"), value))
                .collect()
        }
        Value::String(text) => vec![format!("{name}={text}")],
        other => vec![format!("{name}={other}")],
    }
}
