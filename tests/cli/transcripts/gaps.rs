//! What a total leaves out is said, and never passes for nothing.

use super::*;
use crate::support::{Repo, write};

fn text(repo: &Repo, args: &[&str]) -> String {
    let words = repo.decide(args).stdout;
    Vec::from_iter(words.split_whitespace()).join(" ")
}

#[test]
fn an_estimate_stands_beside_the_total_and_makes_a_guardrail_ask() {
    let repo = Sandbox::new().repo("shop");
    let config = "[review]\nlimit = 'block over $0.50'\n";
    repo.commit("2026-03-01T09:00:00Z", "Start", &[(".decide.toml", config)]);
    repo.git(&["switch", "-qc", "tax"]);
    let code: String = (0..12)
        .map(|line| format!("RATE_OF_REGION_{line} = 1\n"))
        .collect();
    session("a", &repo.path, 1)
        .branch("tax")
        .model("claude-opus-99")
        .replies(49)
        .write("tax.py", &code)
        .save(&repo.sandbox);
    repo.commit("2026-03-02T09:30:00Z", "Add tax", &[("tax.py", &code)]);
    repo.decide(&["run"]).success();

    let report = repo
        .decide(&["report", "main..tax", "--format", "json"])
        .json();
    assert_eq!(report["total_usd"], 0.1);
    assert!(report["estimated_usd"].as_f64().unwrap() > 1.0, "{report}");
    assert_eq!(report["guardrail"]["verdict"], "abstain", "{report}");
    let shown = text(&repo, &["report", "main..tax"]);
    assert!(
        shown.contains("Agent cost: $0.10, plus an estimated $"),
        "{shown}"
    );
    assert!(shown.contains("claude-opus-99 (5.1M tokens)"), "{shown}");
    assert!(
        shown.contains("would put it over the $0.50 limit"),
        "{shown}"
    );
    assert!(
        !shown.contains("No advice") && !shown.contains("× the usual"),
        "{shown}"
    );
}

#[test]
fn an_agent_that_cannot_be_read_is_named_once() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("shop");
    let message = "Start\n\nCo-authored-by: factory-droid[bot] <bot@example.com>";
    repo.commit("2026-03-01T09:00:00Z", message, &[]);
    write(sandbox.home().join(".factory/sessions/a.jsonl"), "{}");
    write(sandbox.home().join(".local/share/amp/threads/a.json"), "{}");
    write(
        sandbox
            .home()
            .join(".cursor/projects/shop/agent-transcripts/a/a.jsonl"),
        "{}",
    );
    std::fs::create_dir_all(sandbox.home().join(".kiro/sessions")).unwrap();
    let sentence = "cannot be read: Amp, Cursor, Droid (1 commit).";
    assert!(text(&repo, &["run"]).contains(sentence));
    repo.agent_commit("a", "2026-03-02T09", 2);
    for command in ["run", "report", "doctor"] {
        let shown = text(&repo, &[command]);
        for (agent, times) in [("Amp", 1), ("Droid", 1), ("Kiro", 0)] {
            assert_eq!(shown.matches(agent).count(), times, "{shown}");
        }
    }
}
