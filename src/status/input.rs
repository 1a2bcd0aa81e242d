//! The JSON that an agent sends to its status line and to its hooks.

use std::io::{BufReader, IsTerminal, Read};
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;

use crate::process;
use crate::usage::Usd;

/// A hook's input holds the whole prompt.
const MAX_BYTES: u64 = 16 << 20;
/// A shell prompt may leave us a pipe that nobody writes to.
const PATIENCE: Duration = Duration::from_millis(500);

/// Any field may be missing or of another type, and then counts as absent.
#[derive(Debug, Default)]
pub struct Input(pub Value);

impl Input {
    pub fn from_stdin() -> Self {
        if std::io::stdin().is_terminal() {
            return Self::default();
        }
        process::within(PATIENCE, || Self::read(std::io::stdin().lock())).unwrap_or_default()
    }

    /// Takes the first value, and does not wait for the end of the stream.
    pub fn read(source: impl Read) -> Self {
        let source = BufReader::new(source.take(MAX_BYTES));
        let mut values = serde_json::Deserializer::from_reader(source).into_iter();
        Self(values.next().and_then(Result::ok).unwrap_or_default())
    }

    fn text(&self, pointer: &str) -> Option<&str> {
        let text = self.0.pointer(pointer)?.as_str()?;
        (!text.is_empty()).then_some(text)
    }

    pub fn session_id(&self) -> Option<&str> {
        let stem = || {
            std::path::Path::new(self.text("/transcript_path")?)
                .file_stem()?
                .to_str()
        };
        self.text("/session_id").or_else(stem)
    }

    pub fn transcript(&self) -> Option<PathBuf> {
        std::path::absolute(self.text("/transcript_path")?).ok()
    }

    pub fn folder(&self) -> Option<PathBuf> {
        let folder = self.text("/cwd").or(self.text("/workspace/current_dir"));
        folder.map(PathBuf::from)
    }

    pub fn prompt(&self) -> &str {
        self.text("/prompt").unwrap_or_default()
    }

    /// The agent also knows of calls that keep the cache warm and leave no record.
    pub fn cache_expires(&self) -> Option<Timestamp> {
        let seconds = self.0.pointer("/prompt_cache/expires_at")?.as_f64()?;
        Timestamp::from_second(seconds as i64).ok()
    }

    /// The agent's own figure for the session.
    pub fn stated_cost(&self) -> Option<Usd> {
        let dollars = self.0.pointer("/cost/total_cost_usd")?.as_f64()?;
        (0.0..1e9)
            .contains(&dollars)
            .then(|| Usd::from_dollars(dollars))
    }
}
