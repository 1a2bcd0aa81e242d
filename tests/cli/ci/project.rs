//! A repository on a forge, a developer's clone of it, and jobs that run on its events.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::process::Command;

use serde_json::{Value, json};

use super::forge::Forge;
use crate::support::{LEDGER, Output, Repo, Run, Sandbox, Transcript, rows, write};

pub const OPUS: &str = "claude-opus-4-6";
pub const SONNET: &str = "claude-sonnet-4-6";
pub const TOKEN: &str = "token-of-the-job";

pub struct Project {
    pub forge: Forge,
    pub origin: Repo,
    pub dev: Repo,
}

impl Project {
    /// `config` is the default branch's `.decide.toml`. The developer is on the branch `feature`.
    pub fn with_config(config: &str) -> Self {
        let origin = Sandbox::new().bare_repo("owner/app");
        origin.git(&["config", "uploadpack.allowFilter", "true"]);
        let dev = Sandbox::new().clone_repo(&origin, "app");
        dev.commit("2026-01-05T09:00:00Z", "Start", &[(".decide.toml", config)]);
        dev.git(&["push", "-q", "origin", "main"]);
        dev.git(&["switch", "-q", "-c", "feature"]);
        let forge = Forge::start();
        Self { forge, origin, dev }
    }

    pub fn new() -> Self {
        Self::with_config("")
    }

    /// Pull request 1, whose two commits cost $1.20 and $0.80.
    pub fn with_pull(config: &str) -> (Self, Value) {
        let project = Self::with_config(config);
        project.dev.agent_commit("parser", "2026-03-02T09", 12);
        project.dev.agent_commit("lexer", "2026-03-03T09", 8);
        project.share();
        let pull = project.push_pull(1, "main");
        (project, pull)
    }

    /// One session a day in March, with a commit. Each costs $5.20 with its subagent on Opus, and
    /// $3.20 with it on Sonnet.
    pub fn delegate(&self, days: RangeInclusive<u32>, subagent_model: &str) {
        for day in days {
            let file = format!("day{day}.rs");
            let lines = (0..12).map(|line| format!("const VALUE_{line}: u32 = {day};\n"));
            let code = String::from_iter(lines);
            let start = format!("2026-03-{day:02}T09:00:00Z");
            let usage = json!({"input_tokens": 100_000, "output_tokens": 180_000});
            let reply = json!({"id": file, "model": subagent_model, "content": [], "usage": usage});
            Transcript::new(&format!("day-{day}"), &self.dev.path, &start)
                .prompt("Go on")
                .replies(1)
                .record(json!({
                    "type": "assistant", "isSidechain": true, "agentId": file, "message": reply,
                }))
                .write(&file, &code)
                .save(&self.dev.sandbox);
            let time = format!("2026-03-{day:02}T09:30:00Z");
            self.dev.commit(&time, "Work", &[(&file, &code)]);
        }
    }

    /// Makes all that the developer has done so far the default branch.
    pub fn land(&self) {
        self.dev.git(&["push", "-q", "origin", "HEAD:main"]);
        self.dev.git(&["branch", "-f", "main"]);
    }

    /// The comment on the developer's branch, as their own machine prints it.
    pub fn preview(&self) -> String {
        let args = ["report", "main..HEAD", "--format", "markdown"];
        self.dev.decide(&args).success().stdout
    }

    /// Records the developer's sessions and sends them to the team's ledger.
    pub fn share(&self) {
        self.dev.git(&["config", "decide.ledger.share", "true"]);
        self.dev.decide(&["run"]).success();
        self.dev.decide(&["sync"]).success();
    }

    /// Pushes the developer's branch, and opens or updates its pull request.
    pub fn push_pull(&self, number: u64, base: &str) -> Value {
        let pull_ref = format!("+HEAD:refs/pull/{number}/head");
        self.dev.git(&["push", "-q", "origin", "+HEAD", &pull_ref]);
        let side = |branch: &str| {
            let sha = self.origin.git(&["rev-parse", branch]);
            json!({"ref": branch, "sha": sha, "repo": {"id": 1, "full_name": "owner/app"}})
        };
        let head = side(&self.dev.git(&["branch", "--show-current"]));
        self.set_pull(json!({"number": number, "state": "open", "head": head, "base": side(base)}))
    }

    pub fn set_pull(&self, pull: Value) -> Value {
        let number = pull["number"].as_u64().unwrap();
        self.forge.state().pulls.insert(number, pull.clone());
        pull
    }

    pub fn on_pull(&self, pull: &Value) -> Job {
        let action = if pull["merged"] == true {
            "closed"
        } else {
            "synchronize"
        };
        let head = format!("refs/pull/{}/head", pull["number"]);
        self.job(
            "pull_request",
            &head,
            json!({"action": action, "pull_request": pull}),
        )
    }

    /// `login` comments on pull request 1.
    pub fn on_comment(&self, login: &str, body: &str) -> Job {
        let issue = json!({"number": 1, "pull_request": {}});
        let comment = self.forge.say(login, body);
        let event = json!({"action": "created", "issue": issue, "comment": comment});
        self.job("issue_comment", "main", event)
    }

    /// A fresh runner with one commit checked out, as `actions/checkout` leaves it.
    pub fn job(&self, event: &str, revision: &str, payload: Value) -> Job {
        let checkout = Sandbox::of("runner@example.com").repo("workspace");
        checkout.git(&["remote", "add", "origin", &self.origin.url()]);
        checkout.git(&["fetch", "-q", "--depth=1", "origin", revision]);
        checkout.git(&["checkout", "-q", "--detach", "FETCH_HEAD"]);
        self.job_in(checkout, event, payload)
    }

    pub fn job_in(&self, checkout: Repo, event: &str, mut payload: Value) -> Job {
        let file = |name| checkout.sandbox.path(name);
        payload["repository"] = json!({"default_branch": "main"});
        write(file("event.json"), payload.to_string());
        let mut command = checkout.command(&["ci", "-v"]);
        command
            .env("GITHUB_EVENT_NAME", event)
            .env("GITHUB_EVENT_PATH", file("event.json"))
            .env("GITHUB_OUTPUT", file("outputs"))
            .env("GITHUB_STEP_SUMMARY", file("summary"))
            .env("RUNNER_TEMP", file(""))
            .env("GITHUB_REPOSITORY", "owner/app")
            .env("GITHUB_API_URL", self.forge.url())
            .env("GITHUB_SERVER_URL", self.forge.url())
            .env("GITHUB_TOKEN", TOKEN);
        Job { checkout, command }
    }

    /// Every row of the team's ledger.
    pub fn rows(&self, kind: &str) -> Vec<Value> {
        rows(&self.origin, kind)
    }

    pub fn ledger_tip(&self) -> String {
        self.origin.git(&["rev-parse", LEDGER])
    }
}

pub struct Job {
    pub checkout: Repo,
    command: Command,
}

pub struct Finished {
    pub log: Output,
    pub summary: String,
    pub outputs: BTreeMap<String, String>,
}

impl Job {
    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn args(mut self, args: &[&str]) -> Self {
        self.command.args(args);
        self
    }

    /// It must succeed, and warn of nothing.
    #[track_caller]
    pub fn run(self) -> Finished {
        let finished = self.exits(0);
        assert!(
            !finished.log.stderr.contains("warning["),
            "{}",
            finished.log.stderr
        );
        finished
    }

    #[track_caller]
    pub fn exits(mut self, status: i32) -> Finished {
        let log = self.command.run().exits(status);
        assert!(!format!("{log:?}").contains(TOKEN));
        let read =
            |name| std::fs::read_to_string(self.checkout.sandbox.path(name)).unwrap_or_default();
        let outputs = read("outputs");
        let outputs = outputs.lines().filter_map(|line| line.split_once('='));
        Finished {
            log,
            summary: read("summary"),
            outputs: outputs
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
        }
    }
}

impl Finished {
    pub fn cost(&self) -> &str {
        &self.outputs["cost"]
    }
}

/// The lines of a comment that show while its fold is shut, the fold's own last.
pub fn visible(comment: &str) -> Vec<&str> {
    let shown = comment.split_inclusive("</summary>").next().unwrap();
    let is_text = |line: &&str| !line.is_empty() && !line.starts_with("<!--");
    shown.lines().filter(is_text).collect()
}

#[track_caller]
pub fn assert_says(text: &str, words: &str) {
    assert!(text.contains(words), "`{words}` is not in:\n{text}");
}
