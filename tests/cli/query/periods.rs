use serde_json::json;

use super::*;
use crate::ledger::{plant, record, remote, teammate};

const FEBRUARY: [&str; 4] = ["--since", "2026-02", "--until", "2026-02"];

/// A branch of `requests` requests on each of the month's first seven days.
fn month(repo: &Repo, month: &str, requests: usize) {
    for day in 1..=7 {
        let name = format!("work-{month}-{day}");
        branch(
            repo,
            &name,
            &[(&name, &format!("2026-{month}-0{day}T09"), requests)],
        );
        merge(
            repo,
            &name,
            (10 * requests + day) as u64,
            &format!("2026-{month}-0{day}T12:00:00Z"),
        );
    }
    repo.decide(&["run"]).success();
}

#[test]
fn a_closed_month_has_a_trend_and_reads_the_same_a_month_later() {
    let repo = started();
    month(&repo, "01", 2);
    month(&repo, "02", 3);
    let shown = text(&repo, "report --since 2026-02 --until 2026-02");
    assert!(
        shown.contains("The cost is up 50% on $1.40 for January 2026."),
        "{shown}"
    );
    assert!(
        shown.contains("+$0.70 More requests for each prompt"),
        "{shown}"
    );
    assert!(text(&repo, "report --since 2026-02").contains("At this pace February 2026 ends at"));

    let before = report(&repo, &FEBRUARY);
    let sources = before["trend"]["sources"].as_array().unwrap().iter();
    let change: f64 = sources.map(|it| it["usd"].as_f64().unwrap()).sum();
    assert_eq!(cents(&change.into()), 70);
    assert!(before["branches"][0]["usual"].is_object());
    month(&repo, "03", 30);
    assert_eq!(report(&repo, &FEBRUARY), before);
}

#[test]
fn a_plan_is_paid_by_the_day_and_shared_by_cost() {
    let repo = started();
    repo.agent_commit("a", "2026-02-02T09", 1);
    repo.agent_commit("b", "2026-02-03T09", 3);
    repo.decide(&["run"]).success();
    repo.write(".decide.toml", "[plans.claude-code]\nprice = 14\nseats = 2");
    assert!(text(&repo, "report").contains("2 seats: $2.00 in fees bought $0.40 at list prices"));
    let days = rows(&repo, "--by day --since 2026-02 --until 2026-02");
    assert_eq!([&days[0]["fee_usd"], &days[1]["fee_usd"]], [7.0, 21.0]);
    for faulty in [
        "plans.codex.price = -1",
        "plans.codex.seats = 2",
        "plans.'Claude Code'.price = 1",
    ] {
        repo.write(".decide.toml", faulty);
        repo.decide(&["report"]).fails(1, "config.invalid");
    }
}

#[test]
fn the_report_says_how_many_committers_it_lacks() {
    let remote = remote();
    let ann = teammate(&remote, "ann");
    record(&ann, "first", "2026-03-02T09");
    ann.git(&["push", "-q"]);
    ann.decide(&["sync"]).success();
    let bob = teammate(&remote, "bob");
    assert!(text(&bob, "run").contains("git decide sync"));
    record(&bob, "second", "2026-03-02T11");

    let shown = text(&bob, "report");
    assert!(
        shown.contains("Recorded by 1 of 2 committers; 1 of 2 commits with no known cost"),
        "{shown}"
    );
    assert!(shown.contains("`git decide sync`"), "{shown}");
    bob.decide(&["sync"]).success();
    let known = &report(&bob, &[])["completeness"];
    assert_eq!(
        [
            &known["committers_recording"],
            &known["commits_without_cost"]
        ],
        [&json!(2), &json!(0)]
    );
    assert!(text(&bob, "report").contains("Last synced on"));
}

#[test]
fn the_fullest_use_of_a_plans_limits_is_shown() {
    let repo = started();
    record(&repo, "a", "2026-03-02T09");
    let mut row = crate::support::rows(&repo, "session").remove(0);
    row["records"] = json!(99);
    row["limits"] = json!([[300, 37.0], [10080, 15.0]]);
    plant(&repo, "v1/2026/03/02/limits.jsonl", &row.to_string());
    assert!(text(&repo, "report").contains("37% of the 5-hour limit and 15% of the 7-day limit"));
}
