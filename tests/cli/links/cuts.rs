//! Where a session's work on one commit ends, once that commit has been rewritten.

use super::*;
use crate::support::AUTOSQUASH;

/// One request that runs `git commit`, and the commit that it makes.
fn commit_by(session: &mut Transcript, repo: &Repo, time: &str, subject: &str, file: &str) {
    let id = repo.commit(&at(time), subject, &[(file, &code(file))]);
    let printed = format!("[topic {}] {subject}", &id[..7]);
    let command = format!("git commit -am '{subject}'");
    session.at(&at(time)).shell(&command, &printed);
}

#[test]
fn a_squash_merge_takes_nothing_from_the_work_that_was_under_way() {
    for recorded_by_hand in [true, false] {
        let repo = project();
        repo.git(&["switch", "-qc", "topic"]);
        let mut transcript = session(&repo, "s", "09:00");
        transcript.write("tax", &code("tax"));
        if recorded_by_hand {
            transcript.replies(1).save(&repo.sandbox);
            repo.commit(&at("09:02"), "Add tax", &[("tax", &code("tax"))]);
            repo.decide(&["run"]).success();
        } else {
            commit_by(&mut transcript, &repo, "09:02", "Add tax", "tax");
        }
        transcript
            .at(&at("09:05"))
            .write("cart", &code("cart"))
            .replies(8);
        transcript.save(&repo.sandbox);
        repo.git(&["switch", "-q", "main"]);
        repo.git(&["merge", "-q", "--squash", "topic"]);
        let squash = repo.commit(&at("09:20"), "Tax (#1)", &[]);
        repo.git(&["branch", "-qD", "topic"]);
        let cart = repo.commit(&at("09:30"), "Add cart", &[("cart", &code("cart"))]);
        assert_costs(&repo, "main", &[(&squash, 20), (&cart, 90)]);
    }
}

#[test]
fn an_amend_by_hand_takes_the_rest_of_the_turn_and_no_more() {
    let repo = project();
    session(&repo, "s", "09:00")
        .write("tax", &code("tax"))
        .at(&at("09:03"))
        .prompt("And the cart")
        .write("cart", &code("cart"))
        .replies(5)
        .at(&at("09:08"))
        .prompt("Think about totals")
        .replies(2)
        .save(&repo.sandbox);
    repo.commit(&at("09:02"), "Add tax", &[("tax", &code("tax"))]);
    repo.write("cart", code("cart"));
    repo.git(&["add", "cart"]);
    repo.git_at(&at("09:11"), &["commit", "-q", "--amend", "--no-edit"]);
    assert_costs(&repo, "main", &[(&repo.git(&["rev-parse", "HEAD"]), 70)]);
}

#[test]
fn a_fixup_that_was_folded_in_before_the_first_run_counts() {
    let repo = project();
    repo.git(&["switch", "-qc", "topic"]);
    let mut transcript = session(&repo, "s", "09:00");
    for (time, subject, file) in [
        ("09:02", "Add tax", "tax"),
        ("09:04", "Add cart", "cart"),
        ("09:06", "fixup! Add tax", "rate"),
    ] {
        transcript.write(file, &code(file));
        commit_by(&mut transcript, &repo, time, subject, file);
    }
    transcript.save(&repo.sandbox);
    repo.git_at(&at("09:30"), AUTOSQUASH);
    let [tax, cart] = ["HEAD~", "HEAD"].map(|name| repo.git(&["rev-parse", name]));
    assert_costs(&repo, "main..topic", &[(&tax, 40), (&cart, 20)]);
}

#[test]
fn a_commit_command_that_made_nothing_ends_no_work() {
    let repo = project();
    session(&repo, "s", "09:00")
        .write("tax", &code("tax"))
        .shell("git commit -am Try | tail", "pre-commit: lint failed")
        .replies(8)
        .save(&repo.sandbox);
    let tax = repo.commit(&at("09:20"), "Add tax", &[("tax", &code("tax"))]);
    assert_costs(&repo, "main", &[(&tax, 100)]);
}
