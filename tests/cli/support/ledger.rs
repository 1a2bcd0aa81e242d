//! Looks into a repository's ledger.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{Repo, Run, Sandbox};

pub const LEDGER: &str = "refs/decide/ledger";

pub fn lines_at(repo: &Repo, reference: &str) -> BTreeSet<String> {
    let found = repo
        .git_command(&["grep", "-h", "", reference, "--", "v1"])
        .run();
    found.stdout.lines().map(Into::into).collect()
}

pub fn rows(repo: &Repo, kind: &str) -> Vec<Value> {
    let rows = lines_at(repo, LEDGER).into_iter();
    let rows = rows.filter_map(|line| serde_json::from_str::<Value>(&line).ok());
    rows.filter(|row| row["kind"] == kind).collect()
}

/// What `git decide report ARGS` makes of it.
pub fn report(repo: &Repo, args: &[&str]) -> Value {
    repo.decide(&[&["report", "--format", "json"], args].concat())
        .success()
        .json()
}

pub fn cents(usd: &Value) -> i64 {
    (usd.as_f64().expect("an amount") * 100.0).round() as i64
}

/// A repository with one commit, and the ledger that the first release wrote.
pub fn frozen_ledger() -> Repo {
    fixture_ledger("ledger-v1")
}

/// The same with any ledger of `tests/fixtures`.
pub fn fixture_ledger(name: &str) -> Repo {
    let fixture = &format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"));
    let repo = Sandbox::new().repo("shop");
    let readme = [("README.md", "A shop\n")];
    repo.commit("2026-02-01T08:00:00Z", "Start", &readme);
    let git = |args: &[&str]| {
        let mut command = repo.git_command(&[&["--work-tree", fixture], args].concat());
        command.env("GIT_INDEX_FILE", repo.sandbox.path("index"));
        command.run().success().stdout.trim().to_owned()
    };
    git(&["add", "--all"]);
    let commit = git(&["commit-tree", "-m", "Rows", &git(&["write-tree"])]);
    repo.git(&["update-ref", LEDGER, &commit]);
    repo
}
