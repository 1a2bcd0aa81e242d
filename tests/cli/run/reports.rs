use std::process::Stdio;

use serde_json::Value;

use super::{cents, project, report};
use crate::support::{Repo, Run, Transcript};

/// Ten usual commits on `main`, then a dear branch with a hostile subject, and loose work.
fn team() -> Repo {
    let repo = project();
    for day in 10..20 {
        repo.agent_commit(
            &format!("usual{day}"),
            &format!("2026-02-{day}T09"),
            8 + day % 5,
        );
    }
    repo.git(&["switch", "-qc", "feature"]);
    repo.agent_commit("dear", "2026-03-02T09", 60);
    repo.git_at(
        "2026-03-02T09:31:00Z",
        &[
            "commit",
            "-q",
            "--amend",
            "-m",
            "Ask @team | `now` <b>\u{1b}[2J ##[error]",
        ],
    );
    repo.commit(
        "2026-03-08T12:00:00Z",
        "Tidy\n\nCo-Authored-By: Claude <noreply@anthropic.com>",
        &[("x", "x")],
    );
    let mut loose = Transcript::new("loose", &repo.path, "2026-02-28T23:59:30Z");
    loose.prompt("Look around").replies(9).save(&repo.sandbox);
    repo.decide(&[]).success();
    repo
}

fn sum(report: &Value, list: &str) -> f64 {
    report[list]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row["usd"].as_f64().unwrap())
        .sum()
}

#[test]
fn every_view_adds_up() {
    let repo = team();
    let views: [(&[&str], i64); 5] = [
        (&[], 1690),
        (&["main..feature"], 600),
        (&["main"], 1000),
        (&["--until", "2026-02"], 1050),
        (&["--since", "2026-03-01"], 640),
    ];
    for (args, total) in views {
        let report = report(&repo, args);
        let usd = |field: &str| report[field].as_f64().unwrap();
        let fates = usd("shipped_usd") + usd("unmerged_usd") + usd("reverted_usd");
        let totals = [
            usd("total_usd"),
            sum(&report, "commits") + usd("unattributed_usd"),
            fates + usd("unattributed_usd"),
            sum(&report, "sessions"),
            sum(&report, "days"),
        ];
        assert_eq!(totals.map(|usd| cents(&usd.into())), [total; 5], "{args:?}");
    }
}

#[test]
fn a_range_is_compared_with_the_usual_in_causes_that_add_up() {
    let report = report(&team(), &["main..feature"]);
    let usual = &report["range"]["usual"];
    assert_eq!(
        (&usual["basis"], &usual["peers"]),
        (&"sessions".into(), &10.into())
    );
    let causes: f64 = usual["causes"]
        .as_object()
        .unwrap()
        .values()
        .map(|usd| usd.as_f64().unwrap())
        .sum();
    assert_eq!(cents(&causes.into()), 600 - cents(&usual["usd"]));
    assert_eq!(report["range"]["unrecorded"].as_array().unwrap().len(), 1);
}

#[test]
fn the_comment_leads_with_the_figure_and_keeps_commit_text_as_text() {
    let comment = team()
        .decide(&["report", "main..feature", "--format", "markdown"])
        .success()
        .stdout;
    assert!(comment.starts_with("### Agent cost: $6.00, "), "{comment}");
    for expected in [
        "1 session behind 1 of 2 commits",
        "Above the usual",
        "git decide init",
        "<summary>Sources, verdicts",
    ] {
        assert!(comment.contains(expected), "{expected} in {comment}");
    }
    for hostile in ["@team", "`now`", "<b>", "\u{1b}", "##[error]", "team |"] {
        assert!(!comment.contains(hostile), "{hostile} in {comment}");
    }
}

#[test]
fn the_terminal_report_fits_its_width_and_is_coloured_only_on_request() {
    let repo = team();
    for args in [&["report"][..], &["report", "main..feature"]] {
        let plain = repo
            .command(args)
            .env("COLUMNS", "50")
            .run()
            .success()
            .stdout;
        assert!(
            plain.lines().all(|line| line.chars().count() <= 50),
            "{plain}"
        );
        assert!(
            !plain.contains('\u{1b}') && !plain.contains("##[error]"),
            "{plain}"
        );
    }
    let forced = || {
        let mut command = repo.command(&["report"]);
        command.env("CLICOLOR_FORCE", "1");
        command
    };
    assert!(forced().run().stdout.contains('\u{1b}'));
    assert!(
        !forced()
            .env("NO_COLOR", "1")
            .run()
            .stdout
            .contains('\u{1b}')
    );
}

#[test]
fn a_range_with_no_session_costs_unknown_and_not_zero() {
    let repo = project();
    for format in ["text", "markdown"] {
        let text = repo
            .decide(&["report", "main", "--format", format])
            .success()
            .stdout;
        assert!(
            text.contains("Agent cost: unknown") && !text.contains("$0"),
            "{text}"
        );
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let repo = project();
    let mut command = repo.command(&["report", "--format", "json"]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = command
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{output:?}"
    );
}

#[test]
fn a_period_that_cannot_be_is_a_usage_error() {
    let repo = project();
    repo.decide(&["report", "--since", "2026-03", "--until", "2026-02"])
        .fails(2, "usage.period");
    repo.decide(&["report", "--since", "01/02/2026"]).exits(2);
}

#[test]
fn a_period_holds_the_work_of_a_session_that_began_long_before_it() {
    let repo = project();
    let mut old = Transcript::new("old", &repo.path, "2026-01-10T09:00:00Z");
    old.prompt("Begin").replies(1);
    old.at("2026-03-20T09:00:00Z").prompt("Resume").replies(7);
    old.save(&repo.sandbox);
    repo.decide(&[]).success();
    let march = report(&repo, &["--since", "2026-03"]);
    assert_eq!(cents(&march["total_usd"]), 70);
    assert_ne!(march["recommendations"], serde_json::json!([]));
}

#[test]
fn a_branch_has_one_usual_in_every_view_and_none_if_it_is_mostly_unpriced() {
    let repo = team();
    let mut old = Transcript::new("old", &repo.path, "2025-10-01T09:00:00Z");
    old.prompt("Begin").replies(900).at("2026-02-25T09:00:00Z");
    let resumed = "const RESUMED_AT_LAST: bool = true;\n".repeat(6);
    old.prompt("Resume")
        .write("old.rs", &resumed)
        .save(&repo.sandbox);
    repo.git(&["switch", "-q", "main"]);
    repo.commit("2026-02-25T09:20:00Z", "Resume", &[("old.rs", &resumed)]);
    repo.git(&["switch", "-q", "feature"]);
    repo.decide(&[]).success();
    let usual = report(&repo, &["main..feature"])["range"]["usual"].take();
    assert_eq!(usual["basis"], "sessions");
    assert_eq!(usual["usd"], 1.0);
    for view in [&[][..], &["--since", "2026-03"]] {
        let branches = report(&repo, view)["branches"].take();
        let mut branches = branches.as_array().unwrap().iter();
        let feature = branches.find(|it| it["name"] == "feature").unwrap();
        assert_eq!(feature["usual"], usual);
    }

    let code = "const FROM_A_HOUSE_MODEL: bool = true;\n".repeat(6);
    let mut house = Transcript::new("house", &repo.path, "2026-03-09T09:00:00Z");
    house
        .model("house")
        .prompt("Go")
        .replies(50)
        .write("h.rs", &code);
    house.save(&repo.sandbox);
    repo.commit("2026-03-09T09:20:00Z", "House", &[("h.rs", &code)]);
    repo.decide(&[]).success();
    let text = repo.decide(&["report", "main..feature"]).success().stdout;
    assert!(
        text.contains("Too much of its cost is unknown")
            && !text.lines().next().unwrap().contains('×')
    );
}
