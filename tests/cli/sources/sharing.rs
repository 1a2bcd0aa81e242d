//! What of the bill leaves the machine, and what stays on it.

use std::fs;

use serde_json::json;

use super::agents::{claude_code, price};
use super::{project, sources, usd};
use crate::support::{LEDGER, Repo, frozen_ledger, rows};

/// A clone with the ledger and no transcript or local state.
fn teammate(repo: &Repo) -> Repo {
    let clone = repo.sandbox.clone_repo(repo, "teammate");
    clone.git(&["fetch", "-q", "origin", &format!("{LEDGER}:{LEDGER}")]);
    clone
}

/// It also reads an untracked file and runs a private script.
fn record(repo: &Repo) {
    let usage = |fresh| json!({"input_tokens": fresh, "cache_read_input_tokens": 50_200, "output_tokens": 100});
    let text = "word".repeat(9000);
    let mut transcript = claude_code(repo);
    transcript
        .usage(usage(100))
        .shell("cat zebra.env; ./zebra.sh --zebra", &text);
    transcript.usage(usage(9200)).replies(1);
    let file = transcript.save(&repo.sandbox);
    repo.decide(&[]).success();
    fs::remove_file(file).unwrap();
    repo.decide(&[]).success();
}

#[test]
fn files_are_named_at_home_and_are_only_a_kind_to_a_teammate() {
    let repo = project();
    record(&repo);
    let own = sources(&repo, "planted");
    assert!(usd(&own, "file", "src/schema.rs").is_some());
    assert!(usd(&own, "command", "zebra.sh").is_some());

    let row = json!(rows(&repo, "session")).to_string();
    assert!(!row.contains("zebra") && !row.contains("file:"), "{row}");
    let theirs = sources(&teammate(&repo), "planted");
    let files = price(20_000, 31) + price(4500, 0);
    assert!((usd(&theirs, "file", "other files").unwrap() / files - 1.0).abs() < 0.01);
    for (kind, name) in [
        ("command", "cargo test"),
        ("mcp", "docs"),
        ("instructions", "CLAUDE.md"),
    ] {
        let difference = usd(&theirs, kind, name).unwrap() - usd(&own, kind, name).unwrap();
        assert!(difference.abs() < 0.001, "{name}");
    }
}

#[test]
fn shared_files_are_hashes_of_tracked_paths_which_a_teammate_can_name() {
    let repo = project();
    repo.git(&["config", "decide.ledger.shareFiles", "true"]);
    record(&repo);
    let row = json!(rows(&repo, "session")).to_string();
    assert!(!row.contains("zebra") && !row.contains("schema"), "{row}");
    assert_eq!(row.matches("file:").count(), 1, "{row}");
    let file = usd(
        &sources(&teammate(&repo), "planted"),
        "file",
        "src/schema.rs",
    );
    assert!((file.unwrap() / price(20_000, 31) - 1.0).abs() < 0.01);
}

#[test]
fn a_repository_cannot_turn_on_the_sharing_of_files() {
    let repo = project();
    repo.write(".decide.toml", "[ledger]\nshare_files = true\n");
    claude_code(&repo).save(&repo.sandbox);
    let run = repo.decide(&[]);
    assert!(run.stderr.contains("share_files"), "{}", run.stderr);
    repo.write(".decide.toml", "");
    let ledger = repo.git(&["for-each-ref", LEDGER]);
    assert!(ledger.is_empty() || !json!(rows(&repo, "session")).to_string().contains("file:"));
}

#[test]
fn damaged_local_state_loses_names_and_no_figure() {
    let repo = project();
    record(&repo);
    for file in fs::read_dir(repo.path.join(".git/decide/sources-1")).unwrap() {
        fs::write(file.unwrap().path(), [0xff; 9]).unwrap();
    }
    assert_eq!(
        sources(&repo, "planted"),
        sources(&teammate(&repo), "planted")
    );
}

#[test]
fn a_session_recorded_without_sources_is_all_other() {
    let repo = frozen_ledger();
    let session = &rows(&repo, "session")[0]["key"];
    let rows = sources(&repo, session.as_str().unwrap());
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| &row["kind"])),
        ["other"]
    );
}
