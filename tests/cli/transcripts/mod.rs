//! `git decide sessions`, and through it the finding, caching and pricing of transcripts.

mod cache;
mod cursor;
mod faults;
mod folders;
mod gaps;
mod listing;
mod prices;

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Output, Sandbox, Transcript};

const ALL: &[&str] = &["sessions", "--all", "--json"];

/// A session of `requests` requests at $0.10.
fn session(id: &str, folder: &Path, requests: usize) -> Transcript {
    let mut transcript = Transcript::new(id, folder, "2026-03-02T09:00:00Z");
    transcript.prompt("Add tax").replies(requests);
    transcript
}

fn save(sandbox: &Sandbox, id: &str, requests: usize) -> PathBuf {
    session(id, Path::new("/demo/shop"), requests).save(sandbox)
}

/// Each row's id and requests, as `id:requests`.
#[track_caller]
fn calls(output: &Output) -> String {
    assert_eq!(output.status, Some(0), "{output:#?}");
    let row = |row: &Value| format!("{}:{}", row["session_id"].as_str().unwrap(), row["calls"]);
    Vec::from_iter(output.json_lines().iter().map(row)).join(" ")
}
