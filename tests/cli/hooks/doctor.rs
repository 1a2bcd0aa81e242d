//! `git decide doctor`.

use std::time::SystemTime;

use super::*;
use crate::support::Transcript;

#[track_caller]
fn assert_says(repo: &Repo, status: i32, phrases: &[&str]) {
    let found = repo.decide(&["doctor"]).exits(status).stdout;
    for phrase in phrases {
        assert!(found.contains(phrase), "no `{phrase}` in:\n{found}");
    }
}

#[test]
fn a_sound_set_up_has_no_warning() {
    let remote = remote();
    let repo = clone_of(&remote);
    repo.agent_commit("one", "2026-03-02T09", 3);
    repo.decide(&["init", "--yes"]).success();
    let found = repo.decide(&["doctor"]).success().stdout;
    assert!(found.lines().all(|line| line.starts_with("ok ")), "{found}");
}

#[test]
fn an_empty_machine_is_told_where_was_looked() {
    assert_says(
        &Sandbox::new().repo("app"),
        0,
        &[".claude/projects", "git decide init"],
    );
}

#[test]
fn each_gap_comes_with_its_mend_and_goes_once_mended() {
    let repo = Sandbox::new().repo("app");
    let file = Transcript::new("old", &repo.path, "2026-03-02T09:00:00Z")
        .model("house-model")
        .replies(2)
        .save(&repo.sandbox);
    let whole = fs::read_to_string(&file).unwrap();
    fs::write(&file, format!("{{\"type\":\"assistant\",\"torn\n{whole}")).unwrap();
    let four_weeks_ago = SystemTime::now() - Duration::from_secs(28 * 86_400);
    fs::File::open(&file)
        .unwrap()
        .set_modified(four_weeks_ago)
        .unwrap();
    let former = repo.sandbox.path("former/app");
    Transcript::new("moved", &former.join("src"), "2026-03-03T09:00:00Z")
        .replies(2)
        .save(&repo.sandbox);
    repo.git(&[
        "-c",
        "user.email=7+dev@users.noreply.github.com",
        "commit",
        "-q",
        "--allow-empty",
        "-m",
        "Web",
    ]);

    let path = format!("git config --add decide.path {}", former.display());
    let email = "git config --add decide.email 7+dev@users.noreply.github.com";
    let passing = [
        &path,
        email,
        "1 transcript will expire unrecorded",
        "house-model is unpriced",
    ];
    assert_says(&repo, 0, &passing);
    assert_says(&repo, 0, &["old.jsonl:1"]);

    for mend in [&path, email] {
        repo.git(&Vec::from_iter(mend.split(' ').skip(1)));
    }
    repo.write(
        ".decide.toml",
        "[prices.models.\"house-model\"]\ninput = 1\noutput = 2\n",
    );
    repo.decide(&["run"]).success();
    let found = repo.decide(&["doctor"]).success().stdout;
    assert!(
        !passing.iter().any(|phrase| found.contains(phrase)),
        "{found}"
    );
}

#[test]
fn hooks_that_git_no_longer_runs_are_a_fault() {
    let repo = Sandbox::new().repo("app");
    repo.decide(&["init", "--local"]).success();
    repo.git(&["config", "core.hooksPath", ".githooks"]);
    assert_says(&repo, 1, &["git no longer calls git-decide"]);
    repo.decide(&["init"]).success();
    assert_says(&repo, 0, &["are installed"]);
}

#[test]
fn a_lost_ledger_file_is_a_fault() {
    let repo = Sandbox::new().repo("app");
    crate::ledger::record(&repo, "one", "2026-03-02T09");
    let blobs = repo.git(&["ls-tree", "-r", "--object-only", LEDGER]);
    fs::remove_file(
        repo.path
            .join(".git/objects")
            .join(&blobs[..2])
            .join(&blobs[2..40]),
    )
    .unwrap();
    assert_says(&repo, 1, &["ledger.damaged", "sync --repair"]);
}

#[test]
fn faulty_settings_are_not_taken_for_a_choice_not_to_share() {
    let repo = crate::ledger::teammate(&remote(), "ann");
    repo.write(".decide.toml", "limt = 1");
    assert_says(&repo, 1, &["config.invalid", "nothing is recorded or sent"]);
}
