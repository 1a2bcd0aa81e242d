//! Guardrails on the forge, and the `/decide` replies that lift them.

use serde_json::{Value, json};
use wiremock::ResponseTemplate;

use super::forge::{MAINTAINER, refusal};
use super::project::{Project, assert_says};

pub const BLOCK: &str = "[review]\nlimit = \"block over $1\"\n";
const APPROVE: &str = "/decide Q1: A";

fn blocked() -> (Project, Value) {
    let (project, pull) = Project::with_pull(BLOCK);
    assert_eq!(project.on_pull(&pull).run().outputs["open-questions"], "1");
    assert_eq!(status(&project, &pull), "failure");
    (project, pull)
}

#[track_caller]
fn status(project: &Project, pull: &Value) -> Value {
    let (commit, status) = project.forge.state().statuses.last().unwrap().clone();
    assert_eq!(pull["head"]["sha"], commit);
    status["state"].clone()
}

#[test]
fn a_maintainers_reply_lifts_the_block_and_is_acknowledged_once() {
    let (project, pull) = blocked();
    assert_says(&project.forge.comment(), "Q1");
    let finished = project.on_comment(MAINTAINER, "/decide q1 a\r\n").run();
    assert_eq!(finished.outputs["open-questions"], "0");
    assert_eq!(status(&project, &pull), "success");
    let (comment, tip) = (project.forge.comment(), project.ledger_tip());
    assert_says(&comment, "Q1 by maintainer");

    project.on_pull(&pull).run();
    assert_eq!(project.forge.state().reactions, [(2, json!("+1"))]);
    assert_eq!(
        (project.forge.comment(), project.ledger_tip()),
        (comment, tip)
    );
}

#[test]
fn strangers_bots_quotes_and_edits_count_for_nothing() {
    let (project, pull) = blocked();
    let tip = project.ledger_tip();
    project.forge.say(MAINTAINER, APPROVE);
    project.forge.state().comments[1]["updated_at"] = "2026-03-04T09:00:00Z".into();
    project.forge.say("helper[bot]", APPROVE);
    project
        .forge
        .say(MAINTAINER, &format!("> {APPROVE}\n\n```\n{APPROVE}\n```"));
    project.on_comment("stranger", APPROVE).run();
    assert_eq!(status(&project, &pull), "failure");
    assert_eq!(project.ledger_tip(), tip);
    assert_eq!(project.forge.state().reactions, []);
}

#[test]
fn the_permission_check_fails_closed_and_a_later_run_catches_up() {
    let (project, pull) = blocked();
    for failure in [
        refusal(),
        ResponseTemplate::new(404),
        ResponseTemplate::new(200),
    ] {
        project.forge.refuse("GET /collaborators", 1, failure);
        project.on_comment(MAINTAINER, APPROVE).exits(0);
        assert_eq!(status(&project, &pull), "failure");
    }
    project.on_pull(&pull).run();
    assert_eq!(status(&project, &pull), "success");
}

#[test]
fn an_approval_ends_when_its_comment_is_edited() {
    let (project, pull) = blocked();
    project.on_comment(MAINTAINER, APPROVE).run();
    project.forge.state().comments[1]["updated_at"] = "2026-03-04T09:00:00Z".into();
    project.on_pull(&pull).run();
    assert_eq!(status(&project, &pull), "failure");
}

#[test]
fn an_unclear_reply_is_told_what_was_unclear() {
    let (project, pull) = blocked();
    project.on_comment(MAINTAINER, "/decide Q7: A").run();
    assert_says(&project.forge.comment(), "Q7: no such question");
    assert_eq!(project.forge.state().reactions, [(2, json!("confused"))]);
    assert_eq!(status(&project, &pull), "failure");
}

#[test]
fn a_block_with_no_status_exits_3() {
    let (project, pull) = Project::with_pull(BLOCK);
    project
        .forge
        .refuse("POST /statuses", usize::MAX, refusal());
    assert_says(
        &project.on_pull(&pull).exits(3).log.stderr,
        "statuses: write",
    );
    assert_says(&project.forge.comment(), "statuses: write");
    project.on_comment(MAINTAINER, APPROVE).exits(0);
}

#[test]
fn a_label_comes_and_goes_with_the_cost() {
    let (project, pull) =
        Project::with_pull("[review]\nlimit = \"label over $1.50\"\nlabel = \"dear PR\"\n");
    project.on_pull(&pull).run();
    assert_eq!(project.forge.state().labels, ["dear PR"]);

    project.dev.git(&["reset", "-q", "--hard", "HEAD~"]);
    let mut pull = project.push_pull(1, "main");
    pull["labels"] = json!([{"name": "dear PR"}]);
    project.on_pull(&project.set_pull(pull)).run();
    assert_eq!(project.forge.count("DELETE /issues/1/labels/dear%20PR"), 1);
}

#[test]
fn runs_that_race_to_the_ledger_each_keep_their_questions() {
    let (project, first) = Project::with_pull(BLOCK);
    let jobs = [
        first,
        project.push_pull(2, "main"),
        project.push_pull(3, "main"),
    ]
    .map(|pull| project.on_pull(&pull));
    std::thread::scope(|scope| {
        for job in jobs {
            scope.spawn(|| job.run());
        }
    });
    let questions = project.rows("question");
    for pull in 1..=3 {
        assert_says(&project.forge.our_comments(pull)[0], "Q1");
        assert!(
            questions
                .iter()
                .any(|row| row["pull"] == pull && row["number"] == 1)
        );
    }
}

#[test]
fn a_run_that_was_overtaken_on_the_same_head_still_blocks() {
    let (project, pull) = Project::with_pull(BLOCK);
    project
        .forge
        .refuse("POST /statuses", usize::MAX, refusal());
    project
        .on_comment(MAINTAINER, "/decide")
        .env("GITHUB_RUN_ID", "101")
        .exits(3);
    project.on_pull(&pull).env("GITHUB_RUN_ID", "100").exits(3);
    assert_says(&project.forge.comment(), "run 101");
}

#[test]
fn a_reply_to_a_replaced_question_is_told_which_to_answer() {
    let (project, _) = blocked();
    project.dev.agent_commit("printer", "2026-03-04T09", 30);
    project.share();
    let pull = project.push_pull(1, "main");
    project.on_comment(MAINTAINER, APPROVE).run();
    assert_says(&project.forge.comment(), "Q1 has been replaced by Q2");
    assert_eq!(project.forge.state().reactions, [(2, json!("confused"))]);
    assert_eq!(status(&project, &pull), "failure");
}

#[test]
fn a_laptops_markdown_has_the_guardrails_line() {
    let (project, _) = Project::with_pull(BLOCK);
    let printed = project
        .dev
        .decide(&["report", "main..HEAD", "--format", "markdown"]);
    assert_says(
        &printed.success().stdout,
        "\n\nAgent cost of $2.00 is over the $1.00 limit. A pull request would be blocked.\n\n",
    );
}

#[test]
fn a_block_is_lifted_when_the_limit_is_relaxed_or_removed() {
    for config in ["review.limit = \"warn over $1\"", ""] {
        let (project, pull) = blocked();
        project.dev.git(&["switch", "-q", "main"]);
        project
            .dev
            .commit("2026-03-05T09:00:00Z", "Relax", &[(".decide.toml", config)]);
        project.dev.git(&["push", "-q", "origin", "main"]);
        project.on_pull(&pull).run();
        assert_eq!(status(&project, &pull), "success");
    }
}

#[test]
fn an_approval_that_cannot_be_checked_blocks_and_says_why_but_is_not_asked_for_again() {
    let (project, pull) = blocked();
    project.on_comment(MAINTAINER, APPROVE).run();
    let approved = project.forge.comment();
    project.forge.refuse("GET /collaborators", 1, refusal());
    let finished = project.on_pull(&pull).exits(0);
    assert_eq!(status(&project, &pull), "failure");
    assert_eq!(finished.outputs["open-questions"], "0");
    let comment = project.forge.comment();
    assert_says(&comment, "run the job again");
    assert!(!comment.contains("Q1"), "{comment}");

    project.on_pull(&pull).run();
    assert_eq!(project.forge.comment(), approved);
}

#[test]
fn a_thumbs_up_means_that_the_reply_was_applied() {
    let (project, pull) = blocked();
    for (reply, reaction, state) in [
        ("/decide\nA", "confused", "failure"),
        ("/decide\n1. A", "+1", "success"),
        ("`/decide Q1: revoke`", "+1", "failure"),
        ("/decide Q1: A\n2. B", "confused", "success"),
    ] {
        project.on_comment(MAINTAINER, reply).run();
        assert_eq!(
            project.forge.state().reactions.pop().unwrap().1,
            reaction,
            "{reply}"
        );
        assert_eq!(status(&project, &pull), state, "{reply}");
    }
}

#[test]
fn a_list_that_may_only_count_its_lines_answers_no_earlier_question() {
    let (project, _) = blocked();
    project.on_comment(MAINTAINER, APPROVE).run();
    project.dev.agent_commit("more", "2026-03-04T09", 30);
    project.share();
    let pull = project.push_pull(1, "main");
    project.on_pull(&pull).run();
    assert_says(&project.forge.comment(), "Q2");
    let rulings = project.rows("ruling");
    project.on_comment(MAINTAINER, "/decide\n1. B").run();
    assert_says(&project.forge.comment(), "name each");
    assert_eq!(project.rows("ruling"), rulings);
    project.on_comment(MAINTAINER, "/decide\n\n2. A").run();
    assert_eq!(status(&project, &pull), "success");
}

#[test]
fn a_label_that_cannot_be_created_is_asked_for() {
    let (project, pull) = Project::with_pull("review.limit = 'label over $1'");
    project.forge.refuse("POST /issues/1/labels", 1, refusal());
    project.on_pull(&pull).exits(0);
    assert_says(&project.forge.comment(), "`issues: write`");
}
