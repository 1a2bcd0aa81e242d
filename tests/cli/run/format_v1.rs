//! `tests/fixtures/ledger-v1` is a ledger as the first release wrote it, and `ledger-v1-itemised`
//! holds each field that came later. Never edit them: every later version must open them whole.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{LEDGER, cents, ledger_text, report};
use crate::support::{fixture_ledger, frozen_ledger};

const ITEMISED: &str = "ledger-v1-itemised";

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

/// Whether `value` holds a path of `tests/surface.txt`, such as `segments[].work.cost`.
fn holds(value: &Value, path: &str) -> bool {
    let (name, rest) = path.split_once('.').unwrap_or((path, ""));
    match (value, name.trim_end_matches("[]")) {
        (Value::Array(items), _) if !path.is_empty() => items.iter().any(|it| holds(it, path)),
        (_, "") => true,
        (Value::Object(fields), "*") => fields.values().any(|field| holds(field, rest)),
        (_, name) => value.get(name).is_some_and(|field| holds(field, rest)),
    }
}

#[test]
fn the_fixtures_hold_every_field_of_a_session() {
    let text = [frozen_ledger(), fixture_ledger(ITEMISED)].map(|repo| ledger_text(&repo));
    let rows = text.iter().flat_map(|text| text.lines());
    let rows = Value::from_iter(rows.map(|line| line.parse::<Value>().unwrap()));
    let surface = include_str!("../../surface.txt").lines();
    let fields = surface.filter_map(|line| line.strip_prefix("json ledger/session ."));
    let fields = Vec::from_iter(fields.filter(|field| !field.contains(" = ")));
    assert!(fields.len() > 50);
    let missing = Vec::from_iter(fields.into_iter().filter(|field| !holds(&rows, field)));
    assert_eq!(missing, [""; 0]);
}

#[test]
fn the_later_fields_give_the_same_figures() {
    let repo = fixture_ledger(ITEMISED);
    let groups = |key| {
        let report = report(&repo, &["--strict", "--by", key]);
        let rows = report["groups"]["rows"].as_array().unwrap().iter();
        let rows = rows.map(|row| format!("{} {}", row["name"].as_str().unwrap(), row["usd"]));
        Vec::from_iter(rows).join(", ")
    };
    assert_eq!(groups("session"), "tax 4.0");
    assert_eq!(groups("model"), "gpt-5.5 3.0, gpt-5.4 1.0, house-model 0.0");
    assert_eq!(
        groups("source"),
        "output 1.5, cargo test 1.1, README.md 1.0, AGENTS.md 0.4"
    );
    let report = report(&repo, &[]);
    assert_eq!(report["unpriced_models"][0], "house-model");
    assert_eq!(report["plan_limits"][0]["used_percent"], 42.0);
}
