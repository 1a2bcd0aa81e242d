//! Tests of readers, merge and cache together, on files in a scratch folder.

mod claude;
mod codex;
mod copilot;
mod gemini;
mod kilo;
mod opencode;
mod pi;
mod properties;
mod qwen;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tempfile::TempDir;

use super::format::FORMATS;
use super::*;
use crate::usage::{Tokens, fingerprint};

/// An agent's folder.
struct Store {
    folder: TempDir,
    agent: AgentId,
}

impl Store {
    fn of(agent: AgentId) -> Self {
        let folder = TempDir::new().unwrap();
        Self { folder, agent }
    }

    fn path(&self, name: &str) -> PathBuf {
        let path = self.folder.path().join("store").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    fn write(&self, name: &str, records: &[Value]) -> &Self {
        fs::write(self.path(name), lines(records)).unwrap();
        self
    }

    fn sources(&self) -> Sources {
        let format = FORMATS.iter().find(|it| it.agent == self.agent).unwrap();
        let mut sources = Sources::default();
        sources.search(format, self.path(""));
        sources
    }

    fn read(&self) -> Found {
        read_with(self.sources(), None)
    }

    fn read_cached(&self) -> Found {
        read_with(self.sources(), Some(self.folder.path().join("cache")))
    }

    fn list_cached(&self) -> Found<Listed> {
        let cache = Cache::new(Some(self.folder.path().join("cache")));
        listing::list(self.sources(), &cache, &Prices::builtin(), None)
    }

    /// The sessions, which must come with no warning.
    #[track_caller]
    fn sessions(&self) -> Vec<Session> {
        let found = self.read();
        assert_eq!(found.warnings, []);
        found.sessions
    }

    fn warnings(&self) -> Vec<&'static str> {
        self.read().warnings.iter().map(Error::code).collect()
    }
}

fn read_with(sources: Sources, cache: Option<PathBuf>) -> Found {
    let options = Options {
        evidence: true,
        ..Options::default()
    };
    let prices = Prices::builtin();
    read_all(Files::new(sources, Cache::new(cache), &options, &prices))
}

/// Reads a file from outside any agent's folder.
fn read_extra(path: &Path) -> Found {
    let mut sources = Sources::default();
    sources.add_extra(path);
    read_with(sources, None)
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

/// This many seconds after nine o'clock.
fn at(second: i64) -> String {
    time::timestamp(millis(second)).to_string()
}

fn millis(second: i64) -> i64 {
    1_772_442_000_000 + 1000 * second
}

/// Each session's id, and the output of each of its requests.
fn outputs(sessions: &[Session]) -> Vec<(&str, Vec<u64>)> {
    let of = |session: &Session| session.requests.iter().map(|it| it.tokens.output).collect();
    sessions
        .iter()
        .map(|session| (session.id.as_str(), of(session)))
        .collect()
}

/// Input, output, cache read and cache write.
fn buckets(tokens: Tokens) -> [u64; 4] {
    [
        tokens.input,
        tokens.output,
        tokens.cache_read,
        tokens.cache_write(),
    ]
}

/// Each tool call's name, its MCP server, and whether it failed.
fn tools(session: &Session) -> Vec<(&str, Option<&str>, bool)> {
    let calls = session.requests.iter().flat_map(|request| &request.tools);
    calls
        .map(|it| (&*it.name, it.mcp_server.as_deref(), it.failed))
        .collect()
}

/// Asserts the session's only edit, and that its only commit ran to its end.
#[track_caller]
fn assert_evidence(session: &Session, path: &str, added_line: &str) {
    let edits: Vec<_> = session
        .edits
        .iter()
        .map(|it| (&*it.path, it.added.clone()))
        .collect();
    let added = Vec::from_iter(fingerprint::line(added_line.as_bytes()));
    assert_eq!(edits, [(Path::new(path), added)]);
    let [call] = session.commit_calls.as_slice() else {
        panic!("{:?}", session.commit_calls);
    };
    assert!(call.finished.is_some());
    assert!(format!("{call:?}").contains("1a2b3c4"), "{call:?}");
}

const CODE: &str = "RATE = \"7 %\" # naïve";
const COMMIT: &str = "git commit -am 'Add the rate'";
const COMMITTED: &str = "[tax 1a2b3c4] Add the rate\n 1 file changed";
