//! Judges a session's commits from its totals. The stage asks about all of them at once.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use crate::analysis::stats::{ratio, round};
use crate::link::{Evidence, Totals, probability};

#[derive(Deserialize)]
struct Facts {
    session: Session,
    commits: Vec<Commit>,
}

#[derive(Deserialize)]
struct Session {
    harness: String,
    start: Timestamp,
    end: Timestamp,
    edit_tool_calls: u64,
}

#[derive(Deserialize)]
struct Commit {
    ts: Timestamp,
    agent_trailer: Option<String>,
}

/// The mean over the commits, or one half for facts of another shape.
pub fn p_yes(facts: &Value) -> f64 {
    let Ok(Facts { session, commits }) = Facts::deserialize(facts) else {
        return 0.5;
    };
    let of_commit = |commit: &Commit| {
        let edits = session.edit_tool_calls;
        let trailer = commit.agent_trailer.as_ref();
        probability(&Evidence {
            trailer_names_harness: trailer.map(|agent| *agent == session.harness),
            session_totals: Some(Totals::new(edits, session.start, session.end, commit.ts)),
            ..Evidence::default()
        })
    };
    let mean = ratio(commits.iter().map(of_commit).sum(), commits.len() as f64);
    mean.map_or(0.5, |mean| round(mean, 1000.0))
}
