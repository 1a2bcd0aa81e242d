//! What a reviewer sees with the fold shut.

use serde_json::json;

use super::forge::MARKER;
use super::project::{OPUS, Project, assert_says, visible};
use super::replies::BLOCK;
use crate::support::Transcript;

const FOLD: &str = "<details><summary>Sources, verdicts and questions</summary>";

/// A team whose usual session costs $1.
fn team(config: &str) -> Project {
    let project = Project::with_config(config);
    for day in 1..=6 {
        let hour = format!("2026-03-0{day}T09");
        project.dev.agent_commit(&format!("usual{day}"), &hour, 10);
    }
    project.land();
    project
}

fn comment(project: &Project) -> String {
    project.share();
    project.on_pull(&project.push_pull(1, "main")).run();
    project.forge.comment()
}

/// A session that reads a file of 40,000 tokens, runs a test of 20,000, and carries both.
fn dear_commit(project: &Project, file: &str) {
    dear_session(project, file, 199).save(&project.dev.sandbox);
}

fn dear_session(project: &Project, file: &str, replies: usize) -> Transcript {
    let code = String::from_iter((0..12).map(|line| format!("const DEAR_{line}: u32 = 7;\n")));
    let context = |tokens: u64| json!({"cache_read_input_tokens": tokens, "output_tokens": 0});
    let path = project.dev.path.join(file);
    let mut session = Transcript::new("dear", &project.dev.path, "2026-03-08T09:00:00Z");
    session
        .usage(context(10_000))
        .prompt("Mend the rates")
        .tool(
            "Read",
            json!({"file_path": path}),
            &"word".repeat(40_000),
            json!({}),
        )
        .usage(context(50_000))
        .shell("cargo test", &"word".repeat(20_000))
        .usage(context(70_000))
        .replies(replies)
        .write(file, &code);
    (project.dev).commit("2026-03-08T10:00:00Z", "Mend", &[(file, &code)]);
    session
}

#[test]
fn a_usual_pull_request_gets_three_lines_and_every_verdict_in_the_fold() {
    let project = team("");
    project.dev.agent_commit("parser", "2026-03-08T09", 12);
    let comment = comment(&project);
    assert_eq!(
        visible(&comment),
        [
            "### Agent cost: $1.20, about the usual",
            "1 session behind 1 of 1 commit; list prices.",
            FOLD
        ]
    );
    let report = project.dev.decide(&["report", "--format", "json"]).json();
    for advice in report["recommendations"].as_array().unwrap() {
        assert_says(&comment, advice["title"].as_str().unwrap());
    }
}

#[test]
fn a_dear_one_names_its_sources_and_files_only_if_they_are_shared() {
    for shares_files in [false, true] {
        let project = team("");
        (project.dev).git(&[
            "config",
            "decide.ledger.shareFiles",
            &shares_files.to_string(),
        ]);
        dear_commit(&project, "rates|<b>.rs");
        let comment = comment(&project);
        let shown = visible(&comment).join("\n");
        assert_says(&shown, "### Agent cost: $7.03, 7.0× the usual");
        assert_says(&shown, "| `cargo test` output, 20k tokens a run | $2.00 |");
        assert_says(&shown, "`git decide explain dear`");
        let file = match shares_files {
            true => "| `rates??b?.rs`, 40k tokens a read | $4.02 |",
            false => "| Files read | $4.02 |",
        };
        assert_says(&shown, file);
        assert_eq!(comment.contains("rates"), shares_files);
        assert_eq!(comment, format!("{MARKER}\n{}", project.preview()));
    }
}

#[test]
fn no_figure_exceeds_the_cost_though_causes_offset_each_other() {
    let cheap = team("");
    cheap.dev.agent_commit("typo", "2026-03-08T09", 1);
    let dear = team("");
    dear_commit(&dear, "rates.rs");
    let figure = regex::Regex::new(r"\$([\d.]+-)?(\d+(\.\d+)?)").unwrap();
    for (project, cost) in [(cheap, 0.1), (dear, 7.03)] {
        let comment = comment(&project);
        for found in figure.captures_iter(&comment) {
            assert!(found[2].parse::<f64>().unwrap() <= cost, "{comment}");
        }
    }
}

#[test]
fn advice_shows_only_where_it_would_have_paid() {
    let project = Project::new();
    project.delegate(1..=7, OPUS);
    project.land();
    project.dev.agent_commit("parser", "2026-03-08T09", 50);
    let without_subagents = comment(&project);
    assert_eq!(visible(&without_subagents).len(), 3, "{without_subagents}");
    assert_says(
        &without_subagents,
        "✅ suggest (0.95) | Use a cheaper model for subagents",
    );
    assert!(!without_subagents.contains("Input needed"));

    project.land();
    project.delegate(9..=9, OPUS);
    assert_eq!(
        visible(&comment(&project))[2..],
        [
            "✅ **Use a cheaper model for subagents** (0.95): $2.00 here, $16 a month. \
             `git decide apply rec-cheaper-subagents`",
            FOLD
        ]
    );
}

#[test]
fn nothing_is_compared_while_most_commits_have_no_known_cost() {
    let project = team("");
    project.dev.agent_commit("parser", "2026-03-08T09", 12);
    for file in ["a", "b"] {
        let message = "Add\n\nCo-Authored-By: Claude <noreply@anthropic.com>";
        (project.dev).commit("2026-03-12T09:00:00Z", message, &[(file, file)]);
    }
    let comment = comment(&project);
    assert_eq!(
        visible(&comment),
        [
            "### Agent cost: $1.20",
            "1 session behind 1 of 3 commits; list prices, not counting 2 commits by an agent.",
            FOLD
        ]
    );
    assert_says(&comment, "Too much of its cost is unknown");
}

#[test]
fn a_block_and_the_way_past_it_are_never_folded_but_a_limit_that_holds_is_silent() {
    let project = team(BLOCK);
    dear_commit(&project, "rates.rs");
    let blocked = comment(&project);
    let shown = visible(&blocked);
    assert!(shown.len() <= 14, "{blocked}");
    for words in [
        "This pull request is blocked",
        "`/decide Q1: A` to continue",
    ] {
        assert_says(&shown.join("\n"), words);
    }

    let (project, _) = Project::with_pull("review.limit = 'block over $100'");
    let comment = comment(&project);
    assert_eq!(visible(&comment).len(), 3, "{comment}");
    assert_eq!(comment, format!("{MARKER}\n{}", project.preview()));
}

#[test]
fn the_readme_shows_a_dear_comment_as_it_is() {
    let project = Project::new();
    project
        .dev
        .git(&["config", "decide.ledger.shareFiles", "true"]);
    project.delegate(1..=7, OPUS);
    project.land();
    let usage = json!({"input_tokens": 100_000, "output_tokens": 380_000});
    let reply = json!({"id": "helper", "model": OPUS, "content": [], "usage": usage});
    dear_session(&project, "src/billing/rates.rs", 610)
        .record(json!({"type": "assistant", "isSidechain": true, "agentId": "a", "message": reply}))
        .save(&project.dev.sandbox);
    let rules = "Use tabs!\n".repeat(2400);
    (project.dev).commit("2026-03-08T10:05:00Z", "Rules", &[("CLAUDE.md", &rules)]);
    let comment = comment(&project);
    let shown = visible(&comment);
    let readme = include_str!("../../../README.md");
    let quoted = readme.lines().filter_map(|line| line.strip_prefix("> "));
    let quoted = Vec::from_iter(quoted.take(shown.len() - 1).chain([FOLD]));
    assert_eq!(quoted, shown, "{}", shown.join("\n"));
}
