//! What reached the default branch, what was reverted, and what never shipped.

use super::*;

/// Whether the session's commit is on the default branch, and what reverted it.
fn fate(rows: &[Value], session: &str) -> (bool, Option<String>) {
    let row = rows
        .iter()
        .find(|row| row["session_id"] == session)
        .unwrap();
    let commit = &row["commits"][0];
    let reverted_by = commit["reverted_by"].as_str().map(str::to_owned);
    (commit["on_default_branch"] == true, reverted_by)
}

#[test]
fn merged_reverted_and_unshipped_work_are_told_apart() {
    let repo = project();
    repo.git(&["switch", "-qc", "merged"]);
    repo.agent_commit("merged", "2026-03-02T09", 1);
    repo.git(&["switch", "-qc", "open", "main"]);
    repo.agent_commit("open", "2026-03-02T10", 1);
    repo.git(&["switch", "-q", "main"]);
    let direct = repo.agent_commit("direct", "2026-03-02T11", 1);
    repo.git_at(&at("13:00"), &["merge", "-q", "--no-edit", "merged"]);
    repo.git_at(&at("14:00"), &["revert", "--no-edit", &direct]);
    let revert = repo.git(&["rev-parse", "HEAD"]);

    let rows = impact(&repo);
    assert_eq!(fate(&rows, "merged"), (true, None));
    assert_eq!(fate(&rows, "open"), (false, None));
    assert_eq!(fate(&rows, "direct"), (true, Some(revert.clone())));

    repo.git_at(&at("15:00"), &["revert", "--no-edit", &revert]);
    assert_eq!(fate(&impact(&repo), "direct"), (true, None));
}

#[test]
fn one_commit_may_revert_several_and_a_change_may_land_again() {
    let repo = project();
    let one = repo.agent_commit("one", "2026-03-02T09", 1);
    let two = repo.agent_commit("two", "2026-03-02T10", 1);
    repo.git(&["revert", "--no-commit", &one, &two]);
    let message = format!("Back out\n\nThis reverts commit {one}.\nThis reverts commit {two}.");
    let revert = repo.commit(&at("12:00"), &message, &[]);
    repo.git_at(&at("13:00"), &["cherry-pick", &one]);
    let rows = impact(&repo);
    assert_eq!(fate(&rows, "one"), (true, None));
    assert_eq!(fate(&rows, "two"), (true, Some(revert)));
}

#[test]
fn cost_goes_to_the_branch_or_pull_request_that_it_was_made_for() {
    let repo = project();
    repo.git(&["branch", "release"]);
    let direct = repo.agent_commit("direct", "2026-03-02T09", 1);
    repo.git(&["switch", "-q", "release"]);
    repo.git_at(&at("10:00"), &["cherry-pick", &direct]);
    repo.git(&["switch", "-qc", "topic", "main"]);
    repo.agent_commit("squashed", "2026-03-02T11", 2);
    repo.git(&["switch", "-q", "main"]);
    repo.git(&["merge", "-q", "--squash", "topic"]);
    repo.commit(&at("12:00"), "Topic (#7)", &[]);
    repo.git(&["branch", "-qD", "topic"]);
    let report = repo.decide(&["run", "--format", "json"]).success().json();
    let names = report["branches"].as_array().unwrap().iter();
    assert_eq!(
        Vec::from_iter(names.map(|it| &it["name"])),
        ["PR 7", "main"]
    );
}
