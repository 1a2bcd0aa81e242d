//! Sources in the report, the explanation and the page.

use super::agents::claude_code;
use super::project;
use crate::support::Transcript;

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
