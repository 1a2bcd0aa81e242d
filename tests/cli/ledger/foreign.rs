//! Rows and files that this version did not write.

use serde_json::json;

use super::*;

fn recorded() -> Repo {
    let repo = Sandbox::new().repo("app");
    record(&repo, "ours", "2026-03-02T09");
    repo
}

#[test]
fn bad_rows_are_skipped_and_every_format_says_so() {
    let repo = recorded();
    let mut newer = rows(&repo, "session").remove(0);
    let mut absurd = newer.clone();
    newer["v"] = json!(2);
    absurd["records"] = json!(999);
    absurd["segments"][0]["work"]["cost"]["output"] = json!(5e8);
    let oversized = json!({"v": 1, "kind": "session", "key": "k", "x": "x".repeat(1_000_000)});
    let deep = "[".repeat(50_000);
    let file = format!("{newer}\n{absurd}\n{{\"torn\n{{\"v\":1,\"a\":{deep}\n{oversized}\n");
    plant(&repo, "v1/2026/03/02/foreign.jsonl", &file);

    assert_eq!(report(&repo, &[])["total_usd"], 0.3);
    let reasons = "1 from a newer git-decide, 2 malformed, 1 oversized, 1 with absurd figures";
    for format in ["text", "markdown"] {
        let shown = repo
            .decide(&["report", "--format", format])
            .success()
            .stdout;
        let shown = shown.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(
            shown.contains("partial") && shown.contains("1 oversized"),
            "{shown}"
        );
    }
    let doctor = repo.decide(&["doctor"]).success().stdout;
    assert!(
        doctor.contains(reasons) && doctor.contains("foreign.jsonl:1"),
        "{doctor}"
    );
}

#[test]
fn a_file_that_an_editor_saved_is_read() {
    let repo = recorded();
    let row = rows(&repo, "session")
        .remove(0)
        .to_string()
        .replace("ours", "theirs");
    plant(
        &repo,
        "v1/2026/03/02/saved.jsonl",
        &format!("\u{feff}\r\n{row}\r\n\r\n"),
    );
    assert_eq!(report(&repo, &[])["total_usd"], 0.6);
}

#[test]
fn unknown_paths_are_carried_through_runs_and_syncs() {
    let remote = remote();
    let (ann, bob) = (teammate(&remote, "ann"), teammate(&remote, "bob"));
    record(&ann, "first", "2026-03-02T09");
    ann.decide(&["sync"]).success();
    plant(&remote, "v2/anything.bin", "from the future");

    record(&bob, "second", "2026-03-02T11");
    bob.decide(&["sync"]).success();
    record(&bob, "third", "2026-03-03T11");
    bob.decide(&["sync"]).success();
    assert_eq!(
        remote.git(&["show", &format!("{LEDGER}:v2/anything.bin")]),
        "from the future"
    );
    assert!(bob.decide(&["report"]).success().stdout.contains("newer"));
}

#[test]
fn a_file_in_the_place_of_a_folder_stops_no_one() {
    let repo = recorded();
    plant(&repo, "v1/2026/04", "in the way");
    record(&repo, "later", "2026-04-02T09");
    assert_eq!(sessions(&repo), ["later", "ours"]);
}

#[test]
fn the_rows_of_an_unknown_agent_count_in_every_view() {
    let repo = Sandbox::new().repo("app");
    repo.commit(
        "2026-03-01T08:00:00Z",
        "Start",
        &[(".decide.toml", "review.limit = 0.1")],
    );
    record(&repo, "theirs", "2026-03-02T09");
    let ours =
        Vec::from_iter(["session", "link"].map(|kind| rows(&repo, kind).remove(0).to_string()));
    tamper(&repo, "deleteall\n");
    plant(
        &repo,
        "v1/2026/03/02/newer.jsonl",
        &ours.join("\n").replace("claude-code", "next-agent"),
    );

    let whole = report(&repo, &["--strict"]);
    assert_eq!(whole["total_usd"], 0.3);
    assert_eq!(whole["commits"][0]["sessions"][0]["harness"], "next-agent");
    for (args, words) in [
        ("report", "$0.30"),
        ("report --format html", "$0.30"),
        ("report --format markdown", "| next-agent |"),
        ("report HEAD~..HEAD", "$0.30 is over the $0.10 limit"),
        ("explain theirs", "next-agent/theirs: $0.30"),
    ] {
        let shown = repo
            .decide(&Vec::from_iter(args.split(' ')))
            .success()
            .stdout;
        assert!(shown.contains(words), "{args}: {shown}");
    }
    repo.decide(&["export", "out"]).success();
    let exported = std::fs::read_to_string(repo.path.join("out/sessions.jsonl")).unwrap();
    assert!(exported.contains("next-agent"));
}
