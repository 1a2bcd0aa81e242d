//! Other tools' hooks, other remotes, and other profiles of an agent.

use super::*;

/// Pushes with a `git-lfs` that keeps its input and then exits with `status`.
fn push_with_lfs(repo: &Repo, status: u8) -> Option<i32> {
    let body = format!("#!/bin/sh\n{{ echo \"$@\"; cat; }} >../uploaded\nexit {status}\n");
    script(repo, "../bin/git-lfs", &body);
    let mut push = repo.sandbox.program("sh");
    push.args(["-c", "PATH=$PWD/../bin:$PATH git push -q"]);
    push.current_dir(&repo.path).run().status
}

#[test]
fn lfs_that_comes_later_still_uploads_and_can_stop_a_push() {
    let remote = remote();
    let repo = clone_of(&remote);
    repo.decide(&["init", "--local"]).success();
    repo.commit("2026-03-02T09:00:00Z", "Plain", &[]);
    assert_eq!(push_with_lfs(&repo, 2), Some(0));
    assert_eq!(read(&repo, "../uploaded"), "");

    repo.write(".git/lfs/objects/ab/cd/abcd", "large");
    let commit = repo.commit("2026-03-02T10:00:00Z", "Large", &[]);
    assert_eq!(push_with_lfs(&repo, 2), Some(1));
    assert_eq!(push_with_lfs(&repo, 0), Some(0));
    let uploaded = read(&repo, "../uploaded");
    assert!(uploaded.starts_with("pre-push origin ") && uploaded.contains(&commit));
    assert!(!repo.decide(&["doctor"]).stdout.contains("LFS"));
}

#[test]
fn doctor_sees_an_older_hook_that_keeps_lfs_out_and_init_mends_it() {
    let remote = remote();
    let repo = clone_of(&remote);
    repo.decide(&["init", "--local"]).success();
    let older = read(&repo, ".git/hooks/pre-push").replace("git lfs pre-push", "true");
    repo.write(".git/hooks/pre-push", older);
    repo.write(".git/lfs/objects/ab/cd/abcd", "large");
    assert!(repo.decide(&["doctor"]).exits(1).stdout.contains("Git LFS"));
    repo.decide(&["init"]).success();
    repo.decide(&["doctor"]).success();
}

#[test]
fn lines_that_another_tool_appends_get_the_input() {
    let remote = remote();
    let repo = clone_of(&remote);
    repo.decide(&["init", "--local"]).success();
    for hook in [".git/hooks/post-rewrite", ".git/hooks/pre-push"] {
        repo.write(hook, read(&repo, hook) + "cat >>../input\n");
    }
    let old = repo.commit("2026-03-02T09:00:00Z", "One", &[("a", "1")]);
    repo.git(&["commit", "-q", "--amend", "-m", "Two"]);
    repo.git(&["push", "-q"]);
    let input = read(&repo, "../input");
    assert!(
        input.starts_with(&old) && input.contains("\nrefs/heads/main "),
        "{input}"
    );
}

#[test]
fn a_mirror_push_to_a_remote_that_was_not_chosen_is_announced_with_its_undoing() {
    for choice in ["--local", "--yes"] {
        let remote = remote();
        let repo = clone_of(&remote);
        repo.agent_commit("one", "2026-03-02T09", 3);
        repo.decide(&["init", choice, "--no-workflow"]).success();
        let public = repo.sandbox.bare_repo("a public copy.git");
        let mut push = repo.git_command(&["push", "-q", "--mirror"]);
        let said = push.arg(&public.path).run().success().stderr;
        assert!(said.contains("hooks.ledger_pushed"), "{said}");

        let (_, undo) = said.split_once("take it back: ").unwrap();
        let mut shell = repo.sandbox.program("sh");
        shell
            .args(["-c", undo])
            .current_dir(&repo.path)
            .run()
            .success();
        assert_eq!(tip(&public, "refs/decide"), "");
    }
}

#[test]
fn a_profile_that_was_named_once_is_read_by_later_hooks() {
    let repo = Sandbox::new().repo("app");
    let home = repo.sandbox.home();
    repo.agent_commit("first", "2026-03-02T09", 3);
    fs::rename(home.join(".claude"), home.join(".claude-work")).unwrap();
    assert!(
        repo.decide(&["doctor"])
            .stdout
            .contains(".claude-work looks like a profile")
    );

    let mut init = repo.command(&["init", "--local"]);
    init.env("CLAUDE_CONFIG_DIR", home.join(".claude-work"))
        .run()
        .success();
    Transcript::new("second", &repo.path, "2026-03-03T09:00:00Z")
        .prompt("Go on")
        .replies(2)
        .save(&repo.sandbox);
    fs::remove_dir_all(home.join(".claude-work")).unwrap();
    fs::rename(home.join(".claude"), home.join(".claude-work")).unwrap();
    repo.commit("2026-03-03T09:30:00Z", "From an editor", &[]);
    eventually(|| sessions(&repo) == ["first", "second"]);
    assert!(
        !repo
            .decide(&["doctor"])
            .stdout
            .contains("looks like a profile")
    );
}
