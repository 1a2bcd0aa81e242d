//! A team lead's questions: groupings, pull requests, trends and plans.

mod groups;
mod long_ledger;
mod periods;
mod pulls;

use serde_json::Value;

use crate::support::{Repo, Sandbox, cents, report};

fn started() -> Repo {
    let repo = Sandbox::new().repo("shop");
    repo.commit("2026-01-01T08:00:00Z", "Start", &[("README", "A shop\n")]);
    repo
}

/// A new branch off `main`, with one commit for each session. A session costs $0.10 a request.
fn branch(repo: &Repo, name: &str, sessions: &[(&str, &str, usize)]) {
    repo.git(&["switch", "-qc", name, "main"]);
    for &(id, hour, requests) in sessions {
        repo.agent_commit(id, hour, requests);
    }
    repo.git(&["switch", "-q", "main"]);
}

/// Merges as GitHub does, deletes the branch, and returns the merge commit.
fn merge(repo: &Repo, branch: &str, number: u64, time: &str) -> String {
    let message = format!("Merge pull request #{number} from acme/{branch}\n\nDo {branch}");
    repo.git_at(time, &["merge", "-q", "--no-ff", "-m", &message, branch]);
    repo.git(&["branch", "-qD", branch]);
    repo.git(&["rev-parse", "HEAD"])
}

fn rows(repo: &Repo, args: &str) -> Vec<Value> {
    let report = report(repo, &Vec::from_iter(args.split(' ')));
    report["groups"]["rows"].as_array().unwrap().clone()
}

/// Each row's name and cents, as in `#7 120, (no commit) 30`.
fn table(repo: &Repo, args: &str) -> String {
    let row = |row: &Value| format!("{} {}", row["name"].as_str().unwrap(), cents(&row["usd"]));
    Vec::from_iter(rows(repo, args).iter().map(row)).join(", ")
}

/// The report's text on one line.
fn text(repo: &Repo, args: &str) -> String {
    let shown = repo
        .decide(&Vec::from_iter(args.split(' ')))
        .success()
        .stdout;
    Vec::from_iter(shown.split_whitespace()).join(" ")
}
