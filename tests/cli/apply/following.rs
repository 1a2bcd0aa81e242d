use std::ops::RangeInclusive;

use serde_json::{Value, json};

use super::{CLAUDE, SUBAGENTS, read};
use crate::support::{Repo, Sandbox, Transcript};

const OPUS: &str = "claude-opus-4-6";
const SONNET: &str = "claude-sonnet-4-6";

/// One session a day in March. Its subagent costs $5 on Opus and $3 on Sonnet.
fn sessions(repo: &Repo, days: RangeInclusive<u32>, subagent_model: &str) {
    for day in days {
        let start = format!("2026-03-{day:02}T09:00:00Z");
        let mut transcript = Transcript::new(&format!("day-{day}"), &repo.path, &start);
        transcript.prompt("Go on").replies(2).record(json!({
            "type": "assistant",
            "isSidechain": true,
            "agentId": format!("helper-{day}"),
            "message": {
                "id": format!("helper-{day}"),
                "model": subagent_model,
                "content": [],
                "usage": {"input_tokens": 100_000, "output_tokens": 180_000},
            },
        }));
        transcript.save(&repo.sandbox);
    }
}

fn advice(repo: &Repo, command: &[&str], id: &str) -> Value {
    let report = repo
        .decide(&[command, &["--format", "json"]].concat())
        .success()
        .json();
    let mut all = report["recommendations"].as_array().unwrap().iter();
    all.find(|advice| advice["id"] == id).unwrap().clone()
}

#[test]
fn advice_goes_from_open_to_in_force_and_is_caught_when_it_is_overridden() {
    let repo = Sandbox::new().repo("shop");
    repo.commit("2026-03-01T08:00:00Z", "Start", &[("a.txt", "a")]);
    let now = || advice(&repo, &["run"], SUBAGENTS);
    sessions(&repo, 1..=8, OPUS);
    assert_eq!([&now()["state"], &now()["verdict"]], ["open", "suggest"]);
    let listed = repo.decide(&["apply"]).success().stdout;
    assert!(
        listed.contains("git decide apply rec-cheaper-subagents\n"),
        "{listed}"
    );

    repo.decide(&["apply", SUBAGENTS]).success();
    assert_eq!([&now()["state"], &now()["verdict"]], ["set", "skip"]);
    let asked = repo.decide(&["questions"]).success().stdout;
    assert!(!asked.contains("subagents"), "{asked}");
    repo.commit(
        "2026-03-08T18:00:00Z",
        "Apply",
        &[(CLAUDE, &read(&repo, CLAUDE))],
    );
    repo.commit("2026-03-20T18:00:00Z", "Later", &[("b.txt", "b")]);
    sessions(&repo, 9..=12, SONNET);
    assert_eq!(now()["state"], "set");

    sessions(&repo, 13..=13, SONNET);
    let in_force = now();
    assert_eq!(in_force["state"], "in_force");
    assert_eq!(in_force["realised_usd"], json!({"low": 10.0, "high": 10.0}));
    assert_eq!(in_force["harm"]["verdict"], "unsure");
    let shown = repo.decide(&["report"]).success().stdout;
    assert!(
        shown.contains("Applied advice has saved $10 so far"),
        "{shown}"
    );

    // A teammate has only the commits and the ledger, and a branch from before the change.
    let other = Sandbox::of("other@example.com").clone_repo(&repo, "shop");
    other.git(&["fetch", "-q", "origin", "refs/decide/*:refs/decide/*"]);
    other.git(&["checkout", "-q", "-b", "old", "main~2"]);
    assert_eq!(advice(&other, &["report"], SUBAGENTS), in_force);

    sessions(&repo, 14..=16, OPUS);
    assert_eq!(now()["state"], "not_in_force");
    let shown = repo.decide(&["report"]).success().stdout;
    assert!(shown.contains("not in force"), "{shown}");
    repo.decide(&["apply", SUBAGENTS, "--undo"]).success();
    assert_eq!(now()["state"], "open");
}

#[test]
fn a_setting_made_by_hand_that_loses_money_says_so() {
    let repo = Sandbox::new().repo("shop");
    let settings = r#"{"env": {"ENABLE_PROMPT_CACHING_1H": "1"}}"#;
    repo.commit("2026-03-02T18:00:00Z", "By hand", &[(CLAUDE, settings)]);
    for day in 1..=7 {
        let bucket = if day <= 2 { "5m" } else { "1h" };
        let usage = json!({
            "input_tokens": 0,
            "output_tokens": 10,
            "cache_creation_input_tokens": 80_000,
            "cache_creation": {format!("ephemeral_{bucket}_input_tokens"): 80_000},
        });
        let start = format!("2026-03-{day:02}T09:00:00Z");
        let mut transcript = Transcript::new(&format!("day-{day}"), &repo.path, &start);
        transcript
            .usage(usage)
            .prompt("Go on")
            .replies(1)
            .save(&repo.sandbox);
    }
    // Five writes of 80k, each $3.75 a million dearer.
    let advice = advice(&repo, &["run"], "rec-cache-lifetime");
    assert_eq!(advice["realised_usd"], json!({"low": -1.5, "high": -1.5}));
    let shown = repo.decide(&["report"]).success().stdout;
    assert!(
        shown.contains("cost $1.50 more") && shown.contains("--undo"),
        "{shown}"
    );
}
