//! Writes a session request by request.

use std::sync::LazyLock;

use jiff::{SignedDuration, Timestamp};

use crate::analysis::{Itemised, Snapshot};
use crate::usage::{AgentId, Compaction, Prices, Request, Session, Thread, Tokens, ToolCall};

/// Dollars for a million tokens: 5 in, 25 out, 0.50 to read, 6.25 or 10 to write.
pub const OPUS: &str = "claude-opus-4-6";
pub const SONNET: &str = "claude-sonnet-4-6";
pub const HAIKU: &str = "claude-haiku-4-5";

pub static PRICES: LazyLock<Prices> = LazyLock::new(Prices::builtin);

pub fn march(minutes: i64) -> Timestamp {
    "2026-03-01T09:00:00Z".parse::<Timestamp>().unwrap() + SignedDuration::from_mins(minutes)
}

pub struct Script {
    pub session: Session,
    pub clock: Timestamp,
    pub model: &'static str,
    pub thread: Thread,
    pub long_cache: bool,
}

impl Script {
    /// A Claude Code session on Opus, with its first prompt.
    pub fn new(id: &str, start: Timestamp) -> Self {
        let session = Session {
            agent: AgentId::CLAUDE_CODE,
            id: id.into(),
            folders: Vec::new(),
            folder_hash: None,
            is_provisional: false,
            gaps: Default::default(),
            stated: Vec::new(),
            notes: Default::default(),
            records: 0,
            prompts: vec![start],
            requests: Vec::new(),
            compactions: Vec::new(),
            edits: Vec::new(),
            commit_calls: Vec::new(),
            pull_requests: Vec::new(),
        };
        Self {
            session,
            clock: start,
            model: OPUS,
            thread: Thread::Main,
            long_cache: false,
        }
    }

    pub fn prompt_after(&mut self, minutes: i64) -> &mut Self {
        self.clock += SignedDuration::from_mins(minutes) + SignedDuration::from_secs(1);
        self.session.prompts.push(self.clock);
        self
    }

    pub fn compact(&mut self) -> &mut Self {
        let time = self.clock + SignedDuration::from_secs(1);
        let thread = self.thread;
        self.session.compactions.push(Compaction { time, thread });
        self
    }

    pub fn send(&mut self, tokens: Tokens) -> &mut Self {
        self.clock += SignedDuration::from_secs(2);
        let rates = PRICES.rates(self.model);
        self.session.requests.push(Request {
            kind: Default::default(),
            extras: Default::default(),
            id: self.session.requests.len() as u64,
            time: self.clock,
            thread: self.thread,
            model: self.model.into(),
            folder: None,
            branch: None,
            tokens,
            rates,
            cost: rates.unwrap_or_default().cost(&tokens),
            prose_chars: 0,
            reply_chars: 0,
            reasoning: Default::default(),
            passages: Vec::new(),
            first_context: 0,
            failed: false,
            tools: Vec::new(),
        });
        self
    }

    pub fn request(&mut self, cache_read: u64, write: u64, output: u64) -> &mut Self {
        let (cache_write_5m, cache_write_1h) = if self.long_cache {
            (0, write)
        } else {
            (write, 0)
        };
        self.send(Tokens {
            input: 0,
            output,
            cache_read,
            cache_write_5m,
            cache_write_1h,
        })
    }

    /// Requests that add nothing to the context.
    pub fn reads(&mut self, requests: usize, context: u64) -> &mut Self {
        for _ in 0..requests {
            self.request(context, 0, 0);
        }
        self
    }

    pub fn last(&mut self) -> &mut Request {
        self.session.requests.last_mut().unwrap()
    }

    /// The last request called a tool, of an MCP server if one is named.
    pub fn tool(&mut self, server: Option<&str>, failed: bool) -> &mut Self {
        self.last().tools.push(ToolCall {
            name: "Read".into(),
            mcp_server: server.map(Into::into),
            failed,
            result_chars: 100,
            outputs: Vec::new(),
        });
        self
    }

    pub fn snapshot(&self) -> Snapshot {
        self.cut_at(&[])
    }

    pub fn cut_at(&self, cuts: &[Timestamp]) -> Snapshot {
        let mut snapshot = Snapshot::of(&self.session, cuts, &PRICES, None, 1);
        snapshot.record_sources(&Itemised::of(&self.session, &snapshot), |_| false);
        snapshot
    }
}
