use serde_json::{Value, json};

use super::{CLAUDE, SUBAGENTS, read};
use crate::support::{Repo, Sandbox, write};

fn shop() -> Repo {
    let repo = Sandbox::new().repo("shop");
    repo.agent_commit("one", "2026-03-02T09", 3);
    repo
}

#[test]
fn a_file_as_people_save_it_only_gains_the_keys_and_comes_back_to_the_byte() {
    let repo = shop();
    for before in [
        "",
        "{}",
        "\u{feff}{\r\n\t\"env\": {\r\n\t\t\"A\": \"é\"\r\n\t},\r\n\t\"z\": [1,2]\r\n}",
        "{\n    // Ours.\n    \"model\": \"opus\" /* for now */\n}\n",
    ] {
        repo.write(CLAUDE, before);
        let shown = repo.decide(&["apply", SUBAGENTS, "--dry-run"]).success();
        assert!(
            shown.stdout.contains("_SUBAGENT_MODEL\": \"sonnet\""),
            "{shown:?}"
        );
        assert_eq!(read(&repo, CLAUDE), before);

        let applied = repo.decide(&["apply", SUBAGENTS]).success();
        assert_eq!(
            applied.stderr.contains("has a comment"),
            before.contains("//")
        );
        let after = read(&repo, CLAUDE);
        let mut rest = after.chars();
        assert!(
            before.chars().all(|kept| rest.any(|it| it == kept)),
            "{after}"
        );
        let again = repo.decide(&["apply", SUBAGENTS]).success();
        assert!(again.stdout.contains("already has"), "{again:?}");

        repo.decide(&["apply", SUBAGENTS, "--undo"]).success();
        assert_eq!(read(&repo, CLAUDE), before);
    }
}

#[test]
fn changes_are_undone_in_any_order_and_leave_no_file_behind() {
    let repo = shop();
    let ids = [SUBAGENTS, "rec-cap-tool-results", "rec-compact-earlier"];
    for id in ids {
        repo.decide(&["apply", id]).success();
    }
    let settings: Value = serde_json::from_str(&read(&repo, CLAUDE)).unwrap();
    assert_eq!(settings["env"]["MAX_MCP_OUTPUT_TOKENS"], "5000");
    repo.decide(&["apply", ids[0], "--undo"]).success();
    assert!(!read(&repo, CLAUDE).contains("SUBAGENT"));
    repo.decide(&["apply", "--undo"]).success();
    assert!(!repo.path.join(".claude").exists());
    assert_eq!(repo.git(&["for-each-ref", "refs/decide"]), "");
}

#[test]
fn undo_keeps_what_was_changed_since_and_needs_no_record() {
    let repo = shop();
    repo.write(CLAUDE, "{\n  \"promptCacheTtl\": \"5m\"\n}\n");
    repo.decide(&["apply", "rec-cache-lifetime"]).success();
    repo.decide(&["apply", SUBAGENTS]).success();
    repo.write(
        CLAUDE,
        read(&repo, CLAUDE).replacen('{', "{\n  \"a\": 1,", 1),
    );
    repo.decide(&["apply", "rec-cache-lifetime", "--undo"])
        .success();
    std::fs::remove_dir_all(repo.path.join(".git/decide")).unwrap();
    repo.decide(&["apply", SUBAGENTS, "--undo"]).success();
    assert_eq!(
        read(&repo, CLAUDE),
        "{\n  \"a\": 1,\n  \"promptCacheTtl\": \"5m\"\n}\n"
    );
}

#[test]
fn a_file_that_cannot_be_edited_is_left_alone() {
    let repo = shop();
    for bad in [&b"{\n\"a\": "[..], b"{\"env\": []}", b"\xff\xfe{\0}\0"] {
        repo.write(CLAUDE, bad);
        repo.decide(&["apply", SUBAGENTS])
            .fails(1, "apply.invalid_settings");
        assert_eq!(std::fs::read(repo.path.join(CLAUDE)).unwrap(), bad);
    }
    repo.decide(&["apply", "rec-nothing"])
        .fails(2, "usage.unknown_advice");
    let unused = repo.sandbox.repo("unused");
    unused
        .decide(&["apply", SUBAGENTS])
        .fails(2, "usage.no_agent");
}

#[cfg(unix)]
#[test]
fn a_link_out_of_the_work_tree_is_refused() {
    let repo = shop();
    let outside = repo.sandbox.path("outside");
    std::fs::create_dir(&outside).unwrap();
    for target in [&outside, &repo.path.join(".git")] {
        std::os::unix::fs::symlink(target, repo.path.join(".claude")).unwrap();
        repo.decide(&["apply", SUBAGENTS])
            .fails(1, "apply.outside_link");
        assert!(!target.join("settings.json").exists());
        std::fs::remove_file(repo.path.join(".claude")).unwrap();
    }
}

#[test]
fn it_says_where_the_agent_would_not_heed_the_setting() {
    let repo = shop();
    repo.write(".claude/settings.local.json", r#"{"promptCacheTtl": "5m"}"#);
    let overridden = repo
        .decide(&["apply", "rec-cache-lifetime"])
        .success()
        .stderr;
    assert!(overridden.contains("settings.local.json"), "{overridden}");

    repo.write(".codex/config.toml", "[mcp_servers.docs]\r\nurl = 'x'\r\n");
    let apply = |id: &str| {
        repo.decide(&["apply", &format!("{id}/codex")])
            .success()
            .stderr
    };
    assert!(apply("rec-compact-earlier").contains("not trusted"));
    let trust = format!(
        "[projects.'{}']\ntrust_level = 'trusted'\n",
        repo.path.display()
    );
    write(repo.sandbox.home().join(".codex/config.toml"), trust);
    assert_eq!(apply(SUBAGENTS), "");
    let text = read(&repo, ".codex/config.toml");
    let config: Value = toml::from_str(&text).unwrap();
    assert_eq!(config["model_auto_compact_token_limit"], 120_000);
    assert_eq!(
        config["agents"],
        json!({"default_subagent_model": "gpt-6.1-terra"})
    );
    assert_eq!(text.matches('\n').count(), text.matches("\r\n").count());
}

#[test]
fn what_cannot_be_written_is_told_instead() {
    let repo = shop();
    let habit = repo
        .decide(&["apply", "rec-fresh-after-break"])
        .success()
        .stdout;
    assert!(habit.contains("/compact"), "{habit}");
    // Pi's reserve depends on the model's window, and a wrong one does harm.
    let pi = repo
        .decide(&["apply", "rec-compact-earlier/pi"])
        .success()
        .stdout;
    assert!(pi.contains("modelOverrides"), "{pi}");
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}
