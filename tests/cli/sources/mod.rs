//! The bill by source, from each agent's transcripts to what a teammate sees.

mod agents;
mod sharing;
mod views;

use serde_json::Value;

use crate::support::{Repo, Sandbox};

const RULES_TOKENS: usize = 3000;

/// A repository whose instruction files each hold 3,000 tokens, at four characters a token.
fn project() -> Repo {
    let repo = Sandbox::new().repo("shop");
    let rules = "Use tabs!!!\n".repeat(RULES_TOKENS / 3);
    let names = ["CLAUDE.md", "AGENTS.md", "GEMINI.md", "src/schema.rs"];
    let files = names.map(|name| (name, rules.as_str()));
    repo.commit("2026-02-01T08:00:00Z", "Start", &files);
    repo
}

/// The sources of a session, a commit or a range.
fn sources(repo: &Repo, subject: &str) -> Vec<Value> {
    let explanation = repo
        .decide(&["explain", subject, "--json"])
        .success()
        .json();
    let rows = explanation["sources"].as_array().unwrap().clone();
    let sum: f64 = rows.iter().map(|row| row["usd"].as_f64().unwrap()).sum();
    assert!((sum - explanation["usd"].as_f64().unwrap()).abs() < 1e-9);
    rows
}

fn usd(rows: &[Value], kind: &str, name: &str) -> Option<f64> {
    let mut rows = rows.iter();
    rows.find(|row| row["kind"] == kind && row["name"] == name)?["usd"].as_f64()
}
