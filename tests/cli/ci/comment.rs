//! The one comment: when it is opened, edited and left alone.

use serde_json::json;

use super::forge::{BOT, MARKER};
use super::project::{Project, assert_says};
use crate::support::Sandbox;

#[test]
fn a_pull_request_gets_one_comment_that_follows_its_cost() {
    let (project, pull) = Project::with_pull("");
    let job = project.on_pull(&pull);
    let checkout = job.checkout.clone();
    let first = job.run();
    let comment = project.forge.comment();
    assert!(comment.starts_with(MARKER));
    assert_says(&comment, "Agent cost: $2.00");
    assert_says(&first.summary, "Agent cost: $2.00");
    assert_eq!(first.cost(), "2.00");
    assert_says(
        &std::fs::read_to_string(&first.outputs["report"]).unwrap(),
        "total_usd",
    );
    assert_eq!(checkout.git(&["rev-parse", "HEAD"]), pull["head"]["sha"]);
    assert_eq!(checkout.git(&["status", "--porcelain"]), "");

    let tip = project.ledger_tip();
    project.on_pull(&pull).env("GITHUB_RUN_ID", "2").run();
    assert_eq!(project.forge.count("PATCH"), 0);
    assert_eq!(project.ledger_tip(), tip);

    project.dev.agent_commit("printer", "2026-03-04T09", 5);
    project.share();
    project.on_pull(&project.push_pull(1, "main")).run();
    assert_says(&project.forge.comment(), "Agent cost: $2.50");
    assert_eq!(project.forge.count("POST /statuses"), 0);
}

#[test]
fn a_laptop_prints_the_same_comment() {
    let (project, pull) = Project::with_pull("");
    project.on_pull(&pull).run();
    let printed = project
        .dev
        .decide(&["report", "main..HEAD", "--format", "markdown"]);
    assert_eq!(
        project.forge.comment(),
        format!("{MARKER}\n{}", printed.success().stdout)
    );
}

#[test]
fn ours_is_found_on_a_later_page_past_a_forged_marker() {
    let (project, pull) = Project::with_pull("");
    let forged = project.forge.say("stranger", &format!("{MARKER}\nfree"));
    for _ in 0..210 {
        project.forge.say("stranger", "+1");
    }
    project.forge.say(BOT, &format!("{MARKER}\nstale"));
    project.on_pull(&pull).run();
    assert_says(&project.forge.comment(), "$2.00");
    assert_eq!(project.forge.state().comments[0], forged);
}

#[test]
fn an_older_run_leaves_the_comment_alone() {
    let (project, old) = Project::with_pull("");
    let (by_head, by_number) = (project.on_pull(&old), project.on_pull(&old));
    project.dev.agent_commit("printer", "2026-03-04T09", 5);
    project.share();
    let new = project.push_pull(1, "main");
    project.on_pull(&new).env("GITHUB_RUN_ID", "8").run();

    assert_eq!(by_head.run().cost(), "2.00");
    project.set_pull(old);
    by_number.env("GITHUB_RUN_ID", "7").run();
    assert_says(&project.forge.comment(), "Agent cost: $2.50");
}

#[test]
fn with_no_sign_of_an_agent_only_the_summary_is_written() {
    let project = Project::new();
    project
        .dev
        .commit("2026-03-02T09:00:00Z", "By hand", &[("a", "a")]);
    let pull = project.push_pull(1, "main");
    let finished = project.on_pull(&pull).run();
    assert_eq!(project.forge.count("POST"), 0);
    assert_eq!(finished.cost(), "");
    assert!(!finished.summary.is_empty() && !finished.summary.contains("$0"));

    project.on_pull(&pull).args(&["--comment", "always"]).run();
    assert!(!project.forge.comment().contains("$0"));
}

#[test]
fn an_agents_commit_with_no_session_gets_the_command_to_run() {
    let project = Project::new();
    let message = "Add a\n\nCo-Authored-By: Claude <noreply@anthropic.com>";
    project
        .dev
        .commit("2026-03-02T09:00:00Z", message, &[("a", "a")]);
    let pull = project.push_pull(1, "main");
    project.on_pull(&pull).args(&["--comment", "never"]).run();
    assert_eq!(project.forge.count("POST"), 0);
    project.on_pull(&pull).run();
    assert_says(&project.forge.comment(), "git decide init");
    assert!(!project.forge.comment().contains("$0"));
}

#[test]
fn commit_text_mentions_nobody_and_commands_nothing() {
    let project = Project::new();
    project.dev.agent_commit("parser", "2026-03-02T09", 12);
    let subject = "::error::@team | ##[add-mask]x <b>";
    project.dev.git_at(
        "2026-03-02T09:30:00Z",
        &["commit", "-q", "--amend", "-m", subject],
    );
    project.share();
    let finished = project.on_pull(&project.push_pull(1, "main")).run();
    assert_says(&project.forge.comment(), "add-mask");
    for shown in [
        project.forge.comment(),
        finished.log.stdout,
        finished.log.stderr,
    ] {
        for pattern in ["::error", "@team", "team |", "##[", "<b>"] {
            assert!(!shown.contains(pattern), "{pattern} in {shown}");
        }
    }
}

#[test]
fn an_agent_that_ran_in_the_job_is_recorded() {
    let project = Project::new();
    project.dev.agent_commit("parser", "2026-03-02T09", 12);
    let event = json!({"pull_request": project.push_pull(1, "main")});
    let job = || project.job_in(project.dev.clone(), "pull_request", event.clone());
    assert_eq!(job().run().cost(), "");
    assert_eq!(job().args(&["--transcripts"]).run().cost(), "1.20");
    assert_eq!(project.rows("session").len(), 1);
}

#[test]
fn an_analyze_stages_files_stand_in_for_transcripts() {
    let project = Project::new();
    project.dev.agent_commit("parser", "2026-03-02T09", 12);
    let folder = project.dev.sandbox.path("analyzed");
    let folder = folder.to_str().unwrap();
    project.dev.decide(&["run"]).success();
    project.dev.decide(&["export", folder]).success();
    let job = project.on_pull(&project.push_pull(1, "main"));
    assert_eq!(job.args(&["--in", folder]).run().cost(), "1.20");
    assert_eq!(project.rows("session").len(), 1);
}

#[test]
fn outside_a_job_it_says_what_to_run() {
    let output = Sandbox::new().decide(&["ci"]).fails(2, "usage.not_in_ci");
    assert_says(&output.stderr, "--format markdown");
}

#[test]
fn a_comment_with_no_author_field_is_ours_but_a_deleted_accounts_is_not() {
    let (project, pull) = Project::with_pull("");
    let stale = format!("{MARKER}\nstale");
    for _ in 0..2 {
        project.forge.say("stranger", &stale);
    }
    project.forge.state().comments[0]["user"] = json!(null);
    project.forge.state().comments[1]
        .as_object_mut()
        .unwrap()
        .remove("user");
    project.on_pull(&pull).run();
    let comments = project.forge.state().comments.clone();
    assert_eq!(comments.len(), 2);
    assert_eq!(comments[0]["body"], stale);
    assert_says(comments[1]["body"].as_str().unwrap(), "$2.00");
}

#[test]
fn posting_under_an_unexpected_login_warns_and_the_hint_works() {
    let (project, pull) = Project::with_pull("");
    project.forge.state().poster = Some("robot");
    let log = project.on_pull(&pull).exits(0).log;
    assert_says(&log.stderr, "ci.unknown_author");
    assert_says(&log.stderr, "author: robot");
    project.on_pull(&pull).args(&["--author", "robot"]).run();
    assert_eq!(project.forge.state().comments.len(), 1);
}

#[test]
fn the_base_branch_stands_in_for_a_missing_base_commit() {
    let (project, mut pull) = Project::with_pull("");
    pull["base"] = json!({"ref": "main"});
    assert_eq!(project.on_pull(&pull).run().cost(), "2.00");
    pull["base"] = json!({"ref": "gone"});
    assert_says(&project.on_pull(&pull).exits(1).log.stderr, "`base.sha`");
}

#[test]
fn an_analyze_stages_link_to_a_commit_that_the_checkout_lacks_stands() {
    let project = Project::new();
    project.dev.agent_commit("parser", "2026-03-02T09", 12);
    let first = project.push_pull(1, "main");
    project.dev.git(&["switch", "-q", "-c", "other", "main"]);
    project.dev.agent_commit("lexer", "2026-03-03T09", 8);
    let second = project.push_pull(2, "main");
    let folder = project.dev.sandbox.path("analyzed");
    let folder = folder.to_str().unwrap();
    project.dev.decide(&["run"]).success();
    project.dev.decide(&["export", folder]).success();
    let checkout = project.dev.path.to_str().unwrap();
    for pull in [&first, &second] {
        let job = project.on_pull(pull).env("GIT_DECIDE_PATH", checkout);
        job.args(&["--in", folder]).run();
    }
    assert_eq!(project.on_pull(&first).run().cost(), "1.20");
}

#[test]
fn what_the_jobs_agent_pushed_is_covered_whether_or_not_the_api_knows_yet() {
    for api_lags in [false, true] {
        let project = Project::new();
        project
            .dev
            .commit("2026-03-01T09:00:00Z", "By hand", &[("a", "a")]);
        let before = project.push_pull(1, "main");
        project.dev.agent_commit("parser", "2026-03-02T09", 12);
        project.push_pull(1, "main");
        if api_lags {
            project.set_pull(before.clone());
        }
        let event = json!({"pull_request": before});
        let job = project.job_in(project.dev.clone(), "pull_request", event);
        assert_eq!(job.args(&["--transcripts"]).run().cost(), "1.20");
        assert_says(&project.forge.comment(), "$1.20");
    }
}

#[test]
fn a_rerun_leaves_the_comment_alone_after_a_force_push_to_an_earlier_commit() {
    let (project, old) = Project::with_pull("");
    let rerun = project.on_pull(&old).env("GITHUB_RUN_ATTEMPT", "2");
    project.dev.git(&["reset", "-q", "--hard", "HEAD~"]);
    project.on_pull(&project.push_pull(1, "main")).run();
    rerun.run();
    assert_says(&project.forge.comment(), "Agent cost: $1.20");
}

#[test]
fn a_duplicate_that_an_overlapping_run_opened_is_retired_once() {
    let (project, pull) = Project::with_pull("");
    for login in [BOT, "stranger", BOT] {
        project.forge.say(login, &format!("{MARKER}\nstale"));
    }
    project.on_pull(&pull).run();
    project.on_pull(&pull).run();
    let comments = project.forge.our_comments(1);
    assert_says(&comments[0], "$2.00");
    assert_says(&comments[1], "duplicate");
    assert_eq!(project.forge.count("PATCH"), 2);
}
