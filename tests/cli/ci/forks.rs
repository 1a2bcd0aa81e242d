//! Runs with a read-only token, and a fork's own ledger.

use serde_json::{Value, json};

use super::forge::{MAINTAINER, refusal};
use super::project::{Project, assert_says};
use super::replies::BLOCK;

/// A pull request whose $1.20 session is only in the ledger of the fork `guest/app`.
pub fn from_fork() -> (Project, Value) {
    let project = Project::new();
    project.dev.agent_commit("parser", "2026-03-02T09", 12);
    let fork = project.origin.sandbox.bare_repo("guest/app");
    project
        .dev
        .git(&["config", "decide.ledger.remote", &fork.url()]);
    project.share();
    let mut pull = project.push_pull(1, "main");
    project.origin.git(&["branch", "-q", "-D", "feature"]);
    pull["head"]["repo"] = json!({"id": 2, "full_name": "guest/app"});
    let pull = project.set_pull(pull);
    (project, pull)
}

#[test]
fn a_forks_run_writes_only_the_summary_and_says_why() {
    let (project, pull) = from_fork();
    let finished = project.on_pull(&pull).args(&["--vendor", "jev"]).run();
    for words in ["$1.20", "unverified", "read-only", "`/decide`"] {
        assert_says(&finished.summary, words);
    }
    assert_eq!(project.forge.count("POST"), 0);
    assert_eq!(project.origin.git(&["for-each-ref", "refs/decide"]), "");
}

#[test]
fn only_a_maintainers_bare_decide_runs_the_job_for_a_fork() {
    let (project, _) = from_fork();
    project.on_comment("stranger", "/decide").run();
    project.on_comment(MAINTAINER, "> /decide").run();
    assert_eq!(project.forge.count("POST"), 0);

    project.on_comment(MAINTAINER, "/decide").run();
    assert_says(&project.forge.comment(), "$1.20");
    assert_says(&project.forge.comment(), "unverified");
    assert_eq!(project.rows("session"), [] as [Value; 0]);
    assert_eq!(project.rows("link"), [] as [Value; 0]);
}

#[test]
fn dependabots_read_only_token_fails_nothing() {
    let (project, pull) = Project::with_pull("");
    project.forge.refuse("POST", usize::MAX, refusal());
    let finished = project
        .on_pull(&pull)
        .env("GITHUB_ACTOR", "dependabot[bot]")
        .exits(0);
    assert_says(&finished.summary, "$2.00");
    assert_says(&finished.summary, "read-only");
}

#[test]
fn a_forks_run_shows_no_number_that_a_reply_could_not_find() {
    let (project, mut pull) = Project::with_pull(BLOCK);
    pull["head"]["repo"] = Value::Null;
    let pull = project.set_pull(pull);
    let summary = project.on_pull(&pull).exits(3).summary;
    assert_says(&summary, "is blocked");
    assert_says(&summary, "should comment `/decide` first");
    assert!(!summary.contains("Q1"), "{summary}");

    project.on_comment(MAINTAINER, "/decide").run();
    assert_says(&project.forge.comment(), "`/decide Q1: A`");
    assert_says(&project.on_pull(&pull).exits(3).summary, "See Q1");
}

#[test]
fn a_fork_that_cannot_be_read_is_not_taken_for_one_with_no_sessions() {
    let (project, pull) = from_fork();
    std::fs::remove_dir_all(project.origin.sandbox.path("guest/app")).unwrap();
    let summary = project.on_pull(&pull).exits(0).summary;
    assert_says(&summary, "ledger could not be read");
    assert_says(&summary, "`token`");
}
