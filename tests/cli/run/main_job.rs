use super::{LEDGER, cents, project, report, rows};
use crate::support::{Sandbox, Transcript};

#[test]
fn a_bare_run_reports_and_commits_the_ledger() {
    let repo = project();
    let first = repo.agent_commit("tax", "2026-03-02T09", 12);
    let second = repo.agent_commit("cart", "2026-03-03T09", 30);

    let run = repo.decide(&[]).success();
    assert!(
        run.stdout
            .starts_with("Agent cost: $4.20, 2026-03-02 to 2026-03-03\n"),
        "{run:#?}"
    );
    let report = report(&repo, &[]);
    let commits = report["commits"].as_array().unwrap().iter();
    let commits: Vec<_> = commits
        .map(|commit| (commit["sha"].as_str().unwrap(), cents(&commit["usd"])))
        .collect();
    assert_eq!(commits, [(second.as_str(), 300), (first.as_str(), 120)]);
    assert_eq!(cents(&report["unattributed_usd"]), 0);
}

#[test]
fn a_second_run_asks_nothing_and_commits_nothing() {
    let repo = project();
    repo.agent_commit("tax", "2026-03-02T09", 12);
    let first = repo.decide(&[]).success();
    let tip = repo.git(&["rev-parse", LEDGER]);

    let second = repo.decide(&["run"]).success();
    assert_eq!(
        second.stderr,
        "Read 1 session, asked nothing, committed nothing.\n"
    );
    assert_eq!(second.stdout, first.stdout);
    assert_eq!(repo.git(&["rev-parse", LEDGER]), tip);
    assert_eq!(repo.decide(&["report"]).success().stdout, first.stdout);
}

#[test]
fn the_work_tree_the_index_and_head_are_untouched() {
    let repo = project();
    repo.agent_commit("tax", "2026-03-02T09", 3);
    repo.write("staged.txt", "staged");
    repo.git(&["add", "staged.txt"]);
    repo.write("tax.rs", "changed");
    let look = || {
        let index = std::fs::read(repo.path.join(".git/index")).unwrap();
        let status = repo.git(&["--no-optional-locks", "status", "--porcelain", "--ignored"]);
        (
            index,
            status,
            repo.git(&["rev-parse", "HEAD"]),
            repo.git(&["reflog"]),
        )
    };
    let before = look();
    repo.decide(&[]).success();
    assert_eq!(look(), before);
}

#[test]
fn a_dry_run_reports_and_writes_nothing() {
    let repo = project();
    repo.agent_commit("tax", "2026-03-02T09", 12);
    let run = repo.decide(&["--dry-run"]).success();
    assert!(run.stdout.starts_with("Agent cost: $1.20"), "{run:#?}");
    assert!(run.stderr.contains("Nothing was written"));
    assert_eq!(repo.git(&["for-each-ref", "refs/decide"]), "");
}

#[test]
fn with_no_transcripts_it_says_where_it_looked_and_offers_the_demo() {
    let repo = Sandbox::new().repo("empty");
    let run = repo.decide(&[]).success();
    for expected in [".claude", ".codex", "git decide demo"] {
        assert!(run.stdout.contains(expected), "{run:#?}");
    }
    assert!(!run.stdout.contains("$0"));
    assert_eq!(repo.git(&["for-each-ref", "refs/decide"]), "");
}

#[test]
fn outside_a_repository_it_says_so() {
    Sandbox::new().decide(&[]).fails(1, "git.not_a_repository");
}

#[test]
fn flags_of_the_main_job_are_not_silently_dropped_before_another_command() {
    project().decide(&["--dry-run", "export", "out"]).exits(2);
}

#[test]
fn a_session_that_grows_replaces_its_snapshot() {
    let repo = project();
    let mut session = Transcript::new("long", &repo.path, "2026-03-02T23:59:00Z");
    session.prompt("Start").replies(5).save(&repo.sandbox);
    repo.decide(&[]).success();
    session.prompt("Go on").replies(20).save(&repo.sandbox);
    repo.decide(&[]).success();
    assert_eq!(rows(&repo, "session").len(), 2);
    assert_eq!(cents(&report(&repo, &[])["total_usd"]), 250);
}

#[test]
fn an_unknown_model_is_unpriced_and_never_free() {
    let repo = project();
    let mut session = Transcript::new("odd", &repo.path, "2026-03-02T09:00:00Z");
    session
        .model("house-model-9")
        .prompt("Hello")
        .replies(2)
        .save(&repo.sandbox);
    let run = repo.decide(&[]).success();
    assert!(run.stdout.starts_with("Agent cost: unknown"), "{run:#?}");
    assert!(
        run.stdout.contains("house-model-9") && !run.stdout.contains("$0"),
        "{run:#?}"
    );
    assert_eq!(report(&repo, &[])["cost_known"], false);
}

/// The original has two turns, $0.70 in all; the resumed copy adds $0.20.
fn original_and_resumed(repo: &crate::support::Repo) -> (Transcript, Transcript) {
    let mut original = Transcript::new("original", &repo.path, "2026-03-02T09:00:00Z");
    original.prompt("One").replies(3).prompt("Two").replies(4);
    let mut resumed = original.resumed_as("resumed");
    resumed
        .at("2026-03-05T09:00:00Z")
        .prompt("Three")
        .replies(2);
    (original, resumed)
}

fn session_cents(repo: &crate::support::Repo) -> Vec<(String, i64)> {
    let report = report(repo, &[]);
    let sessions = report["sessions"].as_array().unwrap().iter();
    sessions
        .map(|one| {
            (
                one["session_id"].as_str().unwrap().to_owned(),
                cents(&one["usd"]),
            )
        })
        .collect()
}

#[test]
fn a_resumed_session_does_not_inherit_from_an_original_that_has_expired() {
    for seen_together in [true, false] {
        let repo = project();
        let (original, mut resumed) = original_and_resumed(&repo);
        let file = original.save(&repo.sandbox);
        if seen_together {
            resumed.save(&repo.sandbox);
        }
        repo.decide(&[]).success();

        std::fs::remove_file(file).unwrap();
        std::fs::remove_dir_all(repo.sandbox.home().join(".cache")).ok();
        resumed.replies(1).save(&repo.sandbox);
        repo.decide(&[]).success();
        assert_eq!(
            session_cents(&repo),
            [("original".into(), 70), ("resumed".into(), 30)]
        );
        let listed = repo.decide(&["sessions", "--json"]).success().json();
        assert_eq!(cents(&listed["cost"]["total"]), 30);
    }
}

#[test]
fn an_original_that_outlives_its_fork_keeps_its_own_work() {
    let repo = project();
    let (mut original, fork) = original_and_resumed(&repo);
    original.save(&repo.sandbox);
    fork.save(&repo.sandbox);
    repo.decide(&[]).success();

    original
        .at("2026-03-09T09:00:00Z")
        .prompt("Back here")
        .replies(1)
        .save(&repo.sandbox);
    repo.decide(&[]).success();
    assert_eq!(
        session_cents(&repo),
        [("original".into(), 80), ("resumed".into(), 20)]
    );
}

#[test]
fn a_fork_from_the_middle_of_a_turn_loses_no_request() {
    for earlier_turns in [0, 1] {
        let repo = project();
        let mut original = Transcript::new("original", &repo.path, "2026-03-02T09:00:00Z");
        for _ in 0..earlier_turns {
            original.prompt("Before").replies(1);
        }
        let mut fork = original.prompt("One").replies(2).resumed_as("fork");
        original.replies(2).save(&repo.sandbox);
        fork.at("2026-03-02T10:00:00Z")
            .prompt("Aside")
            .replies(1)
            .save(&repo.sandbox);
        repo.decide(&[]).success();

        original
            .at("2026-03-02T11:00:00Z")
            .prompt("Two")
            .replies(1)
            .save(&repo.sandbox);
        for _ in 0..2 {
            repo.decide(&[]).success();
            let expected = [
                ("original".into(), 50 + 10 * earlier_turns),
                ("fork".into(), 10),
            ];
            assert_eq!(session_cents(&repo), expected);
        }
    }
}

#[test]
fn a_squash_is_followed_after_the_transcript_is_gone() {
    let repo = project();
    repo.git(&["switch", "-qc", "feature"]);
    repo.agent_commit("tax", "2026-03-02T09", 20);
    repo.agent_commit("cart", "2026-03-02T11", 30);
    repo.decide(&[]).success();

    std::fs::remove_dir_all(repo.sandbox.home().join(".claude")).unwrap();
    repo.git(&["switch", "-q", "main"]);
    repo.git(&["merge", "--squash", "feature"]);
    repo.commit("2026-03-04T09:00:00Z", "Tax and cart", &[]);
    repo.decide(&[]).success();
    assert_eq!(cents(&report(&repo, &["HEAD~..HEAD"])["total_usd"]), 500);
}

#[test]
fn on_a_long_ledger_the_main_job_covers_the_last_thirty_days() {
    let repo = project();
    let first: jiff::Timestamp = "2025-06-01T09:00:00Z".parse().unwrap();
    for day in 0..181 {
        let start = first + jiff::SignedDuration::from_hours(24 * day);
        Transcript::new(&format!("day{day}"), &repo.path, &start.to_string())
            .replies(1)
            .save(&repo.sandbox);
    }
    repo.decide(&[]).success();
    let run = repo.decide(&[]).success();
    assert!(
        run.stdout
            .starts_with("Agent cost: $3.00, 2025-10-30 to 2025-11-28"),
        "{run:#?}"
    );
    assert_eq!(cents(&report(&repo, &[])["total_usd"]), 1810);
}
