//! The ledger keeps what transcripts lose.

use super::*;

#[test]
fn an_abandoned_session_gains_nothing_when_its_rival_expires() {
    let repo = project();
    let common = "use crate::prelude::*;\n";
    session(&repo, "abandoned", "09:00")
        .write("tax", &(code("draft") + common))
        .save(&repo.sandbox);
    let kept = code("tax") + common;
    let rival = session(&repo, "kept", "09:10")
        .write("tax", &kept)
        .save(&repo.sandbox);
    let commit = repo.commit(&at("09:12"), "Add tax", &[("tax", &kept)]);
    assert_links(&repo, &[("kept", &commit)]);
    std::fs::remove_file(rival).unwrap();
    assert_links(&repo, &[("kept", &commit)]);
}

#[test]
fn requests_that_a_transcript_loses_stay_counted_beside_new_ones() {
    let repo = project();
    let mut kept = session(&repo, "s", "09:00");
    kept.replies(1)
        .clone()
        .write("tax", &code("tax"))
        .replies(5)
        .save(&repo.sandbox);
    let tax = repo.commit(&at("09:10"), "Add tax", &[("tax", &code("tax"))]);
    assert_costs(&repo, "main", &[(&tax, 70)]);

    kept.at(&at("09:20"))
        .prompt("Again")
        .write("cart", &code("cart"));
    kept.save(&repo.sandbox);
    let cart = repo.commit(&at("09:25"), "Add cart", &[("cart", &code("cart"))]);
    assert_costs(&repo, "main", &[(&tax, 70), (&cart, 10)]);

    kept.at(&at("09:30")).replies(20).save(&repo.sandbox);
    assert_eq!(session_cents(&repo)["s"], 280);
    let tip = || repo.git(&["rev-parse", LEDGER]);
    let before = tip();
    assert_costs(&repo, "main", &[(&tax, 70), (&cart, 10)]);
    assert_eq!(tip(), before);
}

#[test]
fn a_commit_stays_divided_as_it_was_when_one_of_its_sessions_expires() {
    let repo = project();
    let whole = code("common") + &code("tax");
    session(&repo, "first", "09:00")
        .write("tax", &whole)
        .save(&repo.sandbox);
    let second = session(&repo, "second", "09:10")
        .write("tax", &code("common"))
        .save(&repo.sandbox);
    let tax = repo.commit(&at("09:12"), "Add tax", &[("tax", &whole)]);
    assert_costs(&repo, "main", &[(&tax, 20)]);
    let before = repo.git(&["rev-parse", LEDGER]);
    std::fs::remove_file(second).unwrap();
    assert_costs(&repo, "main", &[(&tax, 20)]);
    assert_eq!(repo.git(&["rev-parse", LEDGER]), before);
}

#[test]
fn a_link_outlasts_the_worktree_that_it_was_made_in_and_a_rebase_after_that() {
    let repo = project();
    let tree = repo.sandbox.open("feature");
    repo.git(&["worktree", "add", "-qb", "feature", "../feature"]);
    let mut work = session(&repo, "s", "09:00");
    work.write("../feature/tax", &code("tax"))
        .save(&repo.sandbox);
    let tax = tree.commit(&at("09:05"), "Add tax", &[("tax", &code("tax"))]);
    assert_costs(&repo, "feature", &[(&tax, 10)]);

    repo.git(&["worktree", "remove", "../feature"]);
    assert_costs(&repo, "feature", &[(&tax, 10)]);
    work.at(&at("10:00")).replies(3).save(&repo.sandbox);
    repo.commit(&at("11:00"), "Other", &[("other", "Other\n")]);
    repo.git_at(&at("12:00"), &["rebase", "-q", "main", "feature"]);
    assert_costs(&repo, "feature", &[(&repo.git(&["rev-parse", "HEAD"]), 10)]);
}

#[test]
fn nothing_is_lost_when_another_repository_takes_over_a_renamed_folder() {
    let repo = project();
    let mut work = session(&repo, "s", "09:00");
    work.write("tax", &code("tax")).save(&repo.sandbox);
    let tax = repo.commit(&at("09:05"), "Add tax", &[("tax", &code("tax"))]);
    assert_costs(&repo, "main", &[(&tax, 10)]);

    let renamed = repo.sandbox.open("store");
    std::fs::rename(&repo.path, &renamed.path).unwrap();
    repo.sandbox.repo("shop");
    work.at(&at("10:00")).folder(&renamed.path).prompt("More");
    work.replies(1)
        .write("cart", &code("cart"))
        .save(&repo.sandbox);
    let cart = renamed.commit(&at("10:05"), "Add cart", &[("cart", &code("cart"))]);
    assert_costs(&renamed, "main", &[(&tax, 10), (&cart, 20)]);
}

#[test]
fn a_transcript_that_lost_its_beginning_still_adds_to_its_session() {
    let repo = project();
    let mut work = Transcript::new("s", &repo.path, "2026-02-27T09:00:00Z");
    let file = work.prompt("Plan").replies(2).save(&repo.sandbox);
    assert_eq!(session_cents(&repo)["s"], 20);

    work.at(&at("09:00"))
        .prompt("Go")
        .write("tax", &code("tax"))
        .save(&repo.sandbox);
    let whole = std::fs::read_to_string(&file).unwrap();
    std::fs::write(file, String::from_iter(whole.split_inclusive('\n').skip(3))).unwrap();
    let tax = repo.commit(&at("09:05"), "Add tax", &[("tax", &code("tax"))]);
    assert_costs(&repo, "main", &[(&tax, 30)]);
    assert_eq!(
        crate::support::rows(&repo, "link")[0]["session_day"],
        "2026-02-27"
    );
}
