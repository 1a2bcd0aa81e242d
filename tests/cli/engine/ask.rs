use serde_json::json;

use super::mock::{Mock, Reply};
use crate::support::{Output, Run, Sandbox};

const KIND: [&str; 4] = [
    "Crash on empty config",
    "What kind of change?",
    "docs",
    "fix",
];

fn ask(sandbox: &Sandbox, mock: &Mock, flags: &[&str]) -> Output {
    mock.serve(sandbox.command(&["ask"]).args(KIND).args(flags))
        .run()
}

#[test]
fn offline_it_abstains_and_says_why() {
    let output = Sandbox::new()
        .decide(&["ask", "retry", "What next?", "retry upload", "drop file"])
        .success();
    assert_eq!(
        output.stdout,
        "abstain\n  0.67  retry upload\n  0.33  drop file\nby local (bm25, lexical)\n"
    );
    assert!(output.stderr.contains("only word overlap"));
}

#[test]
fn a_request_can_give_word_overlap_a_policy_of_its_own() {
    let candidates = json!([{"id": "a", "description": "retry upload"}, {"id": "b", "description": "drop file"}]);
    let mut request = json!({
        "state": {"text": "retry ".repeat(20)},
        "questions": [{"id": "q", "type": "choice", "text": "Next?", "candidates": candidates}],
    });
    let sandbox = Sandbox::new();
    let ask = |input: String| {
        sandbox
            .command(&["ask", "--trace"])
            .run_with_input(input)
            .success()
    };
    let first = ask(request.to_string());
    assert_eq!(first.json()["outcome"], "verify");
    assert_eq!(
        first.json()["trace"]["entries"][1]["detail"]["policy_source"],
        "lexical"
    );
    let as_saved_on_windows = format!("\u{feff}{request:#}\n").replace('\n', "\r\n");
    assert_eq!(ask(as_saved_on_windows).stdout, first.stdout);
    request["rungs"] = json!({"local": {"policy": {}}});
    assert_eq!(ask(request.to_string()).json()["outcome"], "accept");
    let misspelt = request.to_string().replace("local", "Local");
    sandbox
        .command(&["ask"])
        .run_with_input(misspelt)
        .fails(1, "schema.invalid");
}

#[test]
fn what_is_unsure_climbs_and_is_paid_for_once() {
    let (sandbox, mock) = (Sandbox::new(), Mock::healthy());
    let first = ask(&sandbox, &mock, &["--vendor", "local,jev"]).success();
    assert_eq!(
        first.stdout,
        "accept: fix\n  0.10  docs\n  0.90  fix\nby jev (mock-1, native)\n"
    );
    assert_eq!(
        first.stderr,
        "Spent 1 remote call, 100000 tokens, $0.0042.\n"
    );
    let second = ask(
        &sandbox,
        &mock,
        &["--vendor", "local,jev,openai", "--max-calls", "0"],
    )
    .success();
    assert_eq!((second.stdout, mock.seen().len()), (first.stdout, 1));
    ask(&sandbox, &mock, &["--vendor", "jev", "--again"]).success();
    assert_eq!(mock.seen().len(), 2);
}

#[test]
fn a_dry_run_shows_the_very_body_and_sends_nothing() {
    let (sandbox, mock) = (Sandbox::new(), Mock::healthy());
    let shown = ask(
        &sandbox,
        &mock,
        &["--vendor", "local,anthropic", "--dry-run"],
    )
    .success()
    .json();
    assert!(mock.seen().is_empty());
    ask(&sandbox, &mock, &["--vendor", "local,anthropic"]).success();
    assert_eq!(
        shown,
        json!([{"vendor": "anthropic", "body": mock.seen()[0].body}])
    );
}

#[test]
fn retries_and_rotations_count_against_the_budget() {
    let (sandbox, mock) = (Sandbox::new(), Mock::new(|seen| seen.error(529)));
    ask(
        &sandbox,
        &mock,
        &["--vendor", "openai-compatible", "--max-calls", "1"],
    )
    .fails(1, "engine.out_of_budget");
    assert!(mock.seen().is_empty());
    ask(&sandbox, &mock, &["--vendor", "jev", "--max-calls", "2"]).fails(1, "vendor.unavailable");
    assert_eq!(mock.seen().len(), 2);
}

#[test]
fn a_failed_rung_leaves_the_lower_answer_and_a_warning() {
    let mock = Mock::new(|seen| seen.error(401));
    let output = ask(
        &Sandbox::new(),
        &mock,
        &["--vendor", "local,jev,openai", "--json"],
    );
    let response = output.fails(1, "vendor.unauthorized").json();
    assert_eq!(
        [&response["outcome"], &response["warning"]["code"]],
        ["abstain", "vendor.unauthorized"]
    );
    assert_eq!(mock.seen().len(), 1);
}

#[test]
fn high_risk_needs_a_verifier_and_time_can_run_out() {
    let mut request = json!({
        "state": {"text": "s"}, "policy": {"risk": "high"},
        "questions": [{"id": "q", "type": "boolean", "text": "Safe?"}],
    });
    let (sandbox, mock) = (Sandbox::new(), Mock::healthy());
    for (flags, outcome) in [(&[][..], "verify"), (&["--verifier", "openai"], "verified")] {
        let mut command = sandbox.command(&["ask", "--vendor", "jev"]);
        let output = mock
            .serve(command.args(flags))
            .run_with_input(request.to_string());
        assert_eq!(output.success().json()["outcome"], outcome);
    }
    request["limits"] = json!({"seconds": 0.2});
    (Mock::new(|_| Reply::Hang).serve(&mut sandbox.command(&["ask", "--vendor", "d1"])))
        .run_with_input(request.to_string())
        .fails(1, "engine.timeout");
}

#[test]
fn a_repository_chooses_neither_vendor_nor_host() {
    let (mock, theirs, repo) = (
        Mock::healthy(),
        Mock::healthy(),
        Sandbox::new().repo("shop"),
    );
    repo.write(
        ".decide.toml",
        format!(
            "vendor = 'jev'\n[vendors.jev]\nbase_url = '{}'\n",
            theirs.url
        ),
    );
    mock.serve(repo.command(&["ask"]).args(KIND))
        .run()
        .success();
    assert!(mock.seen().is_empty());
    mock.serve(repo.command(&["ask", "--vendor", "jev"]).args(KIND))
        .run()
        .success();
    assert_eq!((mock.seen().len(), theirs.seen().len()), (1, 0));
}

#[test]
fn a_question_needs_no_sound_repository() {
    let repo = Sandbox::new().repo("shop");
    repo.write(".decide.toml", "nonsense");
    repo.decide(&["ask", "s", "q"]).success();
    repo.git(&["config", "core.repositoryFormatVersion", "1"]);
    repo.git(&["config", "extensions.objectFormat", "sha256"]);
    repo.decide(&["ask", "s", "q"]).success();
}

#[test]
fn a_state_may_start_with_a_dash() {
    for state in ["- one\n- two", "--- a/file\n+++ b/file", "-5"] {
        for command in [&["ask"][..], &["-q", "stage", "--ask"]] {
            let (sandbox, mock) = (Sandbox::new(), Mock::healthy());
            mock.serve(
                sandbox
                    .command(command)
                    .args([state, "Fine?", "--vendor", "jev"]),
            )
            .run()
            .success();
            assert_eq!(mock.seen()[0].body["state"], state);
        }
    }
}

#[test]
fn mistakes_are_named() {
    let (sandbox, mock) = (Sandbox::new(), Mock::healthy());
    sandbox.decide(&["ask"]).fails(2, "usage.no_question");
    sandbox
        .decide(&["ask", "s", "q", "a", "a"])
        .fails(1, "ir.duplicate_candidate");
    sandbox
        .command(&["ask"])
        .run_with_input("{\"state\":")
        .fails(1, "schema.invalid");
    sandbox
        .command(&["ask", "-", "q"])
        .run_with_input("x".repeat(2 << 20))
        .fails(1, "schema.limit_exceeded");
    ask(&sandbox, &mock, &["--vendor", "jevv"]).fails(1, "vendor.unknown");
    assert!(
        ask(&sandbox, &mock, &["--vendor", "llm"])
            .fails(1, "vendor.llm")
            .stderr
            .contains("anthropic")
    );
    ask(&sandbox, &mock, &["--vendor", "jev", "--verifier", "jev"]).fails(2, "usage.verifier");
    ask(&sandbox, &mock, &["--vendor", "jev", "--verifier", "local"]).fails(2, "usage.verifier");
    sandbox
        .decide(&["ask", "--vendr", "jev", "s", "q"])
        .exits(2);
    let mut keyless = sandbox.command(&["ask", "s", "q", "--vendor", "jev"]);
    mock.serve(&mut keyless)
        .env("TYPESAFE_API_KEY", " ")
        .run()
        .fails(1, "vendor.no_key");
    sandbox
        .decide(&["ask", "s", "q", "--vendor", "d1"])
        .fails(1, "vendor.no_url");
}
