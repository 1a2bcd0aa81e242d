//! What the hooks do, and all that must not stop a commit or a push.

use super::*;
use crate::support::AUTOSQUASH;

fn sharing_clone(remote: &Repo) -> Repo {
    let repo = clone_of(remote);
    repo.decide(&["init", "--yes", "--no-workflow"]).success();
    // A busy test machine must not look like a slow remote.
    repo.git(&["config", "decide.ledger.pushWait", "60"]);
    repo
}

#[track_caller]
fn commits_and_pushes_in_silence(repo: &Repo) {
    for command in [
        &["commit", "-q", "--allow-empty", "-m", "One"][..],
        &["commit", "-q", "--allow-empty", "--amend", "-m", "Two"],
        &["push", "-q"],
    ] {
        let output = repo.git_command(command).run().success();
        assert_eq!(output.stdout + &output.stderr, "");
    }
}

#[test]
fn a_commit_is_recorded_here_and_leaves_only_with_a_push() {
    let remote = remote();
    let repo = sharing_clone(&remote);
    repo.agent_commit("first", "2026-03-02T09", 3);
    eventually(|| sessions(&repo) == ["first"]);
    assert_eq!(tip(&remote, LEDGER), "");

    let commit = repo.agent_commit("second", "2026-03-03T09", 3);
    repo.git(&["push", "-q"]);
    assert!(
        rows(&remote, "link")
            .iter()
            .any(|link| link["commit"]["sha"] == commit)
    );
}

#[test]
fn commits_made_while_a_run_is_busy_come_to_one_more_run() {
    let remote = remote();
    let repo = sharing_clone(&remote);
    let busy = fs::File::create(repo.path.join(".git/decide/background.mutex")).unwrap();
    busy.lock().unwrap();
    for day in 1..=5 {
        repo.agent_commit(&format!("s{day}"), &format!("2026-03-0{day}T09"), 2);
    }
    busy.unlock().unwrap();
    eventually(|| sessions(&repo).len() == 5);
    assert_eq!(repo.git(&["rev-list", "--count", LEDGER]), "1");
}

#[test]
fn a_background_run_that_was_killed_is_not_waited_for() {
    let repo = Sandbox::new().repo("app");
    repo.decide(&["init", "--local"]).success();
    // What it left behind names a process id that is in use again.
    let left = format!("/proc/{}/fd/0\n", std::process::id());
    repo.write(".git/decide/waiter", left);
    repo.write(".git/decide/waiting.mutex", "");
    repo.agent_commit("one", "2026-03-02T09", 3);
    eventually(|| sessions(&repo) == ["one"]);
}

#[test]
fn a_rebase_in_a_linked_worktree_records_only_its_final_commits() {
    let remote = remote();
    let main = sharing_clone(&remote);
    main.git(&["worktree", "add", "-q", "../feature"]);
    let repo = main.sandbox.open("feature");
    let first = repo.commit("2026-03-02T09:00:00Z", "Add", &[("a", "1")]);
    let second = repo.commit("2026-03-03T09:00:00Z", "fixup! Add", &[("a", "2")]);
    main.commit("2026-03-04T09:00:00Z", "Meanwhile", &[("b", "1")]);
    repo.git(AUTOSQUASH);
    let new = repo.git(&["rev-parse", "HEAD"]);
    repo.git(&["push", "-q", "origin", "HEAD"]);

    let rewrites = rows(&remote, "rewrite");
    assert!(
        rewrites
            .iter()
            .all(|row| row["new"] == new && row["new_day"] == "2026-03-02")
    );
    let mut olds = [first, second];
    olds.sort();
    assert_eq!(
        Vec::from_iter(rewrites.iter().map(|row| row["old"].as_str().unwrap())),
        olds
    );
}

#[test]
fn a_push_to_another_remote_carries_no_ledger() {
    let (chosen, other) = (remote(), Sandbox::new().bare_repo("other.git"));
    let repo = sharing_clone(&chosen);
    repo.agent_commit("one", "2026-03-02T09", 3);
    repo.git(&["push", "-q", &other.url(), "main"]);
    assert_eq!(
        other.git(&["for-each-ref", "--format=%(refname)"]),
        "refs/heads/main"
    );
    assert_eq!(sessions(&chosen), ["one"]);
}

#[test]
fn pushing_the_ledger_by_hand_is_not_raced() {
    let remote = remote();
    let repo = sharing_clone(&remote);
    crate::ledger::record(&repo, "one", "2026-03-02T09");
    repo.agent_commit("two", "2026-03-03T09", 3);
    repo.git(&["push", "-q", "origin", "main", LEDGER]);
}

#[test]
fn a_missing_binary_stops_nothing() {
    let remote = remote();
    let repo = sharing_clone(&remote);
    for hook in ["post-commit", "post-rewrite", "pre-push"].map(|name| format!(".git/hooks/{name}"))
    {
        let gone = read(&repo, &hook).replace(env!("CARGO_BIN_EXE_git-decide"), "/gone");
        repo.write(&hook, gone.replace("=git-decide", "=git-gone"));
    }
    commits_and_pushes_in_silence(&repo);
}

#[test]
fn a_state_folder_that_takes_no_writes_stops_nothing() {
    let remote = remote();
    let repo = sharing_clone(&remote);
    fs::remove_dir_all(repo.path.join(".git/decide")).unwrap();
    repo.write(".git/decide", "not a folder");
    commits_and_pushes_in_silence(&repo);
    assert!(
        repo.decide(&["doctor"])
            .exits(1)
            .stdout
            .contains("io.write")
    );
}

#[test]
fn broken_settings_stop_nothing_and_are_kept_for_doctor() {
    let remote = remote();
    let repo = sharing_clone(&remote);
    repo.write(".decide.toml", "[ledger");
    commits_and_pushes_in_silence(&repo);
    eventually(|| {
        repo.decide(&["doctor"])
            .exits(1)
            .stdout
            .contains("background run of")
    });
}

#[test]
fn a_remote_that_is_down_stops_nothing_and_is_kept_for_doctor() {
    let remote = remote();
    let repo = sharing_clone(&remote);
    repo.git(&[
        "config",
        "decide.ledger.remote",
        &repo.sandbox.open("gone").url(),
    ]);
    repo.agent_commit("one", "2026-03-02T09", 3);
    commits_and_pushes_in_silence(&repo);
    let found = repo.decide(&["doctor"]).exits(1).stdout;
    assert!(
        found.contains("git.remote_failed") && found.contains("not yet synced"),
        "{found}"
    );

    repo.git(&["config", "decide.ledger.remote", "origin"]);
    repo.decide(&["sync"]).success();
    repo.decide(&["doctor"]).success();
}

#[test]
fn a_push_does_not_wait_for_a_stalled_sync_which_ends_later() {
    let remote = remote();
    let repo = sharing_clone(&remote);
    let gate = repo.sandbox.path("gate");
    repo.write("../gate", "");
    let stall = format!(
        "while [ -e '{}' ]; do sleep 0.1; done; git-upload-pack",
        gate.display()
    );
    repo.git(&["config", "remote.origin.uploadpack", &stall]);
    repo.git(&["config", "decide.ledger.pushWait", "1"]);
    repo.agent_commit("one", "2026-03-02T09", 3);
    repo.git(&["push", "-q"]);
    assert_eq!(tip(&remote, LEDGER), "");
    fs::remove_file(gate).unwrap();
    eventually(|| sessions(&remote) == ["one"]);
}
