//! An explanation at a terminal.

use anstyle::Style;
use serde_json::Value;

use super::{Decision, Explanation};
use crate::points::Point;
use crate::report::screen::{Row, Screen};
use crate::report::words;
use crate::ui::STRONG;

const ALL_CAUSES: usize = usize::MAX;

pub fn render(explanation: &Explanation, width: usize) -> String {
    let mut screen = Screen::new(width);
    for (index, line) in explanation.summary.iter().enumerate() {
        screen.paragraph(if index == 0 { STRONG } else { Style::new() }, line);
    }
    if let Some((usd, comparison)) = explanation.usd.zip(explanation.usual.as_ref()) {
        let (title, causes) = words::gap(usd, comparison, ALL_CAUSES);
        screen.section(
            &title,
            causes
                .into_iter()
                .map(|(cause, usd)| Row::new(format!("{usd:+}"), cause)),
        );
    }
    for decision in &explanation.decisions {
        screen.section(&decision.outcome, rows(decision));
    }
    screen.finish()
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
