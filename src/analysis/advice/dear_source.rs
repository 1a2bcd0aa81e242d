//! Advice that names the one file, or the one command, that is dear in many sessions. It is
//! preferred to a cap on all results, which can make an agent ask for the rest.

use std::collections::BTreeMap;

use super::recommendation::{Finding, How, Recommendation, Replay};
use crate::analysis::{Saving, Snapshot, is_file_key};
use crate::text::{code_span, count};
use crate::usage::{SourceId, SourceKind, Usd};

/// How much less of it might come into the context.
const LEAST: f64 = 0.25;
const MOST: f64 = 0.5;
/// A source that brings fewer tokens each time has little to cut.
const LARGE_TOKENS: u64 = 2000;
/// A source of fewer sessions, or of under a fifth of them, belongs to a task that will end.
const LEAST_SESSIONS: usize = 3;

pub const FILE: Recommendation = Recommendation {
    id: "rec-split-file",
    title: "Split the file that is dearest to read",
    trade: "In return, it takes work once, and the agent may need a second read.",
    action: How::Anywhere("`git decide report --by source` names the file to split."),
    ceiling: false,
    replay: Replay::Finding(|sessions| {
        let (name, evidence, savings) = dearest(sessions, SourceKind::File)?;
        let action = format!("Split {name}, or ask for it to be read in parts: {evidence}.");
        Some(Finding { action, savings })
    }),
    from_totals: None,
    follow_up: None,
};

pub const COMMAND: Recommendation = Recommendation {
    id: "rec-quieten-command",
    title: "Quieten the command with the dearest output",
    trade: "In return, the agent may run it again to see more.",
    action: How::Anywhere("`git decide report --by source` names the command to quieten."),
    ceiling: false,
    replay: Replay::Finding(|sessions| {
        let (name, evidence, savings) = dearest(sessions, SourceKind::Command)?;
        let action = format!("Ask for {name} to be run quietly, or on less at once: {evidence}.");
        Some(Finding { action, savings })
    }),
    from_totals: None,
    follow_up: None,
};

#[derive(Default)]
struct Total {
    usd: Usd,
    sessions: usize,
    uses: u64,
    tokens: u64,
}

/// Its name, words for the evidence, and each session's saving.
fn dearest(sessions: &[&Snapshot], kind: SourceKind) -> Option<(String, String, Vec<Saving>)> {
    let mut totals: BTreeMap<&SourceId, Total> = BTreeMap::new();
    for session in sessions {
        let is_named = |id: &SourceId| id.kind == kind && id.is_named() && !is_file_key(&id.name);
        for used in session.sources.iter().filter(|used| is_named(&used.id)) {
            let total = totals.entry(&used.id).or_default();
            total.usd += session.usd_of(&used.id);
            total.sessions += 1;
            total.uses = total.uses.saturating_add(used.uses);
            total.tokens = total.tokens.saturating_add(used.tokens);
        }
    }
    let size = |total: &Total| total.tokens / total.uses.max(1);
    let least_sessions = LEAST_SESSIONS.max(sessions.len() / 5);
    let wasteful = (totals.into_iter())
        .filter(|(_, total)| total.sessions >= least_sessions && size(total) >= LARGE_TOKENS);
    let (id, total) = wasteful.max_by_key(|(_, total)| total.usd)?;
    let evidence = format!(
        "it brought about {}k tokens each time, {} in {}",
        (size(&total) + 500) / 1000,
        count(total.uses, "time"),
        count(total.sessions, "session")
    );
    let saving = |session: &&Snapshot| Saving::between(session.usd_of(id), LEAST, MOST);
    Some((
        code_span(&id.name),
        evidence,
        sessions.iter().map(saving).collect(),
    ))
}
