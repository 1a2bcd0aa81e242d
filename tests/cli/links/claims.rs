//! Which sessions are this repository's.

use super::*;

fn ids(repo: &Repo) -> Vec<String> {
    session_cents(repo).into_keys().collect()
}

#[test]
fn subfolders_and_worktrees_are_ours_and_nested_repositories_are_not() {
    let repo = project();
    let sandbox = &repo.sandbox;
    repo.write("src/lib.rs", "");
    repo.git(&["worktree", "add", "-q", "../tree"]);
    sandbox.repo("shop/vendor/lib");
    sandbox.repo("shop-two");
    for (id, folder) in [
        ("sub", "shop/src"),
        ("tree", "tree"),
        ("nested", "shop/vendor/lib"),
        ("sibling", "shop-two"),
    ] {
        Transcript::new(id, &sandbox.path(folder), &at("09:00"))
            .prompt("Hi")
            .replies(1)
            .save(sandbox);
    }
    assert_eq!(ids(&sandbox.open("tree")), ["sub", "tree"]);
    assert_eq!(ids(&repo), ["sub", "tree"]);
}

#[cfg(unix)]
#[test]
fn a_session_behind_a_symbolic_link_is_ours() {
    let repo = project();
    std::os::unix::fs::symlink(&repo.path, repo.sandbox.path("alias")).unwrap();
    let commit = repo
        .sandbox
        .open("alias")
        .agent_commit("s", "2026-03-02T09", 1);
    assert_links(&repo, &[("s", &commit)]);
}

#[test]
fn a_session_in_a_parent_folder_is_shared_out_between_the_repositories_it_edited() {
    let repo = project();
    let (sandbox, blog) = (&repo.sandbox, repo.sandbox.repo("blog"));
    let parent = repo.path.parent().unwrap();
    Transcript::new("idle", parent, &at("09:00"))
        .prompt("Hi")
        .replies(1)
        .save(sandbox);
    Transcript::new("both", parent, &at("09:00"))
        .prompt("Do both")
        .replies(2)
        .write("shop/tax", &code("tax"))
        .replies(1)
        .write("blog/post", &code("post"))
        .save(sandbox);
    let tax = repo.commit(&at("09:10"), "Add tax", &[("tax", &code("tax"))]);
    assert_costs(&repo, "HEAD", &[(&tax, 30)]);
    assert_eq!(session_cents(&repo), [("both".to_owned(), 30)].into());
    assert_eq!(session_cents(&blog), [("both".to_owned(), 20)].into());
}

#[test]
fn a_session_that_changes_folder_counts_where_it_worked() {
    let repo = project();
    let blog = repo.sandbox.repo("blog");
    session(&blog, "visitor", "09:00")
        .replies(1)
        .folder(&repo.path)
        .replies(1)
        .save(&repo.sandbox);
    session(&blog, "mover", "10:00")
        .write("post", &code("post"))
        .folder(&repo.path)
        .replies(1)
        .write("tax", &code("tax"))
        .save(&repo.sandbox);
    assert_eq!(session_cents(&repo), [("mover".to_owned(), 20)].into());
}

#[test]
fn a_session_whose_folder_is_gone_is_claimed_only_on_evidence() {
    let repo = project();
    let sandbox = &repo.sandbox;
    let start = |id, folder| session(&sandbox.open(folder), id, "09:00");
    start("moved", "old/shop/src")
        .write("tax", &code("tax"))
        .save(sandbox);
    start("deleted", "shop/.trees/cart")
        .write("cart", &code("cart"))
        .save(sandbox);
    start("stranger", "old/blog")
        .write("src/tax", &code("post"))
        .save(sandbox);
    start("talker", "old/shop").replies(1).save(sandbox);
    let tax = repo.commit(&at("09:10"), "Add tax", &[("src/tax", &code("tax"))]);
    let cart = repo.commit(&at("09:11"), "Add cart", &[("cart", &code("cart"))]);
    assert_links(&repo, &[("moved", &tax), ("deleted", &cart)]);
    assert_eq!(ids(&repo), ["deleted", "moved"]);

    repo.git(&["config", "decide.path", "../old/shop/"]);
    assert_eq!(ids(&repo), ["deleted", "moved", "talker"]);
}

#[test]
fn a_commit_from_a_parent_folder_is_billed_to_the_repository_it_was_made_in() {
    let repo = project();
    let blog = repo.sandbox.repo("blog");
    Transcript::new("both", repo.path.parent().unwrap(), &at("09:00"))
        .prompt("Do both")
        .write("shop/tax", &code("tax"))
        .replies(1)
        .shell("cd shop; git commit -qam Tax", "")
        .write("blog/post", &code("post"))
        .shell("git -C blog commit -qam Post", "")
        .save(&repo.sandbox);
    assert_eq!(session_cents(&repo), [("both".to_owned(), 30)].into());
    assert_eq!(session_cents(&blog), [("both".to_owned(), 20)].into());
}
