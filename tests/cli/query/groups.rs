use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;
use crate::support::Transcript;

/// Every key that `--by` takes, from its own refusal of another.
fn keys(repo: &Repo) -> Vec<String> {
    let refusal = repo.decide(&["report", "--by", "author"]).exits(2).stderr;
    let (_, keys) = refusal.split_once("possible values: ").unwrap();
    let (keys, _) = keys.split_once(']').unwrap();
    keys.split(',').map(|key| key.trim().to_owned()).collect()
}

/// A session's models with their output tokens, and what became of its work.
fn sessions() -> impl Strategy<Value = Vec<(Vec<(usize, u32)>, u8)>> {
    let requests = prop::collection::vec((0..3usize, 1..90_000u32), 1..5);
    prop::collection::vec((requests, 0..4u8), 3..8)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3,
        rng_seed: RngSeed::Fixed(1),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_rows_of_every_key_add_up(sessions in sessions()) {
        sums_hold(&sessions);
    }
}

fn sums_hold(sessions: &[(Vec<(usize, u32)>, u8)]) {
    let repo = started();
    repo.write(
        ".decide.toml",
        "plans.claude-code = { price = 31, seats = 3 }\nplans.codex.price = 20",
    );
    for (index, (requests, ending)) in sessions.iter().enumerate() {
        let day = jiff::civil::date(2026, 2, 22) + jiff::Span::new().days(3 * index as i64);
        let next = day.tomorrow().unwrap();
        let name = format!("ent-{}-work{index}", 20 + index % 2);
        let mut session = Transcript::new(&name, &repo.path, &format!("{day}T23:59:45Z"));
        session.branch(&name).prompt("Work");
        for &(model, output) in requests {
            session.model(["claude-opus-4-6", "claude-haiku-4-5", "unheard-of"][model]);
            session
                .usage(json!({"input_tokens": 7, "output_tokens": output}))
                .replies(1);
        }
        let code = format!(
            "const SOME_VALUE_{index}: u8 = {index};\nconst OTHER_VALUE_{index}: u8 = 0;\n"
        );
        let files = [format!("api/{index}.rs"), format!("web/{index}.rs")];
        if *ending > 0 {
            session
                .write(&files[0], &code)
                .write(&files[1], &code.repeat(2));
            repo.git(&["switch", "-qc", &name]);
            repo.commit(
                &format!("{next}T00:10:00Z"),
                "Work",
                &[(&files[0], &code), (&files[1], &code.repeat(2))],
            );
            repo.git(&["switch", "-q", "main"]);
        }
        if *ending > 1 {
            merge(&repo, &name, index as u64 + 1, &format!("{next}T01:00:00Z"));
        }
        session
            .at(&format!("{next}T02:00:00Z"))
            .replies(usize::from(ending % 2))
            .save(&repo.sandbox);
    }
    repo.decide(&["run"]).success();

    for key in keys(&repo) {
        for scope in ["--until=2027-01", "--since=2026-02-26", "HEAD"] {
            let whole = report(&repo, &["--by", &key, scope]);
            let sum = |rows: &Value, field: &str| -> f64 {
                rows.as_array()
                    .unwrap()
                    .iter()
                    .map(|row| row[field].as_f64().unwrap_or_default())
                    .sum()
            };
            let rows = &whole["groups"]["rows"];
            let total = whole["total_usd"].as_f64().unwrap();
            assert!((sum(rows, "usd") - total).abs() < 1e-8, "{key} {scope}");
            assert!(
                (sum(rows, "fee_usd") - sum(&whole["plans"], "fee_usd")).abs() < 1e-8,
                "{key} {scope}"
            );
            if scope.starts_with("--until") {
                let csv = repo
                    .decide(&["report", "--by", &key, "--format", "csv"])
                    .success()
                    .stdout;
                let lines = csv::Reader::from_reader(csv.as_bytes()).into_records();
                let lines = Vec::from_iter(lines.map(Result::unwrap));
                let column = |index: usize| -> f64 {
                    lines
                        .iter()
                        .map(|it| it[index].parse::<f64>().unwrap())
                        .sum()
                };
                assert_eq!(
                    cents(&column(1).into()),
                    cents(&whole["total_usd"]),
                    "{csv}"
                );
                assert_eq!(column(2), 100.0, "{csv}");
            }
        }
    }
}

#[test]
fn a_session_that_changes_model_at_midnight_is_split_exactly() {
    let repo = started();
    Transcript::new("late", &repo.path, "2026-03-01T23:00:00Z")
        .prompt("Plan")
        .replies(3)
        .at("2026-03-02T01:00:00Z")
        .model("claude-haiku-4-5")
        .replies(5)
        .save(&repo.sandbox);
    repo.decide(&["run"]).success();
    assert_eq!(
        table(&repo, "--by model"),
        "claude-opus-4-6 30, claude-haiku-4-5 10"
    );
    assert_eq!(
        table(&repo, "--by MODEL --since 2026-03-02"),
        "claude-haiku-4-5 10"
    );
    assert_eq!(table(&repo, "--by week"), "2026-W09 30, 2026-W10 10");
    assert_eq!(rows(&repo, "--by week")[1]["monday"], "2026-03-02");
    assert_eq!(rows(&repo, "--by session")[0]["status"], "no commit");
}

#[test]
fn a_folder_gets_its_share_of_the_changed_lines() {
    let repo = started();
    let code = |lines| {
        String::from_iter((0..lines).map(|line| format!("const VALUE_{line}: u8 = {lines};\n")))
    };
    let files = [("src/api/tax.rs", &*code(15)), ("build.rs", &*code(5))];
    Transcript::new("tax", &repo.path, "2026-03-02T09:00:00Z")
        .prompt("Add tax")
        .write(files[0].0, files[0].1)
        .write(files[1].0, files[1].1)
        .save(&repo.sandbox);
    repo.commit("2026-03-02T09:30:00Z", "Add tax", &files);
    repo.decide(&["run"]).success();
    assert_eq!(table(&repo, "--by folder"), "src 15, (top level) 5");
    repo.write(".decide.toml", "report.folder_depth = 2");
    assert_eq!(table(&repo, "--by folder"), "src/api 15, (top level) 5");
}

#[test]
fn tickets_are_read_from_git_and_names_stay_text() {
    let repo = started();
    branch(&repo, "ann/ent-221-tax", &[("a", "2026-03-02T09", 5)]);
    branch(
        &repo,
        "=cmd|<b>,\"x\"",
        &[("ENT-221", "2026-03-03T09", 3), ("c", "2026-03-03T11", 1)],
    );
    repo.decide(&["run"]).success();
    assert_eq!(table(&repo, "--by ticket"), "ENT-221 80, (no ticket) 10");
    assert!(!format!("{:?}", crate::support::rows(&repo, "session")).contains("ann/"));
    for (format, escaped) in [
        ("csv", r#""'=cmd|<b>,""x""",0.40"#),
        ("markdown", "=cmd&#124;&lt;b&gt;"),
        ("html", "=cmd|&lt;b&gt;"),
    ] {
        let shown = text(&repo, &format!("report --by branch --format {format}"));
        assert!(shown.contains(escaped), "{shown}");
    }

    repo.write(".decide.toml", "report.ticket_pattern = 'tax'");
    assert_eq!(table(&repo, "--by ticket"), "TAX 50, (no ticket) 40");
    repo.write(".decide.toml", "report.ticket_pattern = '('");
    repo.decide(&["report", "--by", "ticket"])
        .fails(1, "config.invalid");
}

#[test]
fn a_title_comes_from_the_transcript_and_stays_out_of_the_ledger() {
    let repo = started();
    let transcript = Transcript::new("plan", &repo.path, "2026-03-02T09:00:00Z")
        .prompt("Plan")
        .replies(2)
        .record(json!({"type": "ai-title", "aiTitle": "Plan the tax rules"}))
        .save(&repo.sandbox);
    for command in ["run --by session", "report --by session", "sessions"] {
        assert!(
            text(&repo, command).contains("Plan the tax rules"),
            "{command}"
        );
    }
    std::fs::remove_file(transcript).unwrap();
    assert!(!text(&repo, "report --by session").contains("tax rules"));
}
