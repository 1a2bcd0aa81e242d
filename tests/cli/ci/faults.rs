//! A forge that limits, fails, stalls or refuses.

use std::time::Duration;

use wiremock::ResponseTemplate;

use super::forge::{BOT, MARKER, refusal};
use super::project::{Project, assert_says};
use super::replies::BLOCK;
use crate::ledger::plant;

const POST: &str = "POST /issues/1/comments";
const LIST: &str = "GET /issues/1/comments";

fn limited(seconds: &str) -> ResponseTemplate {
    ResponseTemplate::new(403).insert_header("retry-after", seconds)
}

#[test]
fn rate_limits_and_server_faults_are_waited_out() {
    let (project, pull) = Project::with_pull("");
    project.forge.refuse(LIST, 1, ResponseTemplate::new(502));
    project.forge.refuse(POST, 2, limited("0"));
    project.forge.refuse(POST, 1, ResponseTemplate::new(500));
    project.on_pull(&pull).run();
    assert_says(&project.forge.comment(), "$2.00");
}

#[test]
fn retries_are_bounded_and_the_summary_is_still_written() {
    for (wait, posts) in [("0", 4), ("3600", 1)] {
        let (project, pull) = Project::with_pull("");
        project.forge.refuse(POST, usize::MAX, limited(wait));
        let finished = project.on_pull(&pull).exits(1);
        assert_says(&finished.summary, "$2.00");
        finished.log.fails(1, "github.rate_limited");
        assert_eq!(project.forge.count(POST), posts);
    }
}

#[test]
fn a_post_that_times_out_or_fails_late_makes_no_second_comment() {
    let stalled = ResponseTemplate::new(201).set_delay(Duration::from_secs(60));
    for reply in [stalled, ResponseTemplate::new(502)] {
        let (project, pull) = Project::with_pull("");
        project.forge.lose_reply(POST, reply);
        project.on_pull(&pull).args(&["--api-timeout", "2"]).run();
        assert_eq!(project.forge.count(POST), 1);
        assert_says(&project.forge.comment(), "$2.00");
    }
}

#[test]
fn a_comment_deleted_meanwhile_is_made_anew() {
    let (project, pull) = Project::with_pull("");
    project.forge.say(BOT, MARKER);
    project.forge.refuse("PATCH", 1, ResponseTemplate::new(404));
    project.on_pull(&pull).run();
    assert_eq!(project.forge.count(POST), 1);
}

#[test]
fn a_missing_permission_is_named() {
    let (project, pull) = Project::with_pull("");
    project.forge.refuse(POST, usize::MAX, refusal());
    let log = project
        .on_pull(&pull)
        .exits(1)
        .log
        .fails(1, "github.refused");
    assert_says(&log.stderr, "pull-requests: write");
    assert_eq!(project.forge.count(POST), 1);
}

#[test]
fn a_refused_ledger_push_still_comments_and_says_so() {
    let project = Project::new();
    project.dev.agent_commit("parser", "2026-03-02T09", 12);
    let event = serde_json::json!({"pull_request": project.push_pull(1, "main")});
    project
        .origin
        .git(&["config", "receive.hideRefs", "refs/decide"]);
    let job = project.job_in(project.dev.clone(), "pull_request", event);
    let finished = job.args(&["--transcripts"]).exits(0);
    assert_says(&finished.log.stderr, "contents: write");
    assert_says(&project.forge.comment(), "$1.20");
    assert_says(&project.forge.comment(), "not saved");
}

#[test]
fn a_ledger_out_of_reach_does_not_wipe_the_figures() {
    let (project, pull) = Project::with_pull("");
    project.on_pull(&pull).run();
    let job = project
        .on_pull(&pull)
        .env("GIT_DECIDE_LEDGER_REMOTE", "./gone");
    assert_says(&job.exits(0).summary, "could not be read");
    assert_says(&project.forge.comment(), "$2.00");
}

#[test]
fn with_no_token_the_summary_is_written_and_the_job_fails() {
    let (project, pull) = Project::with_pull("");
    let finished = project.on_pull(&pull).env("GITHUB_TOKEN", "").exits(1);
    assert_says(&finished.summary, "$2.00");
    finished.log.fails(1, "github.token");
}

#[test]
fn a_vendor_that_fails_spends_no_more_than_the_budget_and_stops_no_comment() {
    let (project, pull) = Project::with_pull("");
    let job = project
        .on_pull(&pull)
        .args(&["--vendor", "jev", "--max-calls", "1"]);
    let job = job.env("JEV_URL", &format!("{}/vendor", project.forge.url()));
    job.env("GIT_DECIDE_VENDORS_JEV_API_KEY", "key").exits(0);
    assert_eq!(project.forge.count("POST /vendor"), 1);
    assert_says(&project.forge.comment(), "$2.00");
    assert_says(&project.forge.comment(), "vendor failed");
}

#[test]
fn a_limit_that_cannot_be_checked_fails_the_job_and_blames_the_remote() {
    let (project, pull) = Project::with_pull(BLOCK);
    let job = project
        .on_pull(&pull)
        .env("GIT_DECIDE_LEDGER_REMOTE", "./gone");
    let summary = job.exits(1).summary;
    assert_says(&summary, "`ledger-remote`");
    assert_says(&summary, "guardrail could not be checked");
    assert!(!summary.contains("contents: write"), "{summary}");
    assert_eq!(project.forge.count("POST"), 0);
}

#[test]
fn faulty_settings_reach_the_summary_with_the_branch_that_holds_them() {
    for (config, code) in [
        ("review.limt = \"$1\"", "config.invalid"),
        ("review.policy = \"test(over_budget)\"", "policy."),
    ] {
        let project = Project::with_config(config);
        project
            .dev
            .commit("2026-03-02T09:00:00Z", "Mend", &[(".decide.toml", "")]);
        let finished = project.on_pull(&project.push_pull(1, "main")).exits(1);
        for told in [finished.summary, finished.log.stderr] {
            assert_says(&told, code);
            assert_says(&told, "the default branch (main)");
        }
    }
}

#[test]
fn a_limit_does_not_pass_in_silence_when_the_pulls_own_rows_are_skipped() {
    let (project, pull) = Project::with_pull("review.limit = 'block over $25'");
    let newer = r#"{"v":2,"kind":"session","key":"later"}"#;
    let told = |day: &str| {
        plant(
            &project.origin,
            &format!("v1/2026/{day}/newer.jsonl"),
            newer,
        );
        project.on_pull(&pull).run();
        let status = project.forge.state().statuses.last().unwrap().1.to_string();
        [project.forge.comment(), status].map(|text| text.contains("could not be read"))
    };
    assert_eq!(told("02/20"), [false, false]);
    assert_eq!(told("03/03"), [true, true]);
}
