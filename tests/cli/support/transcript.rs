//! Writes made-up Claude Code transcripts.

use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{Repo, Sandbox, write};

/// Each record moves the clock on by five seconds. Unless `usage` says otherwise, a request is
/// to Opus 4.6 and costs $0.10: 100,000 tokens read from the cache and 2,000 of output.
#[derive(Clone)]
pub struct Transcript {
    id: String,
    /// Starts the ids of new records.
    origin: String,
    folder: PathBuf,
    branch: String,
    model: String,
    usage: Value,
    clock: Timestamp,
    records: Vec<Value>,
}

impl Transcript {
    pub fn new(id: &str, folder: &Path, start: &str) -> Self {
        Self {
            id: id.into(),
            origin: id.into(),
            folder: folder.into(),
            branch: "main".into(),
            model: "claude-opus-4-6".into(),
            usage: json!({"input_tokens": 0, "output_tokens": 2000, "cache_read_input_tokens": 100_000}),
            clock: start.parse().unwrap(),
            records: Vec::new(),
        }
    }

    /// The same history under a new session id, as resuming writes it.
    pub fn resumed_as(&self, id: &str) -> Self {
        let mut copy = self.clone();
        copy.id = id.into();
        copy.origin = id.into();
        copy.records
            .iter_mut()
            .for_each(|record| record["sessionId"] = id.into());
        copy
    }

    /// The same session on another machine, where its new records get other ids.
    pub fn copied_to(&self, machine: &str) -> Self {
        Self {
            origin: format!("{}-{machine}", self.id),
            ..self.clone()
        }
    }

    pub fn at(&mut self, time: &str) -> &mut Self {
        self.clock = time.parse().unwrap();
        self
    }

    pub fn folder(&mut self, folder: &Path) -> &mut Self {
        self.folder = folder.into();
        self
    }

    pub fn branch(&mut self, branch: &str) -> &mut Self {
        self.branch = branch.into();
        self
    }

    pub fn model(&mut self, model: &str) -> &mut Self {
        self.model = model.into();
        self
    }

    /// The `usage` object of the requests that follow.
    pub fn usage(&mut self, usage: Value) -> &mut Self {
        self.usage = usage;
        self
    }

    pub fn prompt(&mut self, text: &str) -> &mut Self {
        self.record(json!({"type": "user", "message": {"role": "user", "content": text}}))
    }

    /// Requests that only talk.
    pub fn replies(&mut self, requests: usize) -> &mut Self {
        for _ in 0..requests {
            self.request(json!({"type": "text", "text": "Done."}));
        }
        self
    }

    /// One request that creates `file`, relative to the working directory.
    pub fn write(&mut self, file: &str, content: &str) -> &mut Self {
        let path = self.folder.join(file);
        let detail =
            json!({"type": "create", "filePath": path, "content": content, "structuredPatch": []});
        self.tool(
            "Write",
            json!({"file_path": path, "content": content}),
            "File created",
            detail,
        )
    }

    /// One request that runs a shell command.
    pub fn shell(&mut self, command: &str, stdout: &str) -> &mut Self {
        let detail = json!({"stdout": stdout, "stderr": "", "interrupted": false});
        self.tool("Bash", json!({"command": command}), stdout, detail)
    }

    /// One request that calls a tool, and the tool's result.
    pub fn tool(&mut self, name: &str, input: Value, result: &str, detail: Value) -> &mut Self {
        let id = format!("tool-{}-{}", self.origin, self.records.len());
        self.request(json!({"type": "tool_use", "id": id, "name": name, "input": input}));
        let block = json!({"type": "tool_result", "tool_use_id": id, "content": result});
        self.record(json!({
            "type": "user",
            "message": {"role": "user", "content": [block]},
            "toolUseResult": detail,
        }))
    }

    /// One request whose reply is this content block.
    pub fn request(&mut self, block: Value) -> &mut Self {
        let message = json!({
            "id": format!("msg-{}-{}", self.origin, self.records.len()),
            "role": "assistant",
            "model": self.model,
            "content": [block],
            "usage": self.usage,
        });
        self.record(json!({"type": "assistant", "message": message}))
    }

    /// Any record; the fields that all of them share are added.
    pub fn record(&mut self, mut record: Value) -> &mut Self {
        record["uuid"] = format!("{}-{}", self.origin, self.records.len()).into();
        record["sessionId"] = self.id.as_str().into();
        record["timestamp"] = self.clock.to_string().into();
        record["cwd"] = json!(self.folder);
        record["gitBranch"] = self.branch.as_str().into();
        self.records.push(record);
        self.clock += SignedDuration::from_secs(5);
        self
    }

    /// Writes it where Claude Code would, and returns the file.
    pub fn save(&self, sandbox: &Sandbox) -> PathBuf {
        let first_folder = self.records[0]["cwd"].as_str().unwrap();
        let project = first_folder.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let path = sandbox
            .home()
            .join(format!(".claude/projects/{project}/{}.jsonl", self.id));
        let lines: Vec<String> = self.records.iter().map(Value::to_string).collect();
        write(&path, lines.join("\n") + "\n");
        path
    }
}

impl Repo {
    /// A session that starts at `hour` (such as `2026-03-02T09`), makes `requests` requests of
    /// $0.10 and writes `<id>.rs`, which is committed by hand at half past. Returns the commit.
    pub fn agent_commit(&self, id: &str, hour: &str, requests: usize) -> String {
        let file = format!("{id}.rs");
        let lines = (0..12).map(|line| format!("const VALUE_{line}: &str = \"{id}\";\n"));
        let code: String = lines.collect();
        Transcript::new(id, &self.path, &format!("{hour}:00:00Z"))
            .branch(&self.git(&["branch", "--show-current"]))
            .prompt("Add the constants")
            .replies(requests - 1)
            .write(&file, &code)
            .save(&self.sandbox);
        self.commit(
            &format!("{hour}:30:00Z"),
            &format!("Add {id}"),
            &[(&file, &code)],
        )
    }
}
