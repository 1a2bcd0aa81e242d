//! `status --line`. A test measures first, or waits, so that none depends on how soon a renewal ends.

use std::fs;

use super::*;
use crate::hooks::eventually;
use crate::support::write;

#[test]
fn a_redraw_reads_only_the_new_bytes_and_counts_each_request_once() {
    let repo = shop();
    let mut live = session(&repo, "live", &ago(2));
    let file = live.replies(4).save(&repo.sandbox);
    status(&repo);
    let input = event(&repo, &file);
    assert!(
        line(&repo, &input)
            .starts_with("$0.40 session · $0.40 branch · 100k context, $0.05 a request")
    );

    // The last reply goes on and doubles its output, two more follow, and a line is half written.
    let before = fs::read_to_string(&file).unwrap();
    let last_block = before.lines().last().unwrap().replace(":2000", ":4000");
    let later = fs::read_to_string(live.replies(2).save(&repo.sandbox)).unwrap();
    let added = format!("{last_block}\n{}", &later[before.len()..]);
    write(&file, format!("{before}{added}{{\"type\":\"assi"));
    let mut command = repo.command(&["status", "--line", "-v"]);
    let output = command.run_with_input(input.to_string());
    assert!(
        output.stdout.starts_with("$0.65 session · $0.65 branch"),
        "{output:?}"
    );
    assert!(
        output
            .stderr
            .contains(&format!("read {} new bytes", added.len())),
        "{output:?}"
    );

    let mut subagent = Transcript::new("live", &repo.path, &ago(0)).copied_to("subagent");
    let elsewhere = Sandbox::new();
    let records = fs::read_to_string(subagent.replies(1).save(&elsewhere)).unwrap();
    let records = records.replacen('{', r#"{"isSidechain":true,"agentId":"a1","#, 1);
    write(
        file.with_extension("").join("subagents/agent-a1.jsonl"),
        records,
    );
    assert!(line(&repo, &input).starts_with("$0.75 session · $0.75 branch"));
    assert_eq!(cents(&status(&repo)["session"]["usd"]), 75);
}

#[test]
fn the_first_redraw_measures_and_follows_a_change_of_branch() {
    let repo = shop();
    repo.agent_commit("first", "2026-03-02T09", 4);
    let file = session(&repo, "live", "2026-03-02T11:00:00Z")
        .replies(2)
        .save(&repo.sandbox);
    let input = event(&repo, &file);
    eventually(|| line(&repo, &input).starts_with("$0.20 session · $0.60 branch"));
    repo.git(&["checkout", "-qb", "vat", "main"]);
    assert!(!line(&repo, &input).contains("$0.60"));
    eventually(|| line(&repo, &input).starts_with("$0.20 session · $0.00 branch"));
    assert_eq!(repo.git(&["for-each-ref", "refs/decide"]), "");
}

#[test]
fn a_transcript_outside_the_agents_folders_is_followed_too() {
    let repo = shop();
    let file = repo.sandbox.path("live.jsonl");
    let saved = session(&repo, "live", "2026-03-02T11:00:00Z")
        .replies(2)
        .save(&repo.sandbox);
    fs::rename(saved, &file).unwrap();
    eventually(|| line(&repo, &event(&repo, &file)).starts_with("$0.20 session · $0.20 branch"));
}

#[test]
fn without_input_it_finds_the_session_and_gives_an_old_one_no_advice() {
    let repo = shop();
    session(&repo, "live", "2026-03-02T11:00:00Z")
        .replies(2)
        .save(&repo.sandbox);
    status(&repo);
    assert_eq!(
        repo.decide(&["status", "--line"]).stdout,
        "$0.20 session · $0.20 branch\n"
    );
}

#[test]
fn a_hint_needs_real_money_at_stake() {
    for (tokens, idle_minutes, ending) in [
        (40_000, 90, "40k context, $0.02 a request"),
        (40_000, 55, "40k context, $0.02 a request"),
        (100_000, 5, "100k context, $0.05 a request"),
        (100_000, 55, " min (+$0.95)"),
        (
            100_000,
            90,
            "100k context · cold cache: $1.00 to go on, /clear saves $0.80",
        ),
        (400_000, 5, "/compact pays back in 4 requests"),
    ] {
        let repo = shop();
        let file = large_session(&repo, tokens, idle_minutes).save(&repo.sandbox);
        status(&repo);
        let line = line(&repo, &event(&repo, &file));
        assert!(line.ends_with(ending), "{line}");
    }
}

#[test]
fn the_agents_word_on_its_cache_a_compaction_and_the_width_are_heeded() {
    let repo = shop();
    let mut live = large_session(&repo, 100_000, 90);
    let mut input = event(&repo, &live.save(&repo.sandbox));
    status(&repo);
    let mut narrow = repo.command(&["status", "--line"]);
    let narrow = narrow
        .env("COLUMNS", "80")
        .run_with_input(input.to_string())
        .stdout;
    assert!(
        narrow.contains("branch · cold cache") && narrow.chars().count() <= 81,
        "{narrow}"
    );
    input["prompt_cache"] = json!({"expires_at": Timestamp::now().as_second() + 3000});
    assert!(line(&repo, &input).ends_with("$0.05 a request"));
    live.record(json!({"type": "system", "subtype": "compact_boundary"}))
        .save(&repo.sandbox);
    eventually(|| line(&repo, &input).ends_with(" branch"));
}

#[test]
fn on_any_fault_it_prints_what_it_has() {
    let repo = shop();
    let file = session(&repo, "live", "2026-03-02T11:00:00Z")
        .replies(2)
        .save(&repo.sandbox);
    status(&repo);
    let input = event(&repo, &file);
    repo.write(".git/decide/record.mutex", "");
    let lock = fs::File::open(repo.path.join(".git/decide/record.mutex")).unwrap();
    lock.lock().unwrap();
    repo.write(".decide.toml", "not = [toml");
    let cache = repo.sandbox.home().join(".cache/git-decide");
    for entry in fs::read_dir(cache.join("status")).unwrap() {
        write(entry.unwrap().path(), "{\"time\":");
    }
    eventually(|| line(&repo, &input).starts_with("$0.20 session · $0.20 branch"));

    let mut no_cache = repo.command(&["status", "--line"]);
    no_cache.env("XDG_CACHE_HOME", repo.path.join("README"));
    assert!(
        no_cache
            .run_with_input(input.to_string())
            .success()
            .stdout
            .starts_with("$0.20 session")
    );
    let gone = json!({"session_id": "x", "transcript_path": "/no/such", "cwd": "/no/such", "cost": {"total_cost_usd": 1.5}});
    assert_eq!(line(&repo, &gone), "$1.50 session");
    for junk in [
        &b"{\"session_id\":"[..],
        b"\xff\0",
        b"[]",
        br#"{"transcript_path":7,"cwd":[]}"#,
    ] {
        let output = repo
            .command(&["status", "--line"])
            .run_with_input(junk)
            .success();
        assert!(output.stdout.starts_with("$0.20 session"), "{output:?}");
    }
}
