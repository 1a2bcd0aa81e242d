//! The cost follows a pull request to the default branch, however it is merged.

use serde_json::{Value, json};

use super::forge::MAINTAINER;
use super::forks::from_fork;
use super::project::{Project, assert_says};
use super::replies::BLOCK;
use crate::support::{Repo, Sandbox};

const MERGED_AT: &str = "2026-03-20T12:00:00Z";
pub const SQUASH: &[&[&str]] = &[
    &["merge", "--squash", "FETCH_HEAD"],
    &["commit", "-m", "Squashed"],
];
const REBASE: &[&[&str]] = &[&["cherry-pick", "..FETCH_HEAD"]];
const MERGE: &[&[&str]] = &[&["merge", "--no-ff", "--no-edit", "FETCH_HEAD"]];

/// Merges as the forge would, with no hook, after `main` has moved on. Deletes the branch.
pub fn merge(project: &Project, pull: &Value, steps: &[&[&str]]) -> (Repo, Value) {
    let server = Sandbox::of("forge@example.com").clone_repo(&project.origin, "app");
    let branch = pull["head"]["ref"].as_str().unwrap();
    server.commit("2026-03-19T12:00:00Z", "Meanwhile", &[("notes", branch)]);
    server.git(&["fetch", "-q", "origin", branch]);
    for step in steps {
        server.git_at(MERGED_AT, step);
    }
    server.git(&["push", "-q", "origin", "main", &format!(":{branch}")]);
    let mut pull = pull.clone();
    pull["state"] = "closed".into();
    pull["merged"] = true.into();
    pull["merged_at"] = MERGED_AT.into();
    pull["merge_commit_sha"] = server.git(&["rev-parse", "HEAD"]).into();
    (server, project.set_pull(pull))
}

fn report_on_main(project: &Project) -> Value {
    let clone = Sandbox::of("lead@example.com").clone_repo(&project.origin, "app");
    clone.decide(&["sync"]).success();
    clone
        .decide(&["report", "main", "--format", "json"])
        .success()
        .json()
}

#[test]
fn every_kind_of_merge_brings_the_cost_along_once() {
    for (steps, rewrites, commits) in [(SQUASH, 2, 1), (REBASE, 2, 2), (MERGE, 0, 2)] {
        let (project, pull) = Project::with_pull("");
        let (server, merged) = merge(&project, &pull, steps);
        assert_eq!(project.on_pull(&merged).run().cost(), "2.00");
        let tip = project.ledger_tip();

        let [before, after] = ["HEAD~1", "HEAD"].map(|name| server.git(&["rev-parse", name]));
        let push = json!({"ref": "refs/heads/main", "before": before, "after": after});
        project.job("push", "main", push).run();
        assert_eq!(project.ledger_tip(), tip, "{steps:?}");

        assert_eq!(project.rows("merged").len(), 1);
        assert_eq!(project.rows("rewrite").len(), rewrites, "{steps:?}");
        let report = report_on_main(&project);
        assert_eq!(report["total_usd"], 2.0, "{steps:?}");
        assert_eq!(report["commits"].as_array().unwrap().len(), commits);
    }
}

#[test]
fn a_push_alone_records_the_merge() {
    let (project, pull) = Project::with_pull("");
    let (_, merged) = merge(&project, &pull, SQUASH);
    let push = json!({"ref": "refs/heads/main", "before": pull["base"]["sha"], "after": merged["merge_commit_sha"]});
    assert_eq!(project.job("push", "main", push).run().cost(), "2.00");
    assert_eq!(report_on_main(&project)["total_usd"], 2.0);
}

#[test]
fn a_schedule_catches_up_and_the_usual_cost_is_learnt_from_merges() {
    let project = Project::new();
    for number in 2..=6 {
        project
            .dev
            .git(&["switch", "-q", "-c", &format!("work-{number}"), "main"]);
        project.dev.agent_commit(
            &format!("work{number}"),
            &format!("2026-03-0{number}T09"),
            10,
        );
        merge(&project, &project.push_pull(number, "main"), SQUASH);
    }
    project.dev.git(&["switch", "-q", "feature"]);
    project.dev.agent_commit("parser", "2026-03-21T09", 30);
    project.share();
    project.push_pull(1, "main");

    let finished = project.job("schedule", "main", json!({})).run();
    assert_eq!(project.rows("merged").len(), 5);
    assert_says(&project.forge.comment(), "3.0× the usual PR");
    assert_eq!(project.forge.count("POST /issues/"), 1);
    assert_eq!(finished.cost(), "8.00");
}

#[test]
fn a_merged_pull_request_is_no_longer_said_to_be_blocked() {
    let (project, pull) = Project::with_pull(BLOCK);
    project.on_pull(&pull).run();
    let (_, merged) = merge(&project, &pull, SQUASH);
    assert_eq!(
        project.on_pull(&merged).run().outputs["open-questions"],
        "0"
    );
    let comment = project.forge.comment();
    assert_says(&comment, "over the $1.00 limit");
    assert!(
        !comment.contains("blocked") && !comment.contains("Q1"),
        "{comment}"
    );
}

#[test]
fn a_stacked_pull_request_is_not_charged_for_a_parent_that_has_landed() {
    for steps in [SQUASH, REBASE, MERGE] {
        let (project, parent) = Project::with_pull("");
        project.dev.git(&["switch", "-q", "-c", "stacked"]);
        project.dev.agent_commit("printer", "2026-03-04T09", 5);
        project.share();
        project.on_pull(&merge(&project, &parent, steps).1).run();
        let stacked = project.push_pull(2, "main");
        assert_eq!(project.on_pull(&stacked).run().cost(), "0.50", "{steps:?}");

        project.share();
        project.dev.git(&["fetch", "-q"]);
        let on_laptop = |range| {
            let report = project.dev.decide(&["report", range, "--format", "json"]);
            report.success().json()["total_usd"].clone()
        };
        assert_eq!(on_laptop("origin/main..HEAD"), 0.5);
        assert_eq!(on_laptop("main..HEAD"), 2.5, "this base lacks the parent");

        let (_, merged) = merge(&project, &stacked, SQUASH);
        assert_eq!(project.on_pull(&merged).run().cost(), "0.50");
        let row = project
            .rows("merged")
            .into_iter()
            .find(|row| row["pull"] == 2);
        assert_eq!(row.unwrap()["commits"].as_array().unwrap().len(), 1);
        assert_eq!(report_on_main(&project)["total_usd"], 2.5, "{steps:?}");
    }
}

#[test]
fn a_merged_pull_requests_comment_changes_only_with_its_own_cost() {
    let project = Project::new();
    project.dev.agent_commit("parser", "2026-03-02T09", 12);
    project.share();
    project.dev.agent_commit("lexer", "2026-03-03T09", 8);
    let (_, merged) = merge(&project, &project.push_pull(1, "main"), SQUASH);
    project.on_pull(&merged).run();
    project.share();
    project.job("schedule", "main", json!({})).run();
    let comment = project.forge.comment();
    assert_says(&comment, "Agent cost: $2.00");

    for day in 4..=9 {
        project
            .dev
            .agent_commit(&format!("work{day}"), &format!("2026-03-0{day}T09"), 30);
    }
    project.share();
    project.job("schedule", "main", json!({})).run();
    assert_eq!(project.forge.comment(), comment);
}

#[test]
fn a_merged_pull_request_keeps_its_figure_when_its_fork_is_deleted() {
    let (project, mut pull) = from_fork();
    project.on_comment(MAINTAINER, "/decide").run();
    project.dev.git(&["push", "-q", "origin", "feature"]);
    pull["head"]["repo"] = Value::Null;
    merge(&project, &pull, SQUASH);
    project.job("schedule", "main", json!({})).run();
    assert_says(&project.forge.comment(), "Agent cost: $1.20");
}
