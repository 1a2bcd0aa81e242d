//! `status`, its line, the guard, and their installation in agents.

#![cfg(unix)]

mod figures;
mod guard;
mod install;
mod line;

use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::{Repo, Run, Sandbox, Transcript, cents};

const CODE: &str =
    "const RATE: u32 = 7;\nconst REGION: &str = \"north\";\nconst FLOOR: u32 = 100;\n";

/// A repository on the branch `tax`, which has no commit yet.
fn shop() -> Repo {
    let repo = Sandbox::new().repo("shop");
    repo.commit("2026-03-01T08:00:00Z", "Start", &[("README", "A shop\n")]);
    repo.git(&["checkout", "-qb", "tax"]);
    repo
}

fn session(repo: &Repo, id: &str, start: &str) -> Transcript {
    let mut transcript = Transcript::new(id, &repo.path, start);
    transcript.branch("tax").prompt("Add the rates");
    transcript
}

fn ago(minutes: i64) -> String {
    (Timestamp::now() - SignedDuration::from_mins(minutes)).to_string()
}

/// A session that opened at 20,000 tokens, and whose cache of an hour holds `tokens`.
fn large_session(repo: &Repo, tokens: u64, idle_minutes: i64) -> Transcript {
    let mut transcript = session(repo, "large", &ago(idle_minutes + 1));
    for (read, written) in [(0, 20_000), (20_000, tokens - 20_000)] {
        let split = json!({"ephemeral_1h_input_tokens": written});
        let usage = json!({"output_tokens": 100, "cache_read_input_tokens": read,
            "cache_creation_input_tokens": written, "cache_creation": split});
        transcript.usage(usage).replies(1);
    }
    transcript
}

fn status(repo: &Repo) -> Value {
    repo.decide(&["status", "--json"]).success().json()
}

/// What Claude Code sends.
fn event(repo: &Repo, transcript: &Path) -> Value {
    let id = transcript.file_stem().unwrap().to_str();
    json!({"session_id": id, "transcript_path": transcript, "cwd": repo.path})
}

/// Run outside the repository, so that only the input can lead to it.
fn line(repo: &Repo, input: &Value) -> String {
    let mut command = repo.sandbox.command(&["status", "--line"]);
    let output = command.run_with_input(input.to_string()).success();
    assert_eq!(output.stderr, "");
    output.stdout.strip_suffix('\n').unwrap().to_owned()
}
