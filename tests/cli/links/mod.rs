//! Which session made which commit, and what each commit cost.

mod awkward;
mod claims;
mod counted_once;
mod cuts;
mod evidence;
mod expiry;
mod histories;
mod incremental;
mod own_commits;
mod parallel;
mod rewrites;
mod shipping;
mod stage;
mod ways;

use std::collections::BTreeMap;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{LEDGER, Repo, Sandbox, Transcript, cents};

/// A repository with one old commit.
fn project() -> Repo {
    let repo = Sandbox::new().repo("shop");
    repo.commit("2026-01-05T09:00:00Z", "Start", &[("README", "A shop\n")]);
    repo
}

/// A time of day on the day of these tests.
fn at(time: &str) -> String {
    format!("2026-03-02T{time}:00Z")
}

/// Twelve lines that no other name gives.
fn code(name: &str) -> String {
    (0..12)
        .map(|line| format!("let {name}_{line} = load('{name}', {line})\n"))
        .collect()
}

/// A session that has been prompted and has made no request yet.
fn session(repo: &Repo, id: &str, time: &str) -> Transcript {
    let mut transcript = Transcript::new(id, &repo.path, &at(time));
    transcript.prompt("Do it");
    transcript
}

/// Runs the main job, and returns each accepted link's row of `impact.jsonl`.
fn impact(repo: &Repo) -> Vec<Value> {
    repo.decide(&["run"]).success();
    let folder = TempDir::new().unwrap();
    repo.decide(&["export", folder.path().to_str().unwrap()])
        .success();
    let rows = std::fs::read_to_string(folder.path().join("impact.jsonl")).unwrap();
    rows.lines()
        .map(|row| serde_json::from_str(row).unwrap())
        .collect()
}

#[track_caller]
fn assert_links(repo: &Repo, expected: &[(&str, &str)]) {
    let rows = impact(repo);
    let mut links = Vec::new();
    for row in &rows {
        for commit in row["commits"].as_array().unwrap() {
            links.push((
                row["session_id"].as_str().unwrap(),
                commit["sha"].as_str().unwrap(),
            ));
        }
    }
    links.sort_unstable();
    let mut expected = expected.to_vec();
    expected.sort_unstable();
    assert_eq!(links, expected);
}

/// Runs the main job, and checks the cents of each commit in a range that cost anything.
#[track_caller]
fn assert_costs(repo: &Repo, range: &str, expected: &[(&str, i64)]) {
    repo.decide(&["run"]).success();
    let report = repo
        .decide(&["report", range, "--format", "json"])
        .success()
        .json();
    let mut costs: BTreeMap<&str, i64> = BTreeMap::new();
    for commit in report["commits"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|c| c["usd"].is_number())
    {
        *costs.entry(commit["sha"].as_str().unwrap()).or_default() += cents(&commit["usd"]);
    }
    costs.retain(|_, cents| *cents != 0);
    assert_eq!(costs, expected.iter().copied().collect());
}

/// Runs the main job, and returns the cents of each session in the ledger.
fn session_cents(repo: &Repo) -> BTreeMap<String, i64> {
    repo.decide(&["run"]).success();
    let report = repo
        .decide(&["report", "--format", "json"])
        .success()
        .json();
    let sessions = report["sessions"].as_array().unwrap().iter();
    sessions
        .map(|s| {
            (
                s["session_id"].as_str().unwrap().to_owned(),
                cents(&s["usd"]),
            )
        })
        .collect()
}
