//! Installing and uninstalling.

use std::collections::BTreeMap;
use std::path::Path;

use super::*;

const WORKFLOW: &str = ".github/workflows/git-decide.yml";

/// Each file's mode, link and bytes.
fn contents(folder: &Path) -> BTreeMap<String, String> {
    let describe = |entry: fs::DirEntry| {
        let (path, mode) = (entry.path(), entry.metadata().unwrap().permissions().mode());
        let description = format!(
            "{mode:o} {:?} {:?}",
            fs::read_link(&path).ok(),
            fs::read_to_string(&path).ok()
        );
        (entry.file_name().into_string().unwrap(), description)
    };
    fs::read_dir(folder)
        .unwrap()
        .flatten()
        .map(describe)
        .collect()
}

#[test]
fn without_a_choice_it_backfills_and_says_what_sharing_would_send() {
    let remote = remote();
    let repo = clone_of(&remote);
    repo.agent_commit("past", "2026-03-02T09", 3);
    let said = repo.decide(&["init"]).success().stderr;
    assert!(
        said.contains(&remote.url()) && said.contains("Never: prompts"),
        "{said}"
    );
    assert_eq!(sessions(&repo), ["past"]);
    repo.git(&["push", "-q"]);
    assert_eq!(
        (tip(&remote, LEDGER), read(&repo, WORKFLOW)),
        Default::default()
    );
}

#[test]
fn yes_shares_and_a_second_time_changes_nothing() {
    let remote = remote();
    let repo = clone_of(&remote);
    repo.agent_commit("past", "2026-03-02T09", 3);
    repo.decide(&["init", "--yes"]).success();
    assert_eq!(sessions(&remote), ["past"]);
    assert!(read(&repo, WORKFLOW).contains("pull_request"));

    repo.write(WORKFLOW, "edited");
    let all = || {
        (
            contents(&repo.path.join(".git/hooks")),
            read(&repo, ".git/config"),
            tip(&remote, LEDGER),
        )
    };
    let before = all();
    repo.decide(&["init", "--yes"]).success();
    assert_eq!((all(), read(&repo, WORKFLOW)), (before, "edited".into()));
}

#[test]
fn local_takes_back_an_earlier_yes() {
    let remote = remote();
    let repo = clone_of(&remote);
    repo.decide(&["init", "--yes", "--no-workflow"]).success();
    repo.agent_commit("private", "2026-03-02T09", 3);
    repo.decide(&["init", "--local"]).success();
    repo.git(&["push", "-q"]);
    repo.decide(&["sync"]).success();
    assert_eq!(
        (tip(&remote, LEDGER), read(&repo, WORKFLOW)),
        Default::default()
    );
}

#[test]
fn hooks_of_every_kind_keep_running_and_are_put_back() {
    let log = r#"{ echo "$(basename "$0") ${1-}"; cat; } >>.git/log"#;
    let in_place =
        |repo: &Repo, hook: &str| script(repo, hook, &format!("#!/bin/sh\nset -eu\n{log}"));
    let linked = |repo: &Repo, hook: &str| {
        script(repo, ".git/hooks/dispatch", &format!("#!/bin/sh\n{log}\n"));
        std::os::unix::fs::symlink("dispatch", repo.path.join(hook)).unwrap();
    };
    for make in [&in_place as &dyn Fn(&Repo, &str), &linked] {
        let remote = remote();
        let repo = clone_of(&remote);
        for hook in ["post-commit", "post-rewrite", "pre-push"] {
            make(&repo, &format!(".git/hooks/{hook}"));
        }
        let all = || {
            (
                contents(&repo.path.join(".git/hooks")),
                read(&repo, ".git/config"),
            )
        };
        let before = all();
        repo.decide(&["init", "--yes", "--no-workflow"]).success();
        repo.decide(&["init"]).success();

        let base = repo.git(&["rev-parse", "HEAD"]);
        let old = repo.commit("2026-03-02T09:00:00Z", "One", &[("a", "a")]);
        repo.git(&["commit", "-q", "--amend", "-m", "Two"]);
        let new = repo.git(&["rev-parse", "HEAD"]);
        repo.git(&["push", "-q"]);
        repo.git(&["push", "-q"]);
        let expected = format!(
            "post-commit \npost-commit \npost-rewrite amend\n{old} {new}\n\
             pre-push origin\nrefs/heads/main {new} refs/heads/main {base}\npre-push origin\n"
        );
        assert_eq!(read(&repo, ".git/log"), expected);

        repo.decide(&["uninstall"]).success();
        assert_eq!(all(), before);
    }
}

#[test]
fn a_hook_that_refuses_a_push_still_does_and_one_that_is_off_stays_off() {
    let remote = remote();
    let repo = clone_of(&remote);
    script(&repo, ".git/hooks/pre-push", "#!/usr/bin/env false\n");
    repo.write(".git/hooks/post-commit", "#!/bin/sh\necho ran >.git/log\n");
    repo.decide(&["init", "--local"]).success();
    repo.commit("2026-03-02T09:00:00Z", "One", &[("a", "a")]);
    repo.git_command(&["push", "-q"]).run().exits(1);
    assert_eq!(read(&repo, ".git/log"), "");
}

#[test]
fn a_repositorys_hooks_path_is_honoured_with_no_path_of_this_machine() {
    let repo = Sandbox::new().repo("app");
    repo.git(&["config", "core.hooksPath", "tools/hooks"]);
    repo.decide(&["init", "--local"]).success();
    let hook = read(&repo, "tools/hooks/post-commit");
    assert!(hook.contains("hook post-commit") && !hook.contains(env!("CARGO_BIN_EXE_git-decide")));
    repo.agent_commit("one", "2026-03-02T09", 3);
    eventually(|| sessions(&repo) == ["one"]);
    repo.decide(&["uninstall"]).success();
    assert!(contents(&repo.path.join("tools/hooks")).is_empty());
}

#[test]
fn a_global_hooks_path_is_never_written_to() {
    let repo = Sandbox::new().repo("app");
    repo.git(&["config", "--global", "core.hooksPath", "~/hooks"]);
    let said = repo.decide(&["init", "--local"]).success().stderr;
    assert!(said.contains("warning[hooks.global_path]"), "{said}");
    assert!(!repo.sandbox.home().join("hooks").exists());
}
