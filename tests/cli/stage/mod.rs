//! `git decide stage`, on a small made-up analysis.

mod durability;
mod files;
mod vendors;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::engine::mock::Mock;
use crate::support::{Output, Run, Sandbox, write};

/// The questions of [`Case::new`]: 6 outliers, the 5 recommendations of one harness, 6 links.
const ITEMS: usize = 17;
/// The recommendations share a state, and so a request.
const REQUESTS: usize = 13;

struct Case {
    sandbox: Sandbox,
}

impl Case {
    fn new() -> Self {
        let case = Self {
            sandbox: Sandbox::new(),
        };
        let lines = |row: fn(u32) -> Value| {
            (1..=6)
                .map(|number| row(number).to_string() + "\n")
                .collect::<String>()
        };
        write(case.path("in/sessions.jsonl"), lines(session));
        write(case.path("in/impact.jsonl"), lines(impact));
        write(case.path("in/analysis.json"), format!("{:#}", analysis()));
        case
    }

    fn path(&self, file: &str) -> PathBuf {
        self.sandbox.path(file)
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    fn edit(&self, file: &str, from: &str, to: &str) {
        assert!(self.read(file).contains(from), "{from}");
        write(self.path(file), self.read(file).replacen(from, to, 1));
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = self
            .sandbox
            .command(&["stage", "--in", "in", "--out", "out"]);
        command.args(args);
        command
    }

    fn stub(&self) -> Output {
        self.command(&["--vendor", "stub"]).run()
    }

    /// With a key set, so that the vendor is `jev` unless `args` name another.
    fn run(&self, mock: &Mock, args: &[&str]) -> Output {
        mock.serve(&mut self.command(args)).run()
    }

    /// One field of each line of `decisions.jsonl`.
    fn decisions(&self, field: &str) -> Vec<Value> {
        let field = |line| serde_json::from_str::<Value>(line).unwrap()[field].take();
        self.read("out/decisions.jsonl")
            .lines()
            .map(field)
            .collect()
    }
}

fn tokens() -> Value {
    json!({"input": 900, "output": 4000, "cache_read": 80000, "cache_write": 9000, "reasoning": 0})
}

fn cost(total: f64) -> Value {
    json!({"input": 0, "output": total / 4.0, "cache_read": total / 4.0, "cache_write": total / 2.0, "total": total})
}

fn session(number: u32) -> Value {
    json!({
        "v": 1, "session_id": format!("s{number}"), "harness": "codex", "project": "secret-project",
        "repo": "~/secret-path", "user": null, "start": "2026-03-02T09:00:00Z", "end": "2026-03-02T10:00:00Z",
        "active_minutes": 41.5, "calls": 10 * number, "turns": 3, "errors": 0, "retries": 0,
        "subagent_cost": 0.0, "tokens": tokens(), "cost": cost(number.into()), "cost_basis": "list_price",
        "models": {"gpt-5": number}, "tools": {"apply_patch": number}, "mcp": {}, "sources": ["transcript"],
    })
}

fn impact(number: u32) -> Value {
    let commit = json!({
        "sha": format!("abcdef{number}"), "ts": "2026-03-02T09:50:00Z", "author": null, "files": 1, "added": 9,
        "deleted": 2, "agent_trailer": null, "on_default_branch": true, "reverted_by": null,
    });
    json!({
        "v": 1, "session_id": format!("s{number}"), "harness": "codex", "repo_label": "secret-project",
        "link": "window", "link_p": null, "commits": [commit],
        "added": 9, "deleted": 2, "commits_kept": 1, "commits_reverted": 0,
    })
}

fn analysis() -> Value {
    let outlier = |number: u32| {
        json!({
            "metric": "M-session-cost", "group": "codex", "session_id": format!("s{number}"), "value": number,
            "baseline": 0.1, "score": 4.0, "method": "robust_z", "n": 30, "session_ids": [],
        })
    };
    json!({
        "v": 1, "generated": "2026-03-03T00:00:00Z", "filters": {}, "coverage": {}, "metrics": [],
        "period": {"from": "2026-02-01T00:00:00Z", "to": "2026-03-03T00:00:00Z", "days": 30},
        "totals": {
            "cost": cost(21.0), "tokens": tokens(), "calls": 210, "sessions": 6, "turns": 18, "projects": 1,
            "subagent_cost": 0.0,
        },
        "by": {"day": [], "harness": [], "model": [], "project": [], "tool": [], "mcp": []},
        "outliers": (1..=6).map(outlier).collect::<Value>(),
        "recommendations": [],
    })
}
