//! An answer as plain lines: the outcome first, for a script to read, then the distribution.

use crate::decide::{Decision, FALSE, Kind, Outcome, Reply, TRUE};
use crate::text;
use crate::ui::{FAINT, STRONG};

pub fn render(decision: &Decision) -> String {
    let name = |key: &str| match (decision.kind, key) {
        (Kind::Boolean, TRUE) => "yes".to_owned(),
        (Kind::Boolean, FALSE) => "no".to_owned(),
        _ => text::terminal(key).into_owned(),
    };
    let answer = match decision
        .answer
        .as_ref()
        .filter(|_| decision.outcome < Outcome::Abstain)
    {
        Some(Reply::Boolean(truth)) => format!(": {}", name(&truth.to_string())),
        Some(Reply::Key(key)) => format!(": {}", name(key)),
        None => String::new(),
    };
    let mut lines = format!("{STRONG}{}{answer}{STRONG:#}\n", decision.outcome);
    if let Some(basis) = &decision.basis {
        lines.extend(
            basis
                .distribution
                .iter()
                .map(|(key, p)| format!("  {p:.2}  {}\n", name(key))),
        );
        let vendor = &basis.vendor;
        let model = text::terminal(&basis.model);
        let method = &basis.method;
        lines += &format!("{FAINT}by {vendor} ({model}, {method}){FAINT:#}\n");
    }
    lines
}
