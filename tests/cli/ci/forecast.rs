//! The price of a change to the agents' instructions or settings, before it merges.

use serde_json::{Value, json};

use super::forge::{MAINTAINER, MARKER};
use super::project::{OPUS, Project, SONNET, assert_says, visible};

const SETTINGS: &str = ".claude/settings.json";
const CHEAPER: &str = r#"{"env": {"CLAUDE_CODE_SUBAGENT_MODEL": "sonnet"}}"#;

/// It makes 1,000 requests in the month, at $0.50 for a million cached tokens. So each 8,000
/// characters of instructions, which are 2,000 tokens, cost it $1.
fn team(files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    project.dev.commit("2026-01-06T09:00:00Z", "Rules", files);
    project.dev.agent_commit("long-ago", "2026-01-10T09", 100);
    for day in 1..=4 {
        let hour = format!("2026-03-0{day}T09");
        project.dev.agent_commit(&format!("day{day}"), &hour, 250);
    }
    project.land();
    project.share();
    project
}

fn text(chars: usize) -> String {
    "Use tabs!\n".repeat(chars / 10)
}

fn by_hand(project: &Project, files: &[(&str, &str)]) {
    project.dev.commit("2026-03-28T09:00:00Z", "By hand", files);
}

fn forecast(project: &Project, range: &str) -> Value {
    let report = project.dev.decide(&["report", range, "--format", "json"]);
    report.success().json()["forecast"].take()
}

fn row(path: &str, usd: f64) -> Value {
    json!({"path": path, "usd_per_30_days": usd})
}

#[test]
fn longer_instructions_written_by_hand_get_a_comment_with_their_price() {
    let project = team(&[("CLAUDE.md", &text(1000))]);
    by_hand(&project, &[("CLAUDE.md", &text(1400))]);
    project.on_pull(&project.push_pull(1, "main")).run();
    assert_eq!(project.forge.count("POST"), 0);
    assert_eq!(
        forecast(&project, "main..HEAD"),
        json!([row("CLAUDE.md", 0.05)])
    );

    by_hand(&project, &[("CLAUDE.md", &text(25_000))]);
    project.on_pull(&project.push_pull(1, "main")).run();
    let comment = project.forge.comment();
    assert_eq!(
        visible(&comment),
        [
            "### Agent cost: this changes what later sessions cost",
            "📈 This adds 24 KB to `CLAUDE.md`: about **$3.00 a month** for the team."
        ]
    );
    assert_eq!(comment, format!("{MARKER}\n{}", project.preview()));
    let shown = project.dev.decide(&["report", "main..HEAD"]).stdout;
    assert_says(&shown, "about $3.00 a month");
}

#[test]
fn only_what_the_teams_agents_load_at_the_start_is_priced_and_a_cut_is_credited() {
    let project = team(&[("CLAUDE.md", &text(40_000)), ("docs/style.md", &text(8000))]);
    let rules = format!(
        "@docs/style.md\n<!--{}-->{}",
        text(9000),
        text(16_000)[15..].to_owned()
    );
    let lazy = format!("---\npaths: [src]\n---\n{}", text(9000));
    by_hand(
        &project,
        &[
            ("CLAUDE.md", &rules),
            (".claude/rules/lazy.md", &lazy),
            ("src/CLAUDE.md", &text(9000)),
            ("GEMINI.md", &text(9000)),
        ],
    );
    assert_eq!(
        forecast(&project, "main..HEAD"),
        json!([row("CLAUDE.md", -3.0), row("docs/style.md", 1.0)])
    );
    assert_says(
        &project.preview(),
        "📉 This cuts 24 KB from `CLAUDE.md`, and changes 1 other instruction file: about \
         **$2.00 a month** less for the team.",
    );
}

#[test]
fn what_the_base_gained_meanwhile_is_not_the_branchs_doing() {
    let project = team(&[("CLAUDE.md", &text(1000))]);
    by_hand(&project, &[("a", "a")]);
    project.dev.git(&["switch", "-q", "main"]);
    by_hand(&project, &[("CLAUDE.md", &text(17_000))]);
    assert_eq!(forecast(&project, "main..feature"), json!([]));
    project.dev.git(&["switch", "-q", "feature"]);
    project.dev.git(&["merge", "-q", "--no-edit", "main"]);
    assert_eq!(forecast(&project, "main..feature"), json!([]));
    assert_eq!(
        forecast(&project, "main~..main"),
        json!([row("CLAUDE.md", 2.0)])
    );
}

#[cfg(unix)]
#[test]
fn a_linked_file_is_priced_under_the_name_that_was_edited() {
    let project = team(&[("AGENTS.md", &text(1000))]);
    std::os::unix::fs::symlink("AGENTS.md", project.dev.path.join("CLAUDE.md")).unwrap();
    project.dev.git(&["add", "CLAUDE.md"]);
    by_hand(&project, &[("AGENTS.md", &text(9000))]);
    assert_eq!(
        forecast(&project, "main..HEAD"),
        json!([row("AGENTS.md", 1.0)])
    );
}

#[test]
fn applying_advice_gets_its_saving_whichever_branch_the_job_has_checked_out() {
    let project = Project::new();
    project.delegate(1..=7, OPUS);
    project.land();
    project.delegate(8..=8, OPUS);
    by_hand(&project, &[(SETTINGS, CHEAPER)]);
    project.share();
    project.on_pull(&project.push_pull(1, "main")).run();
    let comment = project.forge.comment();
    assert_eq!(
        visible(&comment)[2..3],
        ["📉 This applies `rec-cheaper-subagents`: that saves the team **$16 a month**."]
    );
    assert_says(&comment, "set | Use a cheaper model for subagents");
    assert_eq!(
        forecast(&project, "main..HEAD")[0]["usd_per_30_days"],
        -16.0
    );
    project.on_comment(MAINTAINER, "/decide").run();
    assert_eq!(project.forge.comment(), comment);
}

#[test]
fn undoing_it_gets_the_cost_though_the_setting_lies_deeper_than_the_checkout() {
    let project = Project::new();
    project.delegate(1..=3, OPUS);
    (project.dev).commit("2026-03-03T18:00:00Z", "Apply", &[(SETTINGS, CHEAPER)]);
    project.delegate(4..=25, SONNET);
    project.land();
    project.share();
    by_hand(&project, &[(SETTINGS, "{}")]);
    project.on_pull(&project.push_pull(1, "main")).run();
    assert_says(
        &project.forge.comment(),
        "📈 This undoes `rec-cheaper-subagents`: that costs the team **$50 a month**.",
    );

    by_hand(&project, &[(SETTINGS, &format!("// Cheaper.\n{CHEAPER}"))]);
    assert_says(
        &project.preview(),
        "Claude Code ignores `.claude/settings.json`",
    );
}
