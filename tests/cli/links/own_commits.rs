//! When a `git commit` that printed no id of ours made a commit, and when a person did.

use serde_json::json;

use super::*;

/// Calls `command` at 09:01. Its result, if it is to have one, is for the caller to add.
fn calling(repo: &Repo, id: &str, command: &str) -> Transcript {
    let mut transcript = session(repo, id, "09:00");
    let input = json!({"command": command});
    transcript
        .at(&at("09:01"))
        .request(json!({"type": "tool_use", "id": id, "name": "Bash", "input": input}));
    transcript
}

fn answered(repo: &Repo, id: &str, command: &str, output: &str, failed: bool) {
    let block =
        json!({"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed});
    calling(repo, id, command)
        .record(json!({"type": "user", "message": {"role": "user", "content": [block]}}))
        .save(&repo.sandbox);
}

#[test]
fn a_call_that_made_no_commit_here_does_not_take_a_later_one() {
    let repo = project();
    let command = "git commit -m wip";
    answered(
        &repo,
        "refused",
        command,
        "The user doesn't want to proceed",
        true,
    );
    answered(&repo, "failed", command, "Exit code 1", true);
    answered(&repo, "foreign", command, "[main 0123abc] wip", false);
    calling(&repo, "waiting", "git commit -F message").save(&repo.sandbox);
    repo.commit(&at("09:07"), "wip", &[("tax", &code("tax"))]);
    assert_links(&repo, &[]);
}

#[test]
fn a_call_aimed_at_another_repository_takes_nothing() {
    let repo = project();
    repo.sandbox.repo("blog");
    answered(&repo, "cd", "cd ../blog && git commit -qm wip", "", false);
    answered(&repo, "option", "git -C ../blog commit -qF text", "", false);
    repo.commit(&at("09:01"), "wip", &[("tax", &code("tax"))]);
    assert_links(&repo, &[]);
}

#[test]
fn a_session_that_only_commits_is_linked() {
    let repo = project();
    answered(&repo, "quiet", "cd src && git commit -qF text", "", false);
    answered(
        &repo,
        "rebased",
        "git commit -m wip",
        "[main 0123abc] wip",
        false,
    );
    calling(&repo, "running", "git commit -F text").save(&repo.sandbox);
    let commit = repo.commit(&at("09:01"), "wip", &[("tax", &code("tax"))]);
    assert_links(
        &repo,
        &["quiet", "rebased", "running"].map(|id| (id, &*commit)),
    );
}
