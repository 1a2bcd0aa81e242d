//! Lost objects, a full disk and a gc at the wrong moment. Each hint is tested by following it.

use std::fs;
use std::path::PathBuf;

use super::*;

fn loose_file(repo: &Repo, revision: &str) -> PathBuf {
    let id = repo.git(&["rev-parse", revision]);
    let (folder, name) = id.split_at(2);
    repo.path.join(".git/objects").join(folder).join(name)
}

/// Runs each `git decide` command in the hint of the report's error.
#[track_caller]
fn follow_the_hint(repo: &Repo) {
    let said = repo.decide(&["report"]).fails(1, "ledger.damaged").stderr;
    for command in said
        .split('`')
        .filter_map(|it| it.strip_prefix("git decide"))
    {
        repo.decide(&Vec::from_iter(command.split_whitespace()))
            .success();
    }
    repo.git(&["fsck", "--no-dangling"]);
    repo.git(&["gc", "-q"]);
}

fn delete(file: PathBuf) {
    fs::remove_file(file).unwrap();
}

fn overwrite(file: PathBuf, content: &str) {
    delete(file.clone());
    fs::write(file, content).unwrap();
}

#[test]
fn a_damaged_ledger_gets_the_teams_rows_back_and_keeps_its_own() {
    let harms: [fn(PathBuf); 3] = [delete, |it| overwrite(it, ""), |it| overwrite(it, "noise")];
    for (harm, part) in harms.into_iter().zip(["file", "folder", "file"]) {
        let remote = remote();
        let ann = teammate(&remote, "ann");
        record(&ann, "theirs", "2026-03-02T09");
        ann.decide(&["sync"]).success();
        let bob = teammate(&remote, "bob");
        bob.decide(&["sync"]).success();
        record(&bob, "unshared", "2026-03-03T09");
        fs::remove_dir_all(bob.sandbox.home().join(".claude")).unwrap();

        let path = match part {
            "file" => ann.git(&["ls-tree", "-r", "--name-only", LEDGER]),
            _ => "v1/2026/03/02".to_owned(),
        };
        harm(loose_file(
            &bob,
            &format!("{LEDGER}:{}", path.lines().next().unwrap()),
        ));
        follow_the_hint(&bob);
        assert_eq!(report(&bob, &["--strict"])["total_usd"], 0.6, "{part}");
        assert_eq!(sessions(&remote), ["theirs", "unshared"]);
    }
}

#[test]
fn a_ledger_with_no_remote_keeps_all_but_its_last_write() {
    for part in ["", "^{tree}", ":v1/2026", "the ref"] {
        let repo = Sandbox::new().repo("app");
        record(&repo, "expired", "2026-03-02T09");
        fs::remove_dir_all(repo.sandbox.home().join(".claude")).unwrap();
        record(&repo, "fresh", "2026-03-03T09");
        match part {
            "the ref" => repo.write(&format!(".git/{LEDGER}"), ""),
            _ => overwrite(loose_file(&repo, &format!("{LEDGER}{part}")), ""),
        }
        follow_the_hint(&repo);
        assert_eq!(sessions(&repo), ["expired", "fresh"], "{part}");
    }
}

#[test]
fn a_repair_never_rebuilds_somebodys_branch() {
    let repo = Sandbox::new().repo("app");
    let commit = record(&repo, "one", "2026-03-02T09");
    repo.git(&["branch", "work"]);
    repo.write(".decide.toml", "ledger.ref = 'refs/heads/work'");
    repo.decide(&["sync", "--repair"])
        .fails(1, "ledger.not_a_ledger");
    delete(loose_file(&repo, "work^{tree}"));
    repo.decide(&["sync", "--repair"])
        .fails(1, "ledger.damaged");
    assert_eq!(tip(&repo, "refs/heads/work"), commit);
}

#[test]
fn one_persons_repair_frees_the_whole_team() {
    let remote = remote();
    let ann = teammate(&remote, "ann");
    for (session, hour) in [("one", "2026-03-02T09"), ("two", "2026-03-03T09")] {
        record(&ann, session, hour);
        ann.decide(&["sync"]).success();
    }
    let bob = teammate(&remote, "bob");
    bob.decide(&["sync"]).success();
    remote.git(&["update-ref", "-d", LEDGER]);
    ann.decide(&["sync", "--repair"]).success();
    record(&bob, "three", "2026-03-04T09");
    bob.decide(&["sync"]).success();
    assert_eq!(sessions(&remote), ["one", "three", "two"]);
}

#[test]
fn rows_written_during_a_gc_outlive_its_pruning() {
    let repo = Sandbox::new().repo("app");
    repo.agent_commit("one", "2026-03-02T09", 3);
    repo.git(&["gc", "-q"]);
    repo.write(".git/gc.pid", "1 elsewhere");
    repo.decide(&["run"]).success();
    // That gc had found every loose object to be unreachable before the ref moved.
    for folder in fs::read_dir(repo.path.join(".git/objects"))
        .unwrap()
        .flatten()
    {
        if folder.file_name().len() == 2 {
            fs::remove_dir_all(folder.path()).unwrap();
        }
    }
    repo.git(&["fsck"]);
    assert_eq!(report(&repo, &[])["total_usd"], 0.3);
    let mut packs = fs::read_dir(repo.path.join(".git/objects/pack"))
        .unwrap()
        .flatten();
    assert!(packs.all(|file| file.path().extension() != Some("keep".as_ref())));
}

#[cfg(unix)]
#[test]
fn a_disk_that_takes_no_more_is_named_as_the_cause() {
    let remote = remote();
    let repo = teammate(&remote, "ann");
    record(&repo, "one", "2026-03-02T09");
    repo.agent_commit("two", "2026-03-03T09", 3);
    for command in ["run", "sync", "init --local"] {
        let script = format!("trap '' XFSZ; ulimit -f 0; exec git-decide {command}");
        let mut shell = repo.sandbox.program("sh");
        let output = shell.args(["-c", &script]).current_dir(&repo.path).run();
        let said = output.fails(1, "io.write").stderr;
        assert!(said.contains("the disk is full"), "{command}: {said}");
    }
    repo.decide(&["run"]).success();
    repo.decide(&["sync"]).success();
    assert_eq!(report(&repo, &["--strict"])["total_usd"], 0.6);
}
