//! Where the ledger is kept, and what it must never be written over.

use super::*;
use crate::support::write;

const BRANCH: &str = "refs/heads/agent-costs";

#[test]
fn files_are_filed_by_day_under_nobodys_name() {
    let repo = Sandbox::new().repo("app");
    record(&repo, "one", "2026-03-02T09");
    for file in repo.git(&["ls-tree", "-r", "--name-only", LEDGER]).lines() {
        let name = file.strip_prefix("v1/2026/03/02/").expect(file);
        assert_eq!(name.strip_suffix(".jsonl").map(str::len), Some(32));
    }
    let people = repo.git(&["log", "-1", "--format=%ae %ce", LEDGER]);
    assert_eq!(people, "git-decide@invalid git-decide@invalid");
}

#[test]
fn a_ledger_moved_to_a_branch_keeps_its_rows_and_is_shared_there() {
    let remote = remote();
    let (ann, bob) = (teammate(&remote, "ann"), teammate(&remote, "bob"));
    record(&ann, "before", "2026-03-02T09");
    for clone in [&ann, &bob] {
        clone.write(".decide.toml", format!("[ledger]\nref = \"{BRANCH}\"\n"));
    }
    record(&ann, "after", "2026-03-03T09");
    ann.decide(&["sync"]).success();
    bob.decide(&["sync"]).success();
    assert_eq!(report(&bob, &[])["total_usd"], 0.6);
    assert_eq!(tip(&remote, BRANCH), tip(&bob, BRANCH));
    assert_eq!(tip(&remote, LEDGER), "");
}

#[test]
fn a_repository_cannot_aim_the_ledger_at_anything_else() {
    let remote = remote();
    let repo = teammate(&remote, "ann");
    repo.git(&["push", "-q", "origin", "main:release"]);
    repo.agent_commit("one", "2026-03-02T09", 3);
    let before = repo.git(&["for-each-ref"]);
    for (reference, code) in [
        ("refs/heads/main", "ledger.not_a_ledger"),
        ("refs/heads/release", "ledger.not_a_ledger"),
        ("refs/tags/v1", "ledger.invalid_ref"),
        ("HEAD", "ledger.invalid_ref"),
        ("refs/decide/../heads/main", "ledger.invalid_ref"),
    ] {
        repo.write(".decide.toml", format!("[ledger]\nref = \"{reference}\"\n"));
        repo.decide(&["run"]).fails(1, code);
    }
    assert_eq!(repo.git(&["for-each-ref"]), before);
}

#[test]
fn a_branch_that_only_the_remote_has_is_not_written_over() {
    let remote = remote();
    let repo = teammate(&remote, "ann");
    remote.git(&["update-ref", BRANCH, "main"]);
    repo.git(&["config", "decide.ledger.ref", BRANCH]);
    record(&repo, "one", "2026-03-02T09");
    repo.decide(&["sync"]).fails(1, "ledger.not_a_ledger");
    assert_eq!(tip(&remote, BRANCH), tip(&remote, "refs/heads/main"));
}

#[test]
fn a_repository_cannot_turn_sharing_on_or_choose_the_remote() {
    let (remote, elsewhere) = (remote(), remote());
    let repo = Sandbox::new().clone_repo(&remote, "app");
    let url = elsewhere.url();
    repo.write(
        ".decide.toml",
        format!("[ledger]\nshare = true\nremote = \"{url}\"\n"),
    );
    record(&repo, "one", "2026-03-02T09");
    assert!(
        repo.decide(&["sync"])
            .success()
            .stderr
            .contains("Sharing is off")
    );
    assert_eq!(tip(&remote, LEDGER) + &tip(&elsewhere, LEDGER), "");
}

#[test]
fn a_lock_that_a_killed_run_left_is_cleared() {
    let repo = Sandbox::new().repo("app");
    let lock = repo.path.join(".git/refs/decide/ledger.lock");
    write(&lock, "");
    let file = std::fs::File::options().write(true).open(&lock).unwrap();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    record(&repo, "one", "2026-03-02T09");
    assert_eq!(sessions(&repo), ["one"]);
    assert!(!lock.exists());
}

#[test]
fn a_branch_from_before_the_move_records_at_the_new_place() {
    let remote = remote();
    let repo = teammate(&remote, "ann");
    let config = format!("ledger.ref = \"{BRANCH}\"\n");
    repo.commit("2026-03-01T09:00:00Z", "Move", &[(".decide.toml", &config)]);
    repo.git(&["push", "-q"]);
    repo.git(&["switch", "-q", "-c", "old", "HEAD~"]);
    record(&repo, "one", "2026-03-02T09");
    repo.decide(&["sync"]).success();
    assert!(!lines_at(&remote, BRANCH).is_empty());
    assert_eq!(tip(&remote, LEDGER), "");
}
