//! Sources in the report, the explanation and the page.

use serde_json::json;

use super::agents::claude_code;
use super::{project, sources, usd};
use crate::support::{Transcript, report};

#[test]
fn the_report_and_the_page_name_the_dearest_file() {
    let repo = project();
    claude_code(&repo).save(&repo.sandbox);
    let text = repo.decide(&[]).success().stdout;
    assert!(
        text.contains("$0.39  Files read (36%): src/schema.rs $0.39"),
        "{text}"
    );
    let page = repo
        .decide(&["report", "--format", "html"])
        .success()
        .stdout;
    for part in [
        "title=\"src/schema.rs: $0.39",
        "1 read of about 20k tokens",
        "<polygon",
    ] {
        assert!(page.contains(part), "{part}: {page}");
    }
}

#[test]
fn a_session_with_many_commits_is_explained_on_one_screen() {
    let repo = project();
    let mut transcript = claude_code(&repo);
    for hour in 10..22 {
        let file = format!("{hour}.rs");
        let code = String::from_iter((0..12).map(|line| format!("const A_{line}: u8 = {hour};\n")));
        transcript
            .at(&format!("2026-03-02T{hour}:00:00Z"))
            .prompt("More")
            .write(&file, &code);
        repo.commit(
            &format!("2026-03-02T{hour}:30:00Z"),
            "More",
            &[(&file, &code)],
        );
    }
    transcript.save(&repo.sandbox);
    repo.decide(&[]).success();
    let text = repo.decide(&["explain", "planted"]).success().stdout;
    assert!(text.lines().count() <= 30, "{text}");
    for part in [
        "request 4: +20k tokens, chiefly src/schema.rs",
        "5 other commits",
    ] {
        assert!(text.contains(part), "{text}");
    }
    let all = repo
        .decide(&["explain", "planted", "--evidence"])
        .success()
        .stdout;
    assert_eq!(all.matches("counts from 0.50").count(), 12, "{all}");
}

#[test]
fn a_source_that_the_team_seldom_pays_for_is_larger_than_usual() {
    let repo = project();
    for day in 10..16 {
        Transcript::new(
            &format!("usual-{day}"),
            &repo.path,
            &format!("2026-02-{day}T09:00:00Z"),
        )
        .prompt("Hello")
        .replies(3)
        .save(&repo.sandbox);
    }
    claude_code(&repo).save(&repo.sandbox);
    repo.decide(&[]).success();
    let text = repo.decide(&["explain", "planted"]).success().stdout;
    assert!(
        text.contains("Larger than usual: src/schema.rs $0.39 (36%); cargo test output"),
        "{text}"
    );
}

#[test]
fn every_format_gives_a_sources_cost_uses_and_size() {
    let repo = project();
    claude_code(&repo).save(&repo.sandbox);
    repo.decide(&[]).success();
    let by_source = |format| {
        let args = ["report", "--by", "source", "--format", format];
        repo.decide(&args).success()
    };
    let row = &by_source("json").json()["groups"]["rows"][0];
    let facts = ["kind", "name", "sessions", "uses", "tokens"].map(|field| &row[field]);
    assert_eq!(json!(facts), json!(["file", "src/schema.rs", 1, 1, 20_000]));
    let csv = by_source("csv").stdout;
    assert!(csv.contains(",0,file,1,1,20000\n"), "{csv}");
    for format in ["text", "markdown", "html"] {
        let text = by_source(format).stdout;
        assert!(text.contains("cargo test output"), "{text}");
        assert!(text.contains("1 run of about 8.0k tokens"), "{text}");
    }
}

#[test]
fn a_period_pays_only_for_what_its_own_requests_carried() {
    let repo = project();
    claude_code(&repo)
        .at("2026-03-03T09:00:00Z")
        .usage(json!({"cache_read_input_tokens": 50_300}))
        .replies(10)
        .save(&repo.sandbox);
    repo.decide(&[]).success();
    let report = report(&repo, &["--by", "source", "--since", "2026-03-03"]);
    let rows = report["groups"]["rows"].as_array().unwrap();
    let file = usd(rows, "file", "src/schema.rs").unwrap();
    assert!((file - 0.1).abs() < 1e-6, "{rows:#?}");
}

#[test]
fn a_file_read_in_a_work_tree_that_is_gone_has_its_name_in_the_repository() {
    let repo = project();
    let files = ["src/a.rs", "src/b.rs", "src/c.rs", "src/schema.rs"];
    repo.commit(
        "2026-02-02T08:00:00Z",
        "More",
        &files.map(|name| (name, "//\n")),
    );
    let mut transcript = Transcript::new("elsewhere", &repo.path, "2026-03-02T09:00:00Z");
    let gone = files.map(|name| format!("/gone/feature/{name}"));
    let reads = gone
        .iter()
        .map(String::as_str)
        .chain(["/gone/other-project/src/a.rs"]);
    for (step, path) in reads.chain(["/last"]).enumerate() {
        let usage = json!({"input_tokens": 10_000 + 1000 * step, "output_tokens": 10});
        transcript
            .usage(usage)
            .shell(&format!("cat {path}"), &"word".repeat(990));
    }
    transcript.save(&repo.sandbox);
    repo.decide(&[]).success();
    let rows = sources(&repo, "elsewhere");
    for name in files.into_iter().chain(["/gone/other-project/src/a.rs"]) {
        assert!(usd(&rows, "file", name).is_some(), "{name}: {rows:?}");
    }
}
