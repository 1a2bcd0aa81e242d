//! Outcomes, and what each one writes.

use serde_json::{Value, json};

use super::{FILE, OPEN, issue_in, recommending, repo_with};

#[test]
fn a_recommendation_is_written_staged_and_never_written_again() {
    let repo = repo_with(&recommending("**Recommended**: Option B"));
    let output = repo.decide(&["issue", "BUG-7", "--auto"]).success();
    let written = issue_in(&repo);
    insta::with_settings!({filters => vec![(r"\d{4}-\d\d-\d\d", "DATE"), (r"T\d\d:\d\d:\d\d", "TTIME")]}, {
        insta::assert_snapshot!("report", output.stdout);
        insta::assert_snapshot!("written", written);
    });
    assert_eq!(repo.git(&["status", "--porcelain"]), format!("M  {FILE}"));
    assert_eq!(
        repo.git(&["for-each-ref", "--format=%(refname)"]),
        "refs/heads/main"
    );

    let again = repo
        .decide(&["issue", FILE, "--auto", "--pick", "A"])
        .success();
    assert!(again.stdout.ends_with("## RESULT: ALREADY_DECIDED\n"));
    assert_eq!(issue_in(&repo), written);
}

#[test]
fn a_dry_run_or_a_run_with_nobody_to_ask_only_previews() {
    let repo = repo_with(&recommending("We prefer Option A."));
    for flags in [&["--auto", "--dry-run"][..], &[], &["--pick", "B"]] {
        let output = repo.decide(&[&["issue", FILE], flags].concat()).success();
        assert!(output.stdout.contains("+ decision_needed: false"));
        assert!(output.stdout.contains("Nothing was written"));
        assert_eq!(repo.git(&["status", "--porcelain"]), "");
    }
}

#[test]
fn scores_decide_only_when_asked_to_and_never_overrule() {
    let repo = repo_with(OPEN);
    let result = |flag| {
        repo.decide(&["issue", FILE, "--auto", "--json", flag])
            .success()
            .json()
    };
    assert_eq!(result("--quiet")["outcome"], "ABSTAINED");
    assert_eq!(issue_in(&repo), OPEN);

    let best = result("--best");
    assert_eq!(
        (&best["selected"], &best["ground"]["kind"]),
        (&json!(["B"]), &json!("score"))
    );
    assert_eq!(
        (&best["changed"], &best["decision_needed"]),
        (&json!(true), &json!(false))
    );

    repo.write(FILE, recommending("We prefer Option A."));
    assert_eq!(result("--best")["selected"], json!(["A"]));
}

#[test]
fn a_pick_overrules_the_text_and_must_be_an_option() {
    let repo = repo_with(&recommending("We prefer Option B."));
    repo.decide(&["issue", FILE, "--auto", "--pick", "C"])
        .fails(2, "usage.unknown_option");
    repo.decide(&["issue", FILE, "--auto", "--pick", "option a"])
        .success();
    assert!(issue_in(&repo).contains("> **Selected:** Option A — picked by the caller"));
}

#[test]
fn a_stricter_policy_holds_a_recommendation_back() {
    let repo = repo_with(&recommending("We prefer Option B."));
    repo.write(".decide.toml", "[issues]\nmin_confidence = 0.9\n");
    let output = repo.decide(&["issue", FILE, "--auto"]).success();
    assert!(output.stdout.ends_with("## RESULT: ABSTAINED\n"));

    repo.write(".decide.toml", "[issues]\nmin_confidence = 90.0\n");
    repo.decide(&["issue", FILE, "--auto"])
        .fails(1, "config.invalid");
}

#[test]
fn validating_says_only_whether_there_are_options() {
    let repo = repo_with(OPEN);
    let validate = || repo.decide(&["issue", FILE, "--validate-only", "--auto"]);
    assert!(
        validate()
            .success()
            .stdout
            .ends_with("## RESULT: DECIDABLE\n")
    );

    repo.write(FILE, "# No plan yet\n");
    let output = validate().exits(1);
    let (_, ending) = output
        .stdout
        .split_once("## RESULT: OPTIONS_MISSING\n")
        .unwrap();
    let keys: Vec<_> = ending
        .lines()
        .map(|line| line.split(':').next().unwrap())
        .collect();
    assert_eq!(keys, ["reason", "suggested_command", "exit_code"]);
    let output = repo.decide(&["issue", FILE]).success();
    assert!(output.stdout.ends_with("## RESULT: NO_OPTIONS\n"));
}

#[test]
fn a_ledger_gains_the_id_and_the_labels_and_no_text() {
    let repo = repo_with(OPEN);
    let empty = repo.git(&["commit-tree", "-m", "Start", &repo.git(&["mktree"])]);
    repo.git(&["update-ref", "refs/decide/ledger", &empty]);
    repo.decide(&["issue", FILE, "--auto", "--pick", "B"])
        .success();
    let rows = repo.git(&["grep", "-h", "BUG-7", "refs/decide/ledger"]);
    let row: Value = serde_json::from_str(&rows).unwrap();
    assert_eq!(
        (&row["selected"], &row["rejected"]),
        (&json!(["B"]), &json!(["A"]))
    );
    assert!(!rows.contains("berth") && !rows.contains("lookup"));
}

#[test]
fn a_locked_index_costs_only_the_staging() {
    let repo = repo_with(OPEN);
    repo.write(".git/index.lock", "");
    let output = repo.decide(&["issue", FILE, "--auto", "--best"]).success();
    assert!(output.stderr.contains("warning[issue.not_staged]"));
    assert!(issue_in(&repo).contains("decision_needed: false"));
}
