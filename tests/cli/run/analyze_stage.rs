use std::fs;

use super::{LEDGER, cents, project, report};
use crate::support::{Repo, Sandbox, write};

/// A repository with two agent commits, and the folder that its ledger was exported to.
fn exported() -> (Repo, String) {
    let repo = project();
    repo.agent_commit("tax", "2026-03-02T09", 12);
    repo.agent_commit("cart", "2026-03-03T09", 30);
    repo.decide(&[]).success();
    let folder = repo.sandbox.path("export").display().to_string();
    repo.decide(&["export", &folder]).success();
    (repo, folder)
}

#[test]
fn exported_files_give_the_same_costs_in_a_clone_with_no_transcripts() {
    let (source, folder) = exported();
    let clone = Sandbox::of("ci@example.com").clone_repo(&source, "checkout");
    let run = clone.decide(&["--in", &folder]).success();
    assert!(run.stdout.contains("coarser"), "{run:#?}");

    let costs = |repo| {
        let report = report(repo, &[]);
        let commits = report["commits"].as_array().unwrap().iter();
        commits
            .map(|commit| (commit["sha"].clone(), cents(&commit["usd"])))
            .collect::<Vec<_>>()
    };
    assert_eq!(costs(&clone), costs(&source));
    assert!(
        clone
            .decide(&["--in", &folder])
            .success()
            .stderr
            .contains("asked nothing, committed nothing")
    );
}

#[test]
fn a_session_also_seen_in_a_transcript_counts_once() {
    let (repo, folder) = exported();
    let tip = repo.git(&["rev-parse", LEDGER]);
    repo.decide(&["--in", &folder]).success();
    assert_eq!(repo.git(&["rev-parse", LEDGER]), tip);

    repo.git(&["update-ref", "-d", LEDGER]);
    repo.decide(&["--in", &folder]).success();
    repo.decide(&[]).success();
    let report = report(&repo, &[]);
    assert_eq!(
        (cents(&report["total_usd"]), &report["coarse_sessions"]),
        (420, &0.into())
    );
}

#[test]
fn an_export_is_valid_input_for_the_stage() {
    let (repo, folder) = exported();
    for file in [
        "sessions.jsonl",
        "impact.jsonl",
        "analysis.json",
        "decisions.jsonl",
        "analysis.decided.json",
    ] {
        assert!(
            fs::metadata(format!("{folder}/{file}")).unwrap().len() > 0,
            "{file}"
        );
    }
    let counts = repo
        .decide(&["stage", "--in", &folder, "--out", &folder])
        .success()
        .json();
    assert!(counts["items"].as_u64().unwrap() > 0);
    assert_eq!(counts["unanswered"], 0);
}

#[test]
fn files_are_read_as_windows_saves_them() {
    let (source, folder) = exported();
    for file in ["sessions.jsonl", "impact.jsonl"].map(|name| format!("{folder}/{name}")) {
        let text = fs::read_to_string(&file).unwrap();
        write(&file, format!("\u{feff}{}", text.replace('\n', "\r\n\r\n")));
    }
    let clone = Sandbox::new().clone_repo(&source, "checkout");
    assert_eq!(
        cents(
            &clone
                .decide(&["--in", &folder, "--format", "json"])
                .success()
                .json()["total_usd"]
        ),
        420
    );
}

#[test]
fn a_bad_row_is_named_and_nothing_is_recorded() {
    let (source, folder) = exported();
    let file = format!("{folder}/sessions.jsonl");
    write(&file, fs::read_to_string(&file).unwrap() + "{\"v\": 1}\n");
    let clone = Sandbox::new().clone_repo(&source, "checkout");
    let run = clone.decide(&["--in", &folder]).fails(1, "input.invalid");
    assert!(run.stderr.contains("sessions.jsonl:3"), "{run:#?}");
    assert_eq!(clone.git(&["for-each-ref", "refs/decide"]), "");
    clone.decide(&["--in", "nowhere"]).fails(1, "input.missing");
}

#[test]
fn a_link_that_a_later_run_of_the_stage_drops_is_undone() {
    let (source, folder) = exported();
    let clone = Sandbox::new().clone_repo(&source, "shop");
    clone.decide(&["hook", "post-analyze", &folder]).success();
    assert_eq!(cents(&report(&clone, &[])["unattributed_usd"]), 0);

    let file = format!("{folder}/impact.jsonl");
    let impact = fs::read_to_string(&file).unwrap();
    write(
        &file,
        impact
            .lines()
            .find(|line| line.contains("\"tax\""))
            .unwrap(),
    );
    clone.decide(&["hook", "post-analyze", &folder]).success();
    assert_eq!(cents(&report(&clone, &[])["unattributed_usd"]), 300);
}

#[test]
fn sessions_that_are_left_out_are_warned_about() {
    let (source, folder) = exported();
    let run = Sandbox::new()
        .repo("other")
        .decide(&["hook", "post-analyze", &folder])
        .success();
    assert!(
        run.stderr.contains("warning[input.other_repository]"),
        "{run:#?}"
    );

    let file = format!("{folder}/sessions.jsonl");
    let sessions = fs::read_to_string(&file).unwrap();
    write(
        &file,
        sessions.replace("\"calls\": 12", "\"calls\": 120000000000"),
    );
    let clone = Sandbox::new().clone_repo(&source, "checkout");
    let run = clone.decide(&["hook", "post-analyze", &folder]).success();
    assert!(
        run.stderr
            .contains("warning[input.implausible]: session claude-code/tax"),
        "{run:#?}"
    );
}

#[test]
fn every_table_of_the_exported_analysis_adds_up_to_its_total() {
    let (_source, folder) = exported();
    let text = fs::read_to_string(format!("{folder}/analysis.json")).unwrap();
    let analysis: serde_json::Value = serde_json::from_str(&text).unwrap();
    assert_eq!(cents(&analysis["totals"]["cost"]["total"]), 420);
    for (table, column) in [
        ("day", "claude-code"),
        ("harness", "cost"),
        ("model", "cost"),
        ("project", "cost"),
    ] {
        let rows = analysis["by"][table].as_array().unwrap().iter();
        assert_eq!(
            rows.map(|row| cents(&row[column])).sum::<i64>(),
            420,
            "{table}"
        );
    }
    project().decide(&["export", &folder]).success();
}

#[test]
fn a_count_may_have_an_empty_fraction_and_any_other_is_named() {
    let (source, folder) = exported();
    let file = format!("{folder}/sessions.jsonl");
    let rows = fs::read_to_string(&file).unwrap();
    assert!(rows.contains("\"calls\": 12,"));
    let clone = Sandbox::new().clone_repo(&source, "checkout");

    write(&file, rows.replace("\"calls\": 12,", "\"calls\": 12.5,"));
    let run = clone.decide(&["--in", &folder]).fails(1, "input.invalid");
    assert!(run.stderr.contains("`calls`"), "{run:#?}");

    write(&file, rows.replace("\"calls\": 12,", "\"calls\": 12.00,"));
    clone.decide(&["--in", &folder]).success();
    assert_eq!(cents(&report(&clone, &[])["total_usd"]), 420);
}
