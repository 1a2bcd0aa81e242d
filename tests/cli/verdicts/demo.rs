use walkdir::WalkDir;

use crate::support::{Run, Sandbox, write};

#[test]
fn the_demo_has_news_and_leaves_the_machine_as_it_was() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("mine");
    repo.agent_commit("mine", "2026-03-02T09", 3);
    // Reading either of these would be reported.
    write(
        sandbox.home().join(".claude/projects/x/torn.jsonl"),
        "{\n{\n",
    );
    repo.write(".decide.toml", "not toml");
    let files = || {
        let entries = WalkDir::new(sandbox.path("")).sort_by_file_name();
        entries
            .into_iter()
            .map(|entry| entry.unwrap().into_path())
            .collect::<Vec<_>>()
    };
    let before = files();

    let output = repo.decide(&["demo", "-q", "--format", "json"]).success();
    assert_eq!(output.stderr, "");
    assert_eq!(files(), before);
    let report = output.json();
    assert_eq!(report["outliers"][0]["choice"], "agent_loop");
    assert_eq!(report["recommendations"][0]["verdict"], "suggest");
    for fate in [
        "shipped_usd",
        "unmerged_usd",
        "reverted_usd",
        "unattributed_usd",
    ] {
        assert!(report[fate].as_f64().unwrap() > 1.0, "{fate}");
    }
}

#[test]
fn a_kept_demo_answers_other_commands_and_is_never_overwritten() {
    let sandbox = Sandbox::new();
    let shown = sandbox.decide(&["demo", "--keep", "shop"]).success().stdout;
    let shop = sandbox.open("shop");
    assert_eq!(shop.git(&["status", "--porcelain"]), "");
    assert_eq!(shop.decide(&["report"]).success().stdout, shown);
    let branch = shop.decide(&["report", "main..returns"]).success().stdout;
    assert!(branch.contains("Above the usual"), "{branch}");
    sandbox
        .decide(&["demo", "--keep", "shop"])
        .fails(2, "usage.not_empty");
}

#[test]
fn the_readme_shows_the_report_as_it_is() {
    let sandbox = Sandbox::new();
    let mut demo = sandbox.command(&["demo"]);
    let report = demo.env("COLUMNS", "96").run().success().stdout;
    assert!(
        include_str!("../../../README.md").contains(&report),
        "{report}"
    );
}
