//! The pinned issue that a schedule keeps.

use serde_json::json;
use wiremock::ResponseTemplate;

use super::forge::{MARKER, refusal};
use super::merges::{SQUASH, merge};
use super::project::{Job, OPUS, Project, SONNET, assert_says};

fn team() -> Project {
    let project = Project::new();
    project.delegate(1..=8, OPUS);
    project.land();
    project.share();
    project
}

fn scheduled(project: &Project) -> Job {
    project.job("schedule", "main", json!({}))
}

fn body(project: &Project, index: usize) -> String {
    let issues = &project.forge.state().issues;
    assert_eq!(issues.len(), index + 1);
    issues[index]["body"].as_str().unwrap().to_owned()
}

#[test]
fn one_issue_is_pinned_and_follows_the_plan_through_to_its_saving() {
    let project = team();
    let forged = (project.forge.state()).add_issue("stranger", &format!("{MARKER}\nfree"));
    scheduled(&project).run();
    for words in [
        "### Agent cost: $41.60",
        "Where it went",
        "git decide apply rec-cheaper-subagents",
    ] {
        assert_says(&body(&project, 1), words);
    }
    assert_eq!(project.forge.state().issues[1]["pinned"], true);
    scheduled(&project).run();
    assert_eq!(project.forge.count("PATCH"), 0);

    let cheaper = r#"{"env": {"CLAUDE_CODE_SUBAGENT_MODEL": "sonnet"}}"#;
    (project.dev).commit(
        "2026-03-08T18:00:00Z",
        "Apply",
        &[(".claude/settings.json", cheaper)],
    );
    project.delegate(9..=28, SONNET);
    project.land();
    project.share();
    scheduled(&project).run();
    assert_says(&body(&project, 1), "Applied advice has saved $40 so far");
    assert_says(&body(&project, 1), "The last 14 days cost $44.80, down 26%");
    assert_says(&body(&project, 1), "At this pace March 2026 ends at");
    assert_eq!(project.forge.count("POST /graphql"), 1);
    assert_eq!(project.forge.state().issues[0], forged);
}

#[test]
fn its_days_end_with_the_newest_session_and_not_with_a_late_merge() {
    let project = team();
    project
        .dev
        .commit("2026-06-01T09:00:00Z", "By hand", &[("a", "a")]);
    let (_, mut pull) = merge(&project, &project.push_pull(2, "main"), SQUASH);
    pull["merged_at"] = "2026-06-02T09:00:00Z".into();
    project.set_pull(pull);
    scheduled(&project).run();
    assert_eq!(project.rows("merged").len(), 1);
    assert_says(&body(&project, 0), "$41.60");
}

#[test]
fn closing_it_turns_it_off() {
    let project = team();
    scheduled(&project).run();
    project.forge.state().issues[0]["state"] = "closed".into();
    project.delegate(9..=9, OPUS);
    project.share();
    assert_says(&scheduled(&project).run().log.stderr, "closed");
    assert_says(&body(&project, 0), "$41.60");
}

#[test]
fn a_schedule_that_may_not_write_issues_works_as_before() {
    let project = team();
    scheduled(&project).args(&["--comment", "never"]).run();
    assert_eq!(project.forge.count("POST"), 0);
    project.forge.refuse("POST /issues", 1, refusal());
    let finished = scheduled(&project).run();
    assert_eq!(finished.cost(), "41.60");
    assert_says(&finished.log.stderr, "`issues: write`");
}

#[test]
fn an_issue_that_cannot_be_pinned_is_kept_all_the_same() {
    let project = team();
    let errors = json!({"errors": [{"message": "Maximum 3 pinned issues per repository"}]});
    let reply = ResponseTemplate::new(200).set_body_json(errors);
    project.forge.refuse("POST /graphql", 1, reply);
    assert_says(
        &scheduled(&project).exits(0).log.stderr,
        "pin issue 50 by hand",
    );
    assert_says(&body(&project, 0), "$41.60");
}
