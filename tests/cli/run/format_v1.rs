//! `tests/fixtures/ledger-v1` is a ledger as the first release wrote it. Never edit it: every
//! later version must open it whole.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{LEDGER, cents, ledger_text, report};
use crate::support::frozen_ledger;

#[test]
fn the_fixture_has_every_kind_of_row() {
    let text = ledger_text(&frozen_ledger());
    let kind = |line| {
        serde_json::from_str::<Value>(line).unwrap()["kind"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let kinds: BTreeSet<String> = text.lines().map(kind).collect();
    let kinds = kinds.into_iter().collect::<Vec<_>>().join(" ");
    assert_eq!(
        kinds,
        "answer continued event issue link merged question retract rewrite ruling session"
    );
}

#[test]
fn it_opens_with_no_row_skipped_and_gives_the_same_figures() {
    let report = report(&frozen_ledger(), &["--strict"]);
    let list = |name: &str| report[name].as_array().unwrap().iter();
    let sessions = list("sessions").map(|one| {
        (
            one["session_id"].as_str().unwrap(),
            one["usd"].as_f64().unwrap(),
        )
    });
    assert_eq!(
        sessions.collect::<Vec<_>>(),
        [("tax", 3.0), ("cart", 1.2), ("totals", 0.225)]
    );
    assert_eq!(
        list("commits")
            .map(|commit| cents(&commit["usd"]))
            .sum::<i64>(),
        420
    );
    assert!(list("commits").all(|commit| commit["pull"] == 7));
    assert_eq!(
        (&report["retracted_sessions"], &report["coarse_sessions"]),
        (&1.into(), &1.into())
    );
}

#[test]
fn new_rows_join_it_and_leave_its_files_alone() {
    let repo = frozen_ledger();
    let frozen = repo.git(&["rev-parse", LEDGER]);
    repo.agent_commit("later", "2026-03-02T20", 10);
    repo.decide(&[]).success();
    assert_eq!(report(&repo, &["--strict"])["total_usd"], 5.425);
    assert_eq!(
        repo.git(&["diff", "--diff-filter=a", "--name-only", &frozen, LEDGER]),
        ""
    );
}
