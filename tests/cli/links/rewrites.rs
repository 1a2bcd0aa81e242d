//! Links outlive their commits and their transcripts, with no hook installed.

use super::*;
use crate::support::AUTOSQUASH;

/// A branch with two commits of one session, costing 20 and 30 cents, already in the ledger.
fn branch() -> (Repo, [String; 2]) {
    let repo = project();
    repo.git(&["switch", "-qc", "topic"]);
    session(&repo, "s", "09:00")
        .replies(1)
        .write("tax", &code("tax"))
        .at(&at("09:20"))
        .replies(2)
        .write("cart", &code("cart"))
        .save(&repo.sandbox);
    let tax = repo.commit(&at("09:10"), "Add tax", &[("tax", &code("tax"))]);
    let cart = repo.commit(&at("09:30"), "fixup! Add tax", &[("cart", &code("cart"))]);
    assert_costs(&repo, "topic", &[(&tax, 20), (&cart, 30)]);
    (repo, [tax, cart])
}

fn id(repo: &Repo, revision: &str) -> String {
    repo.git(&["rev-parse", revision])
}

fn forget_unreachable(repo: &Repo) {
    repo.git(&["reflog", "expire", "--expire=now", "--all"]);
    repo.git(&["gc", "-q", "--prune=now"]);
}

fn forget_transcripts(repo: &Repo) {
    std::fs::remove_dir_all(repo.sandbox.home().join(".claude")).unwrap();
}

fn squash_merge(repo: &Repo) -> String {
    repo.git(&["switch", "-q", "main"]);
    repo.commit(&at("11:00"), "Meanwhile", &[("README", "The shop\n")]);
    repo.git(&["merge", "-q", "--squash", "topic"]);
    repo.commit("2026-03-04T12:00:00Z", "Tax and cart (#1)", &[])
}

#[test]
fn an_amend_adds_the_work_that_it_folds_in() {
    let (repo, [tax, _]) = branch();
    session(&repo, "later", "10:00")
        .write("total", &code("total"))
        .save(&repo.sandbox);
    repo.write("total", code("total"));
    repo.git(&["add", "total"]);
    repo.git_at(&at("10:05"), &["commit", "-q", "--amend", "-m", "Reworded"]);
    assert_costs(&repo, "topic", &[(&tax, 20), (&id(&repo, "HEAD"), 40)]);
}

#[test]
fn a_rebase_keeps_each_cost_after_the_transcript_and_the_old_commits_are_gone() {
    let (repo, _) = branch();
    forget_transcripts(&repo);
    repo.git(&["switch", "-q", "main"]);
    repo.commit(&at("11:00"), "Meanwhile", &[("README", "The shop\n")]);
    repo.git_at(&at("12:00"), &["rebase", "-q", "main", "topic"]);
    forget_unreachable(&repo);
    assert_costs(
        &repo,
        "topic",
        &[(&id(&repo, "topic~"), 20), (&id(&repo, "topic"), 30)],
    );
}

#[test]
fn a_fixup_carries_its_cost_into_its_target() {
    let (repo, _) = branch();
    repo.git_at(&at("12:00"), AUTOSQUASH);
    forget_unreachable(&repo);
    assert_costs(&repo, "topic", &[(&id(&repo, "topic"), 50)]);
}

#[test]
fn a_cherry_pick_shows_the_cost_and_counts_once() {
    let (repo, [tax, _]) = branch();
    repo.git(&["switch", "-q", "main"]);
    repo.git_at(&at("12:00"), &["cherry-pick", &tax]);
    assert_costs(&repo, "main", &[(&id(&repo, "main"), 20)]);
    assert_eq!(
        impact(&repo)
            .iter()
            .map(|row| row["added"].as_u64().unwrap())
            .sum::<u64>(),
        24
    );
    assert_eq!(session_cents(&repo)["s"], 50);
}

#[test]
fn a_squash_merge_costs_what_its_branch_did() {
    for delete_branch in [false, true] {
        let (repo, _) = branch();
        let squash = squash_merge(&repo);
        if delete_branch {
            repo.git(&["branch", "-qD", "topic"]);
            forget_unreachable(&repo);
        }
        assert_costs(&repo, "main", &[(&squash, 50)]);
    }
}

#[test]
fn a_squash_merge_is_seen_to_ship_with_no_transcript() {
    let (repo, _) = branch();
    forget_transcripts(&repo);
    let squash = squash_merge(&repo);
    repo.git(&["branch", "-qD", "topic"]);
    let rows = impact(&repo);
    assert_eq!(rows[0]["commits"][0]["sha"], squash);
    assert!(
        rows.iter()
            .all(|row| row["commits"][0]["on_default_branch"] == true)
    );
}

#[test]
fn two_commits_in_one_second_stay_two() {
    let repo = project();
    session(&repo, "tax", "09:00")
        .write("tax", &code("tax"))
        .save(&repo.sandbox);
    session(&repo, "cart", "09:00")
        .replies(1)
        .write("cart", &code("cart"))
        .save(&repo.sandbox);
    let tax = repo.commit(&at("09:10"), "Work", &[("tax", &code("tax"))]);
    let cart = repo.commit(&at("09:10"), "Work", &[("cart", &code("cart"))]);
    assert_costs(&repo, "main", &[(&tax, 10), (&cart, 20)]);
}

#[test]
fn a_resumed_session_inherits_nothing_when_its_original_and_the_cache_are_gone() {
    let repo = project();
    let mut original = session(&repo, "original", "09:00");
    let file = original
        .replies(2)
        .write("tax", &code("tax"))
        .save(&repo.sandbox);
    let tax = repo.commit(&at("09:10"), "Add tax", &[("tax", &code("tax"))]);
    assert_costs(&repo, "HEAD", &[(&tax, 30)]);

    let mut resumed = original.resumed_as("resumed");
    resumed
        .at(&at("15:00"))
        .prompt("More")
        .write("cart", &code("cart"))
        .save(&repo.sandbox);
    let cart = repo.commit(&at("15:10"), "Add cart", &[("cart", &code("cart"))]);
    std::fs::remove_file(file).unwrap();
    for cache in [".cache", "Library/Caches"] {
        let _ = std::fs::remove_dir_all(repo.sandbox.home().join(cache));
    }
    assert_costs(&repo, "HEAD", &[(&tax, 30), (&cart, 10)]);
    assert_links(&repo, &[("original", &tax), ("resumed", &cart)]);
}

#[test]
fn a_squash_merge_under_another_address_is_followed() {
    let (repo, [tax, cart]) = branch();
    repo.commit(&at("10:00"), "By hand", &[("tax", &code("levy"))]);
    repo.git(&["config", "user.email", "1+dev@users.noreply.example"]);
    let squash = squash_merge(&repo);
    repo.git(&["config", "--unset", "user.email"]);
    assert_costs(&repo, "main~..main", &[(&squash, 50)]);
    assert_links(&repo, &[("s", &tax), ("s", &cart)]);
}

#[test]
fn commits_made_again_in_reverse_order_keep_their_costs_and_settle_in_one_run() {
    let repo = project();
    let mut transcript = session(&repo, "s", "09:00");
    for (name, replies, time) in [("tax", 0, "09:10"), ("cart", 1, "09:20")] {
        let commit = repo.commit(&at(time), name, &[(name, &code(name))]);
        transcript
            .replies(replies)
            .write(name, &code(name))
            .at(&at(time))
            .shell("git commit", &format!("[main {commit}] {name}"));
    }
    transcript.save(&repo.sandbox);
    repo.decide(&["run"]).success();

    repo.git(&["reset", "-q", "--hard", "HEAD~2"]);
    let cart = repo.commit(&at("10:00"), "Cart first", &[("cart", &code("cart"))]);
    let tax = repo.commit(&at("10:01"), "Tax second", &[("tax", &code("tax"))]);
    assert_costs(&repo, "HEAD", &[(&tax, 20), (&cart, 30)]);
    let ledger = id(&repo, LEDGER);
    repo.decide(&["run"]).success();
    assert_eq!(id(&repo, LEDGER), ledger);
}

#[test]
fn a_commit_known_only_by_its_command_survives_a_new_message() {
    let repo = project();
    let commit = repo.commit(&at("09:01"), "Regenerate", &[("table", &code("table"))]);
    let output = format!("[main {}] Regenerate", &commit[..7]);
    session(&repo, "s", "09:00")
        .shell("make && git commit -aF msg", &output)
        .save(&repo.sandbox);
    assert_costs(&repo, "main", &[(&commit, 10)]);
    repo.git_at(
        &at("12:00"),
        &["commit", "-q", "--amend", "-m", "Update the tables"],
    );
    for _ in 0..2 {
        assert_costs(&repo, "main", &[(&id(&repo, "main"), 10)]);
    }
}

#[test]
fn the_same_work_done_again_on_another_branch_is_no_squash() {
    let (repo, _) = branch();
    repo.git(&["switch", "-qc", "again", "main"]);
    session(&repo, "again", "14:00")
        .write("tax", &code("tax"))
        .save(&repo.sandbox);
    let again = repo.commit(&at("14:10"), "Add tax again", &[("tax", &code("tax"))]);
    assert_costs(&repo, "again", &[(&again, 10)]);
}
