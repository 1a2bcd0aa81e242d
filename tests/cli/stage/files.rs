//! What the stage reads and writes.

use serde_json::{Value, json};

use super::{Case, ITEMS};
use crate::engine::mock::Mock;
use crate::support::{Run, write};

#[test]
fn with_no_key_it_decides_locally_and_a_second_run_asks_nothing() {
    let case = Case::new();
    let forecast = case.command(&["--dry-run"]).run().success();
    assert_eq!(forecast.stdout, "{\"items\": 17, \"to_ask\": 17}\n");
    assert!(!case.path("out").exists());

    assert_eq!(case.command(&[]).run().success().json()["asked"], ITEMS);
    assert_eq!(case.decisions("vendor"), ["local"; ITEMS]);
    let written = ["out/decisions.jsonl", "out/analysis.decided.json"].map(|file| case.read(file));
    let decided: Value = serde_json::from_str(&written[1]).unwrap();
    assert_eq!(decided["outliers"][5]["decision"]["vendor"], "local");
    assert_eq!(decided["recommendations"][4]["id"], "rec-fix-mcp/codex");
    assert_eq!(decided["recommendations"][4]["verdict"], "skip");

    assert_eq!(case.command(&[]).run().success().json()["asked"], 0);
    assert_eq!(
        ["out/decisions.jsonl", "out/analysis.decided.json"].map(|file| case.read(file)),
        written
    );
}

#[test]
fn files_as_people_save_them_have_the_same_hashes() {
    let case = Case::new();
    case.stub().success();
    case.edit("in/sessions.jsonl", "\"errors\":0", "\"errors\": -0");
    case.edit("in/sessions.jsonl", "41.5", "4.150E1");
    for file in [
        "in/sessions.jsonl",
        "in/impact.jsonl",
        "in/analysis.json",
        "out/decisions.jsonl",
    ] {
        write(
            case.path(file),
            format!(
                "\u{feff}{}",
                case.read(file).replace('\n', "\r\n\r\n").trim_end()
            ),
        );
    }
    let again = case.stub().success();
    assert_eq!((&again.json()["asked"], &*again.stderr), (&json!(0), ""));
}

#[test]
fn a_bad_input_is_located_before_anything_is_paid_for() {
    let mock = Mock::healthy();
    for (file, from, to, said) in [
        (
            "in/sessions.jsonl",
            "\"calls\":30",
            "\"calls\":\"30\"",
            "sessions.jsonl:3: invalid type",
        ),
        (
            "in/sessions.jsonl",
            "\"calls\":60",
            "\"calls\":-6",
            "sessions.jsonl:6: invalid",
        ),
        (
            "in/impact.jsonl",
            "abcdef2\"",
            "abcdef2",
            "impact.jsonl:2: ",
        ),
        (
            "in/analysis.json",
            "\"score\": 4.0",
            "\"score\": NaN",
            "analysis.json:48",
        ),
        (
            "in/analysis.json",
            "\"projects\"",
            "\"repos\"",
            "`totals.repos`",
        ),
        (
            "in/analysis.json",
            "robust_z",
            "mean",
            "expected `robust_z` (`outliers[0].method`",
        ),
    ] {
        let case = Case::new();
        case.edit(file, from, to);
        let output = case.run(&mock, &[]).fails(1, "stage.invalid_input");
        assert!(output.stderr.contains(said), "{output:#?}");
        assert!(!case.path("out").exists());
    }
    assert!(mock.seen().is_empty());
}

#[test]
fn an_outlier_may_have_no_group() {
    let case = Case::new();
    case.edit(
        "in/analysis.json",
        "\"group\": \"codex\"",
        "\"group\": null",
    );
    assert_eq!(case.stub().success().json()["unanswered"], 0);
    assert_eq!(case.decisions("subject")[0], "M-session-cost:-:s1");
}

#[test]
fn opentokenminis_config_and_variables_are_honoured() {
    let case = Case::new();
    let run = |config: Value| {
        write(case.path("config.json"), config.to_string());
        case.sandbox
            .command(&["stage", "--in", "in"])
            .env("OTM_CONFIG", "config.json")
            .run()
    };
    let decide = json!({"_why": 1, "vendor": "stub", "points": ["recommendation", "weather"]});
    let output = run(json!({"data_dir": "~/data", "decide": decide, "collector": {"port": 4318}}));
    assert_eq!(output.success().json()["items"], ITEMS - 6);
    assert!(case.path("home/data/analysis.decided.json").exists());

    run(json!({"decide": {"points": ["intent"]}})).fails(1, "stage.reserved_point");
    run(json!({"decide": {"vendor": "oracle"}})).fails(1, "vendor.unknown");
    run(json!({"decide": {"vendors": "stub"}})).fails(1, "stage.invalid_input");
    run(json!({"readers": {"paths": {"cursor": "x"}}})).fails(1, "stage.invalid_input");
    case.command(&["--config", "absent.json"])
        .run()
        .fails(1, "io.read");
    case.command(&["--max-calls", "-3"]).run().exits(2);
}

#[test]
fn one_question_needs_no_files() {
    let case = Case::new();
    let state = r#"Café: {"a":{"\u00e9":1e-05},"n":100.0}"#;
    let output = case
        .command(&["--vendor", "stub", "--ask", state, "Keep it?"])
        .run()
        .success();
    assert!(
        output.stdout.starts_with("{\n \"yes\": 0.348"),
        "{output:#?}"
    );
    let chosen = case
        .run(&Mock::healthy(), &["--ask", "s", "Kind?", "fix", "docs"])
        .success();
    assert_eq!(chosen.stdout, "{\n \"fix\": 0.9,\n \"docs\": 0.1\n}\n");
    assert!(!case.path("out").exists());
}
