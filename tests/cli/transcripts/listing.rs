use serde_json::json;

use super::*;
use crate::support::{Run, write};

#[test]
fn the_table_lists_this_repository_and_all_lists_the_machine() {
    let sandbox = Sandbox::new();
    let (shop, other) = (sandbox.repo("shop"), sandbox.repo("other"));
    session("ours", &shop.path, 3).save(&sandbox);
    session("theirs", &other.path, 1).save(&sandbox);
    let table = shop.decide(&["sessions"]).success().stdout;
    let words = Vec::from_iter(table.lines().nth(1).unwrap().split_whitespace()).join(" ");
    assert!(
        words.starts_with("2026-03-02 09:00 ours Claude Code "),
        "{table}"
    );
    assert!(words.ends_with(" claude-opus-4-6 3 $0.30"), "{table}");
    assert!(
        table.contains("\n1 session: $0.30 (list prices of 20"),
        "{table}"
    );
    assert_eq!(calls(&sandbox.decide(ALL)), "ours:3 theirs:1");
    sandbox
        .decide(&["sessions"])
        .fails(1, "git.not_a_repository");
}

#[test]
fn a_row_has_every_field_of_sessions_jsonl() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("home/projects/team/shop");
    let mut transcript = session("a", &repo.path, 1);
    transcript
        .at("2026-03-02T10:00:00Z")
        .tool("mcp__tracker__find", json!({}), "ok", json!({}));
    transcript.save(&sandbox);
    let expected = json!({
        "v": 1, "session_id": "a", "harness": "claude-code",
        "project": "team/shop", "repo": "~/projects/team/shop", "user": null,
        "start": "2026-03-02T09:00:00Z", "end": "2026-03-02T10:00:00Z", "active_minutes": 5.0833,
        "calls": 2, "turns": 1, "errors": 0, "retries": 0, "subagent_cost": 0.0,
        "tokens": {
            "input": 0, "output": 4000, "cache_read": 200_000, "cache_write": 0, "reasoning": 0,
            "cache_write_5m": 0, "cache_write_1h": 0,
        },
        "cost": {"input": 0.0, "output": 0.1, "cache_read": 0.1, "cache_write": 0.0, "total": 0.2},
        "cost_basis": "list_price", "models": {"claude-opus-4-6": 0.2},
        "tools": {"mcp__tracker__find": 1}, "mcp": {"tracker": {"calls": 1, "errors": 0}},
        "sources": ["transcript"],
    });
    assert_eq!(sandbox.decide(ALL).json(), expected);
}

#[test]
fn each_harness_is_looked_for_where_its_variable_says() {
    let sandbox = Sandbox::new();
    for (variable, default, moved) in [
        ("CLAUDE_CONFIG_DIR", ".claude/projects", "projects"),
        (
            "CODEX_HOME",
            ".codex/archived_sessions",
            "archived_sessions",
        ),
        ("GEMINI_CLI_HOME", ".gemini/tmp", ".gemini/tmp"),
        ("XDG_DATA_HOME", ".local/share/opencode", "opencode"),
        ("PI_CODING_AGENT_DIR", ".pi/agent/sessions", "sessions"),
        ("PI_CODING_AGENT_SESSION_DIR", ".pi/agent/sessions", ""),
    ] {
        let names = |output: &Output, folder: PathBuf| {
            output
                .stderr
                .contains(folder.to_str().unwrap().trim_end_matches('/'))
        };
        assert!(
            names(&sandbox.decide(ALL), sandbox.home().join(default)),
            "{default}"
        );
        let output = sandbox
            .command(ALL)
            .env(variable, sandbox.path("elsewhere"))
            .run()
            .success();
        assert!(
            names(&output, sandbox.path("elsewhere").join(moved)),
            "{output:#?}"
        );
        assert!(!names(&output, sandbox.home().join(default)), "{output:#?}");
    }
}

#[test]
fn one_harness_can_be_chosen() {
    let sandbox = Sandbox::new();
    save(&sandbox, "a", 1);
    let reply = json!({"type": "message", "message": {"role": "assistant", "usage": {"input": 5}}});
    let header = json!({"type": "session", "id": "p"});
    write(
        sandbox.home().join(".pi/agent/sessions/p.jsonl"),
        format!("{header}\n{reply}\n"),
    );
    assert_eq!(calls(&sandbox.decide(ALL)), "a:1 p:1");
    assert_eq!(
        calls(&sandbox.decide(&[ALL, &["--harness", "pi"]].concat())),
        "p:1"
    );
}
