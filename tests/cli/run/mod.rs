//! The main job, and the reports on what it records.

mod analyze_stage;
mod budget;
mod config;
mod explain;
mod format_v1;
mod main_job;
mod privacy;
mod reports;
mod vendor;

use serde_json::Value;

use crate::support::{Repo, Sandbox};

const LEDGER: &str = "refs/decide/ledger";

/// A repository with one commit that no agent made.
fn project() -> Repo {
    let repo = Sandbox::new().repo("shop");
    repo.commit(
        "2026-02-01T08:00:00Z",
        "Start",
        &[("README.md", "A shop\n")],
    );
    repo
}

fn report(repo: &Repo, args: &[&str]) -> Value {
    repo.decide(&[&["report", "--format", "json"], args].concat())
        .success()
        .json()
}

fn cents(usd: &Value) -> i64 {
    (usd.as_f64().expect("an amount") * 100.0).round() as i64
}

/// Every row in the ledger.
fn ledger_text(repo: &Repo) -> String {
    repo.git(&["grep", "-h", "", LEDGER])
}

fn rows(repo: &Repo, kind: &str) -> Vec<Value> {
    let text = ledger_text(repo);
    let rows = text
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    rows.filter(|row| row["kind"] == kind).collect()
}
