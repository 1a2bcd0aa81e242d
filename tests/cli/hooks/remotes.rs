//! The ledger goes where its owner chose to send it, whatever happens to the clone's remotes.

use super::*;
use crate::ledger::record;

/// A clone that has shared one session with `team`, and has recorded a second.
fn sharing_with(team: &Repo) -> Repo {
    let repo = clone_of(team);
    repo.agent_commit("one", "2026-03-02T09", 3);
    repo.decide(&["init", "--yes", "--no-workflow"]).success();
    record(&repo, "two", "2026-03-03T09");
    repo
}

#[test]
fn a_renamed_remote_is_followed_and_its_old_name_gets_nothing() {
    let (team, fork) = (remote(), remote());
    let repo = sharing_with(&team);
    repo.git(&["remote", "rename", "origin", "upstream"]);
    repo.git(&["remote", "add", "origin", &fork.url()]);
    repo.decide(&["sync"]).success();
    assert_eq!(sessions(&team), ["one", "two"]);
    assert_eq!(tip(&fork, LEDGER), "");

    repo.git(&["config", "decide.ledger.remote", "upstream"]);
    repo.git(&["config", "decide.ledger.pushRemote", "origin"]);
    record(&repo, "three", "2026-03-04T09");
    repo.decide(&["sync"]).success();
    assert_eq!(sessions(&fork), ["three"]);
}

#[test]
fn a_remote_that_leads_elsewhere_gets_nothing_until_it_is_chosen() {
    for change in [&["set-url"][..], &["set-url", "--push"]] {
        let (team, other) = (remote(), remote());
        let repo = sharing_with(&team);
        repo.git(&[&["remote"], change, &["origin", &other.url()]].concat());
        repo.decide(&["sync"]).fails(1, "sync.remote_changed");
        let found = repo.decide(&["doctor"]).exits(1).stdout;
        assert!(found.contains("sync.remote_changed"), "{found}");
        repo.decide(&["init"]).success();
        assert_eq!(tip(&other, LEDGER), "");

        repo.decide(&["init", "--yes", "--no-workflow"]).success();
        repo.decide(&["sync"]).success();
        assert!(sessions(&other).contains(&"two".to_owned()));
    }
}

#[test]
fn a_remote_with_a_mirror_sends_the_ledger_to_both() {
    let (team, mirror) = (remote(), remote());
    let repo = clone_of(&team);
    for url in [team.url(), mirror.url()] {
        repo.git(&["remote", "set-url", "--add", "--push", "origin", &url]);
    }
    repo.agent_commit("one", "2026-03-02T09", 3);
    let said = repo.decide(&["init", "--yes"]).success().stderr;
    for remote in [team, mirror] {
        assert!(said.contains(&remote.url()), "{said}");
        assert_eq!(sessions(&remote), ["one"]);
    }
}
