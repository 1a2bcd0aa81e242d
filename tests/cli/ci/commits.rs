//! Finding a pull request's commits, and the ledger, from whatever the checkout has.

use std::fmt::Write;

use serde_json::{Value, json};

use super::project::{Project, assert_says};
use crate::support::{LEDGER, Repo, Run, Sandbox};

/// Adds `count` empty commits to `branch`, a second apart.
fn add_commits(repo: &Repo, branch: &str, count: u64, from_second: u64) {
    let mut script = format!("reset refs/heads/{branch}\nfrom refs/heads/{branch}^0\n");
    for second in from_second..from_second + count {
        let committer = format!("committer Dev <dev@example.com> {second} +0000");
        writeln!(
            script,
            "commit refs/heads/{branch}\n{committer}\ndata 4\nStep"
        )
        .unwrap();
    }
    repo.git_command(&["fast-import", "--quiet"])
        .run_with_input(script)
        .success();
}

fn size_of(checkout: &Repo) -> usize {
    checkout
        .git(&["rev-list", "--count", "--all"])
        .parse()
        .unwrap()
}

#[test]
fn a_long_pull_request_is_counted_whole() {
    let (project, _) = Project::with_pull("");
    add_commits(&project.dev, "feature", 300, 1_773_000_000);
    let finished = project.on_pull(&project.push_pull(1, "main")).run();
    assert_eq!(finished.cost(), "2.00");
    assert_says(&finished.summary, "2 of 302 commits");
}

#[test]
fn a_long_history_is_left_on_the_server() {
    let project = Project::new();
    add_commits(&project.dev, "main", 300, 1_770_000_000);
    project.dev.git(&["push", "-q", "origin", "main"]);
    project.dev.git(&["reset", "-q", "--hard", "main"]);
    project.dev.agent_commit("parser", "2026-03-02T09", 12);
    project.share();
    let job = project.on_pull(&project.push_pull(1, "main"));
    let checkout = job.checkout.clone();
    assert_eq!(job.run().cost(), "1.20");
    assert!(size_of(&checkout) < 40);
}

#[test]
fn a_stacked_pull_request_pays_only_for_its_own_commits() {
    let (project, _) = Project::with_pull("");
    project.dev.git(&["switch", "-q", "-c", "on-top"]);
    project.dev.agent_commit("printer", "2026-03-04T09", 5);
    project.share();
    assert_eq!(
        project
            .on_pull(&project.push_pull(2, "feature"))
            .run()
            .cost(),
        "0.50"
    );
}

#[test]
fn commits_merged_in_from_the_base_are_not_the_pull_requests() {
    let (project, old) = Project::with_pull("");
    project.dev.git(&["switch", "-q", "main"]);
    project.dev.agent_commit("other", "2026-03-04T09", 30);
    project.dev.git(&["push", "-q", "origin", "main"]);
    project.dev.git(&["switch", "-q", "feature"]);
    project.dev.git(&["merge", "-q", "--no-edit", "main"]);
    project.share();
    let mut pull = project.push_pull(1, "main");
    pull["base"] = old["base"].clone();
    assert_eq!(project.on_pull(&pull).run().cost(), "2.00");
}

#[test]
fn a_complete_clone_with_its_own_ledger_needs_no_remote() {
    let (project, pull) = Project::with_pull("");
    let job = || {
        project.job_in(
            project.dev.clone(),
            "pull_request",
            json!({"pull_request": pull}),
        )
    };
    assert_eq!(job().run().cost(), "2.00");
    assert_eq!(
        project.dev.git(&["rev-parse", "--is-shallow-repository"]),
        "false"
    );

    project.dev.git(&["remote", "set-url", "origin", "../gone"]);
    assert_eq!(job().exits(0).cost(), "2.00");
    assert_says(&project.forge.comment(), "could not be read");

    project.dev.git(&["remote", "remove", "origin"]);
    assert_eq!(job().run().cost(), "2.00");
}

#[test]
fn the_ledger_may_live_in_another_repository() {
    let (project, pull) = Project::with_pull("");
    let private = Sandbox::new().bare_repo("private");
    project.origin.git(&["push", "-q", &private.url(), LEDGER]);
    project.origin.git(&["update-ref", "-d", LEDGER]);
    let job = project
        .on_pull(&pull)
        .env("GIT_DECIDE_LEDGER_REMOTE", &private.url());
    assert_eq!(job.run().cost(), "2.00");
    assert_eq!(project.origin.git(&["for-each-ref", "refs/decide"]), "");
}

#[test]
fn settings_come_from_the_default_branch() {
    let (project, _) = Project::with_pull("");
    let elsewhere = "[ledger]\nref = \"refs/decide/empty\"\n";
    project.dev.commit(
        "2026-03-05T09:00:00Z",
        "Hide",
        &[(".decide.toml", elsewhere)],
    );
    assert_eq!(
        project.on_pull(&project.push_pull(1, "main")).run().cost(),
        "2.00"
    );
}

#[test]
fn a_push_to_a_branch_reports_on_its_pull_request_or_its_commits() {
    let (project, pull) = Project::with_pull("");
    let push: Value = json!({"ref": "refs/heads/feature", "after": pull["head"]["sha"]});
    project.forge.state().pulls.clear();
    assert_eq!(
        project.job("push", "feature", push.clone()).run().cost(),
        "2.00"
    );
    assert_eq!(project.forge.count("POST"), 0);

    project.set_pull(pull);
    project.job("push", "feature", push).run();
    assert_says(&project.forge.comment(), "$2.00");
}

#[test]
fn the_test_merge_is_not_the_head_even_in_a_sparse_checkout() {
    let (project, pull) =
        Project::with_pull("[review]\nlimit = \"block over $1\"\nmax_files = 9\n");
    project.dev.git(&["switch", "-q", "main"]);
    project.dev.agent_commit("other", "2026-03-04T09", 30);
    project.share();
    project.dev.git(&["merge", "-q", "--no-edit", "feature"]);
    project.dev.git(&[
        "push",
        "-q",
        "origin",
        "HEAD~:main",
        "HEAD:refs/pull/1/merge",
    ]);

    for filter in ["--no-filter", "--filter=blob:none"] {
        let checkout = Sandbox::new().repo("workspace");
        checkout.git(&["remote", "add", "origin", &project.origin.url()]);
        checkout.git(&[
            "fetch",
            "-q",
            "--depth=1",
            filter,
            "origin",
            "refs/pull/1/merge",
        ]);
        checkout.git(&["update-ref", "--no-deref", "HEAD", "FETCH_HEAD"]);
        let finished = project
            .job_in(checkout, "pull_request", json!({"pull_request": pull}))
            .run();
        assert_eq!(finished.cost(), "2.00", "{filter}");
        let (commit, status) = project.forge.state().statuses.pop().unwrap();
        assert_eq!(
            (&json!(commit), &status["state"]),
            (&pull["head"]["sha"], &json!("failure"))
        );
    }
}
