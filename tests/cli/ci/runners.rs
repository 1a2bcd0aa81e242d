//! Merge queues, and checkouts other than the default one.

use serde_json::{Value, json};

use super::forge::refusal;
use super::project::{Job, Project, assert_says};
use super::replies::BLOCK;
use crate::support::{Run, Sandbox};

/// A job in a clone of the pull request's branch. `None`: this git does not know `flags`.
fn job_in_clone(project: &Project, pull: &Value, flags: &[&str]) -> Option<Job> {
    let sandbox = Sandbox::of("runner@example.com");
    let mut clone = sandbox.program("git");
    clone.args(["clone", "-q", "--branch=feature"]).args(flags);
    let cloned = clone.args([&project.origin.url(), "workspace"]).run();
    let event = json!({"pull_request": pull});
    (cloned.status == Some(0))
        .then(|| project.job_in(sandbox.open("workspace"), "pull_request", event))
}

#[test]
fn a_merge_queue_gets_the_status_that_it_waits_for() {
    let (project, pull) = Project::with_pull(BLOCK);
    let head = &pull["head"]["sha"];
    let event = json!({"action": "checks_requested", "merge_group": {"head_sha": head}});
    project.job("merge_group", "feature", event.clone()).run();
    let (commit, status) = project.forge.state().statuses.remove(0);
    assert_eq!(*head, commit);
    assert_eq!(
        [&status["context"], &status["state"]],
        ["git-decide", "success"]
    );

    project.forge.refuse("POST /statuses", 1, refusal());
    let refused = project.job("merge_group", "feature", event).exits(0);
    assert_says(&refused.log.stderr, "statuses: write");
}

#[test]
fn a_guardrail_holds_in_partial_clones_and_in_a_reftable() {
    for flag in [
        "--filter=blob:none",
        "--filter=tree:0",
        "--ref-format=reftable",
    ] {
        let (project, _) = Project::with_pull(BLOCK);
        // The pull request drops the limit, so its checkout lacks the file that counts.
        project
            .dev
            .commit("2026-03-04T09:00:00Z", "No limit", &[(".decide.toml", "#")]);
        let pull = project.push_pull(1, "main");
        let Some(job) = job_in_clone(&project, &pull, &[flag]) else {
            assert!(flag.ends_with("reftable"));
            continue;
        };
        assert_eq!(job.run().cost(), "2.00");
        assert_eq!(
            project.forge.state().statuses[0].1["state"],
            "failure",
            "{flag}"
        );
    }
}

#[test]
fn a_blobless_checkout_knows_a_commit_by_its_diff() {
    let project = Project::new();
    project.dev.agent_commit("parser", "2026-03-02T09", 12);
    project.share();
    let amend = ["commit", "-q", "--amend", "--reset-author", "-m", "Another"];
    project.dev.git_at("2026-03-02T11:00:00Z", &amend);
    project
        .dev
        .commit("2026-03-02T12:00:00Z", "Replace", &[("parser.rs", "")]);
    let pull = project.push_pull(1, "main");
    let job = job_in_clone(&project, &pull, &["--filter=blob:none"]).unwrap();
    assert_eq!(job.run().cost(), "1.20");
}

#[cfg(unix)]
#[test]
fn the_workspace_of_a_container_job_is_trusted() {
    let (project, pull) = Project::with_pull("");
    let job = project.on_pull(&pull);
    let workspace = job.checkout.path.clone();
    // Only root can give a folder away.
    if std::os::unix::fs::chown(&workspace, Some(54321), None).is_ok() {
        let job = job.env("GITHUB_WORKSPACE", workspace.to_str().unwrap());
        assert_eq!(job.run().cost(), "2.00");
    }
}
