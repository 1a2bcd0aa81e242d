//! Repositories that are not a plain, whole clone.

use super::*;
use crate::support::Run;

/// Clones with these flags, and lets the clone claim the sessions of its source.
fn clone(source: &Repo, flags: &[&str]) -> Repo {
    source.git(&["config", "uploadpack.allowFilter", "true"]);
    source.git(&[&["clone", "-q"], flags, &[&source.url(), "../clone"]].concat());
    let clone = source.sandbox.open("clone");
    clone.git(&["config", "decide.path", source.path.to_str().unwrap()]);
    clone
}

#[test]
fn a_repository_with_no_commits_still_counts_its_sessions() {
    let repo = Sandbox::new().repo("new");
    session(&repo, "s", "09:00")
        .write("tax", &code("tax"))
        .save(&repo.sandbox);
    assert_eq!(session_cents(&repo)["s"], 10);
    let root = repo.commit(&at("09:10"), "Add tax", &[("tax", &code("tax"))]);
    assert_links(&repo, &[("s", &root)]);
}

#[test]
fn a_shallow_boundary_is_not_a_commit_that_adds_every_file() {
    let repo = project();
    repo.agent_commit("s", "2026-03-02T09", 1);
    repo.commit(&at("09:40"), "By hand", &[("README", "The shop\n")]);
    let clone = clone(&repo, &["--depth", "1"]);
    assert!(
        clone
            .decide(&["run"])
            .success()
            .stderr
            .contains("link.history_missing")
    );
    assert_links(&clone, &[]);
}

#[test]
fn a_partial_clone_links_what_it_has() {
    let repo = project();
    repo.agent_commit("old", "2026-03-02T08", 1);
    repo.commit(&at("08:40"), "Replace it", &[("old.rs", "Nothing\n")]);
    let commit = repo.agent_commit("s", "2026-03-02T09", 2);
    let clone = clone(&repo, &["--filter=blob:none"]);
    assert!(
        clone
            .decide(&["run"])
            .success()
            .stderr
            .contains("link.history_missing")
    );
    assert_costs(&clone, "HEAD~..HEAD", &[(&commit, 20)]);
}

#[test]
fn a_sparse_index_a_detached_head_and_a_submodule_do_no_harm() {
    let repo = project();
    repo.commit(
        "2026-01-06T09:00:00Z",
        "Docs",
        &[("docs/a", "a\n"), ("src/b", "b\n")],
    );
    repo.git(&["sparse-checkout", "set", "--sparse-index", "src"]);
    repo.git(&["switch", "-q", "--detach"]);
    let gitlink = format!("160000,{},library", "1".repeat(40));
    repo.git(&["update-index", "--add", "--cacheinfo", &gitlink]);
    let commit = repo.agent_commit("s", "2026-03-02T09", 1);
    assert_links(&repo, &[("s", &commit)]);
}

#[test]
fn renamed_binary_and_huge_files_are_sized_as_files_with_no_lines() {
    let repo = project();
    repo.commit("2026-01-06T09:00:00Z", "Old", &[("old", &code("old"))]);
    repo.git(&["mv", "old", "new"]);
    repo.write("image", b"\0\x01\n\x02\n");
    repo.write("dump", "0123456789\n".repeat(800_000));
    repo.git(&["add", "."]);
    repo.agent_commit("s", "2026-03-02T09", 1);
    let commit = &impact(&repo)[0]["commits"][0];
    assert_eq!(
        [&commit["files"], &commit["added"], &commit["deleted"]],
        [4, 12, 0]
    );
}

#[test]
fn a_format_that_cannot_be_read_is_named() {
    let sandbox = Sandbox::new();
    let init = ["init", "-q", "--object-format=sha256", "app"];
    sandbox.program("git").args(init).run().success();
    sandbox.open("app").decide(&["run"]).fails(1, "git.sha256");
}

#[test]
fn an_unknown_range_is_named() {
    let repo = project();
    repo.agent_commit("s", "2026-03-02T09", 1);
    repo.decide(&["run"]).success();
    repo.decide(&["report", "main..nowhere"])
        .fails(1, "git.unknown_revision");
}
