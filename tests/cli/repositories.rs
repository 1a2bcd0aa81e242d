//! Repositories that git opens and libgit2, left to itself, does not.

use crate::ledger::{record, remote, sessions};
use crate::support::{Repo, Run, Sandbox, report, write};

/// Goes through most of what reads or moves a ref, and returns what the user sees.
fn a_week_of_work(repo: &Repo) -> Vec<String> {
    repo.git(&["config", "decide.ledger.share", "true"]);
    record(repo, "tagged", "2026-03-02T09");
    repo.git(&["tag", "-am", "One", "v1"]);
    repo.git(&["worktree", "add", "-q", "--detach", "../aside"]);
    record(&repo.sandbox.open("aside"), "detached", "2026-03-03T09");
    repo.git(&["switch", "-qc", "topic"]);
    record(repo, "topical", "2026-03-04T09");
    repo.decide(&["sync"]).success();
    repo.decide(&["explain", "HEAD"]).success();
    repo.decide(&["doctor"]).success();
    repo.decide(&["report", "main..gone"])
        .fails(1, "git.unknown_revision");
    let show = |range: &[&str]| {
        let commits = report(repo, range)["commits"].take();
        let commits = commits.as_array().unwrap().iter();
        commits
            .map(|it| format!("{} {} {}; ", it["usd"], it["status"], it["branch"]))
            .collect()
    };
    [&[][..], &["main.."], &["v1...topic"], &["@~1"]]
        .map(show)
        .into()
}

#[test]
fn a_reftable_gives_what_files_give() {
    let week = |flags: &[&str]| {
        let remote = remote();
        let sandbox = Sandbox::new();
        let mut clone = sandbox.program("git");
        clone
            .args(["clone", "-q"])
            .args(flags)
            .args([&remote.url(), "app"]);
        // Git knows reftables from 2.45.
        (clone.run().status == Some(0)).then(|| {
            let seen = a_week_of_work(&sandbox.open("app"));
            assert_eq!(sessions(&remote), ["detached", "tagged", "topical"]);
            seen
        })
    };
    let expected = week(&[]).unwrap();
    assert_eq!(expected[1], r#"0.3 "unmerged" "topic"; "#);
    if let Some(seen) = week(&["--ref-format=reftable"]) {
        assert_eq!(seen, expected);
    }
}

#[test]
fn extensions_that_leave_the_objects_alone_are_accepted() {
    let repo = Sandbox::new().repo("app");
    repo.agent_commit("one", "2026-03-02T09", 3);
    let config = "[core]\nrepositoryformatversion = 1\n\
                  [extensions]\npartialClone = origin\nsubmodulePathConfig = true\n";
    repo.write(".git/config", config);
    repo.decide(&["run"]).success();
    assert_eq!(report(&repo, &[])["commits"][0]["usd"], 0.3);
    repo.write(".git/config", format!("{config}unheardOf = true\n"));
    repo.decide(&["run"]).fails(1, "git.extension");
}

#[test]
fn an_address_that_depends_on_the_remote_is_the_users() {
    let repo = Sandbox::new().repo("app");
    repo.git(&["remote", "add", "origin", "https://work.example/team/app"]);
    write(
        repo.sandbox.home().join("work"),
        "[user]\nemail = dev@work.example\n",
    );
    let key = "includeIf.hasconfig:remote.*.url:https://work.example/**.path";
    repo.git(&["config", "--global", key, "work"]);
    record(&repo, "one", "2026-03-02T09");
    assert_eq!(report(&repo, &[])["commits"][0]["usd"], 0.3);
    assert!(
        repo.decide(&["doctor"])
            .stdout
            .contains("you commit as dev@work.example")
    );
}

#[cfg(unix)]
#[test]
fn another_users_repository_opens_once_git_trusts_it() {
    let repo = Sandbox::new().repo("my app");
    repo.agent_commit("one", "2026-03-02T09", 3);
    // Only root can give a folder away.
    if std::os::unix::fs::chown(&repo.path, Some(54321), None).is_err() {
        return;
    }
    let said = repo.decide(&["run"]).fails(1, "git.owner").stderr;
    let hint = said.split('`').nth(1).unwrap();
    repo.sandbox
        .program("sh")
        .args(["-c", hint])
        .run()
        .success();
    repo.decide(&["run"]).success();

    let all_here = format!("{}*", repo.sandbox.path("").display());
    repo.git(&["config", "--global", "safe.directory", &all_here]);
    let git_accepts = repo.git_command(&["status"]).run().status == Some(0);
    repo.decide(&["run"]).exits(if git_accepts { 0 } else { 1 });
}
