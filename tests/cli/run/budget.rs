use super::vendor::Vendor;
use super::{cents, ledger_text, project, report, rows};

#[test]
fn the_budget_caps_the_embedded_vendor_when_there_is_no_other() {
    let repo = project();
    repo.agent_commit("tax", "2026-03-02T09", 12);
    let run = repo.decide(&["--max-calls", "2"]).success();
    assert!(
        run.stderr.contains("asked 2 questions offline, left"),
        "{run:#?}"
    );
    assert_eq!(rows(&repo, "answer").len(), 2);

    repo.decide(&[]).success();
    assert!(rows(&repo, "answer").len() > 2);
    repo.decide(&["--max-calls", "-1"]).exits(2);
}

#[test]
fn the_branch_at_hand_is_asked_about_before_dearer_work() {
    let (repo, vendor) = (project(), Vendor::answering(0.9));
    repo.agent_commit("dear", "2026-03-02T09", 50);
    repo.git(&["switch", "-qc", "feature"]);
    repo.agent_commit("cheap", "2026-03-03T09", 2);

    let asked_about = |session: &str| {
        rows(&repo, "answer")
            .iter()
            .any(|row| row["subject"].as_str().unwrap().contains(session))
    };
    vendor
        .decide(&repo, &["--vendor", "jev", "--max-calls", "1"])
        .success();
    assert!(asked_about("cheap") && !asked_about("dear"));
    vendor
        .decide(&repo, &["--vendor", "jev", "--max-calls", "1"])
        .success();
    assert!(asked_about("dear"));
    assert_eq!(vendor.questions(), 2);
}

#[test]
fn a_paid_answer_outranks_the_embedded_one_and_is_paid_for_once() {
    let (repo, vendor) = (project(), Vendor::answering(0.05));
    repo.agent_commit("tax", "2026-03-02T09", 12);
    repo.decide(&[]).success();

    vendor.decide(&repo, &["--vendor", "jev"]).success();
    let asked = vendor.questions();
    assert_eq!(cents(&report(&repo, &[])["unattributed_usd"]), 120);
    vendor.decide(&repo, &["--vendor", "jev"]).success();
    assert_eq!(vendor.questions(), asked);

    Vendor::answering(0.95)
        .decide(&repo, &["--vendor", "jev", "--again"])
        .success();
    assert_eq!(cents(&report(&repo, &[])["unattributed_usd"]), 0);
}

#[test]
fn two_runs_at_once_ask_each_question_once() {
    let (repo, vendor) = (project(), Vendor::answering(0.9));
    repo.agent_commit("tax", "2026-03-02T09", 12);
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| vendor.decide(&repo, &["--vendor", "jev"]).success());
        }
    });
    assert_eq!(vendor.questions(), rows(&repo, "answer").len());
}

#[test]
fn a_dry_run_shows_what_would_be_sent_and_sends_nothing() {
    let (repo, vendor) = (project(), Vendor::answering(0.9));
    repo.agent_commit("tax", "2026-03-02T09", 12);
    let run = vendor
        .decide(&repo, &["--vendor", "jev", "--dry-run", "-q"])
        .success();
    assert_eq!(vendor.questions(), 0);

    vendor.decide(&repo, &["--vendor", "jev"]).success();
    for body in vendor.bodies() {
        assert!(
            run.stderr.contains(body["state"].as_str().unwrap()),
            "{run:#?}"
        );
    }
}

#[test]
fn a_vendor_that_fails_is_reported_and_the_sessions_are_still_recorded() {
    let repo = project();
    repo.agent_commit("tax", "2026-03-02T09", 12);
    let run = Vendor::refusing()
        .decide(&repo, &["--vendor", "jev"])
        .success();
    assert!(run.stderr.contains("warning[vendor."), "{run:#?}");
    assert_eq!(rows(&repo, "session").len(), 1);
}

#[test]
fn a_session_that_is_still_running_goes_to_no_remote_vendor() {
    let (repo, vendor) = (project(), Vendor::answering(0.9));
    let now = jiff::Timestamp::now() - jiff::SignedDuration::from_mins(2);
    let code = "const RATE_OF_TAX: u32 = 20;\n";
    crate::support::Transcript::new("live", &repo.path, &now.to_string())
        .prompt("Add tax")
        .write("tax.rs", code)
        .save(&repo.sandbox);
    repo.commit(
        &format!("{:.0}", now + jiff::SignedDuration::from_mins(1)),
        "Add tax",
        &[("tax.rs", code)],
    );

    vendor.decide(&repo, &["--vendor", "jev"]).success();
    assert_eq!(rows(&repo, "link").len(), 1);
    assert!(
        rows(&repo, "answer")
            .iter()
            .all(|row| row["point"] != "commit_link")
    );
}

#[test]
fn stub_answers_never_reach_the_ledger() {
    let repo = project();
    repo.agent_commit("tax", "2026-03-02T09", 12);
    repo.decide(&["--vendor", "stub"]).success();
    assert_eq!(rows(&repo, "session").len(), 1);
    assert!(!ledger_text(&repo).contains("stub"));
}

#[test]
fn a_paid_answer_above_the_stub_is_kept() {
    let (repo, vendor) = (project(), Vendor::answering(0.9));
    repo.agent_commit("tax", "2026-03-02T09", 12);
    for _ in 0..2 {
        vendor.decide(&repo, &["--vendor", "stub,jev"]).success();
        assert_eq!(rows(&repo, "answer").len(), vendor.questions());
    }
    assert!(vendor.questions() > 0 && !ledger_text(&repo).contains("stub"));
}

#[test]
fn a_vendor_that_fails_at_choices_is_still_asked_the_rest() {
    let (repo, vendor) = (project(), Vendor::without_choices());
    for day in 1..=28 {
        let requests = if day > 24 {
            200 + 100 * (day - 25)
        } else {
            8 + day % 5
        };
        let start = format!("2026-02-{day:02}T09:00:00Z");
        crate::support::Transcript::new(&format!("day{day}"), &repo.path, &start)
            .prompt("Go")
            .replies(requests)
            .save(&repo.sandbox);
    }
    let run = vendor
        .decide(&repo, &["--vendor", "jev", "--format", "json"])
        .success();
    let report = run.json();
    assert_eq!(report["outliers"].as_array().unwrap().len(), 4);
    assert!(
        report["recommendations"]
            .as_array()
            .unwrap()
            .iter()
            .all(|one| one["p_yes"] == 0.9),
        "{run:#?}"
    );
}
