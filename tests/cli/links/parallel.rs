//! Sessions that work side by side, each in a worktree of its own.

use super::*;

fn worktree(repo: &Repo, name: &str) -> Repo {
    repo.git(&["worktree", "add", "-q", &format!("../{name}")]);
    repo.sandbox.open(name)
}

#[test]
fn of_two_sessions_with_the_same_fix_the_one_in_the_committing_worktree_made_it() {
    let repo = project();
    let (chosen, other) = (worktree(&repo, "chosen"), worktree(&repo, "other"));
    for (tree, id, time) in [(&chosen, "chosen", "09:00"), (&other, "other", "09:05")] {
        session(tree, id, time)
            .write("tax", &code("tax"))
            .save(&repo.sandbox);
    }
    let commit = chosen.commit(&at("09:20"), "Add tax", &[("tax", &code("tax"))]);
    assert_links(&repo, &[("chosen", &commit)]);
}

#[test]
fn a_common_line_links_nothing_across_worktrees_but_work_that_was_carried_over_does() {
    let repo = project();
    let tree = worktree(&repo, "tree");
    session(&tree, "s", "09:00")
        .write("README", "import logging\n")
        .write("tax", &code("tax"))
        .save(&repo.sandbox);
    let own = "import logging\nprint(logging.root)\n";
    repo.commit(&at("09:10"), "Log", &[("README", own)]);
    let carried = repo.commit(&at("09:20"), "Add tax", &[("tax", &code("tax"))]);
    assert_links(&repo, &[("s", &carried)]);
}

#[test]
fn a_recorded_session_stays_ours_when_its_worktree_is_removed() {
    let repo = project();
    let mut transcript = session(&worktree(&repo, "tree"), "s", "09:00");
    transcript.replies(2).save(&repo.sandbox);
    assert_eq!(session_cents(&repo)["s"], 20);
    transcript.replies(2).save(&repo.sandbox);
    repo.git(&["worktree", "remove", "../tree"]);
    assert_eq!(session_cents(&repo)["s"], 40);
}

#[test]
fn one_commit_may_gather_files_from_several_worktrees() {
    let repo = project();
    for name in ["tax", "cart"] {
        let tree = worktree(&repo, name);
        session(&tree, name, "09:00")
            .write(name, &code(name))
            .save(&repo.sandbox);
    }
    let both = repo.commit(
        &at("09:20"),
        "Both",
        &[("tax", &code("tax")), ("cart", &code("cart"))],
    );
    assert_links(&repo, &[("tax", &both), ("cart", &both)]);
}
