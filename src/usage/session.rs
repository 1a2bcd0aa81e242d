//! A session as its transcript tells it. It holds paths and branch names, so it never leaves
//! the machine: the ledger gets a `Snapshot`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::{
    AgentId, CommitCall, Cost, Effort, Extras, Passage, Rates, SourceKind, Tokens, Usd, shell,
};

/// A top-level conversation with at least one request of its own. Its subagents belong to it.
/// Every list is in order of time, and holds nothing that was replayed from another session.
#[derive(Debug, Clone, PartialEq)]
pub struct Session {
    pub agent: AgentId,
    pub id: String,
    /// Working directories, in order of first use.
    pub folders: Vec<Arc<Path>>,
    /// The SHA-256 of the working directory, from an agent that records nothing better.
    pub folder_hash: Option<String>,
    pub notes: SessionNotes,
    /// Source records read, understood or not. It only grows as the transcript does.
    pub records: u64,
    /// A later reading may rightly hold fewer of these requests: one of them stands for a
    /// running total.
    pub is_provisional: bool,
    /// When the person prompted.
    pub prompts: Vec<Timestamp>,
    pub requests: Vec<Request>,
    pub compactions: Vec<Compaction>,
    pub edits: Vec<Edit>,
    pub commit_calls: Vec<CommitCall>,
    pub pull_requests: Vec<PullRequestLink>,
    pub gaps: Gaps,
    pub stated: Vec<StatedCost>,
}

/// Work that a session is known to have done, and that its bill lacks.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Gaps {
    /// Subagents that it started, and whose requests are recorded nowhere.
    pub missing_subagents: usize,
    /// Requests of which the agent recorded the output alone.
    pub requests_without_input: usize,
}

/// The agent's own figure for some requests to one model, beside ours for the same requests.
#[derive(Debug, Clone, PartialEq)]
pub struct StatedCost {
    pub model: Arc<str>,
    pub theirs: Usd,
    pub ours: Usd,
}

/// What a transcript says of its session as a whole.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SessionNotes {
    /// The name under which its agent lists it.
    pub title: Option<Arc<str>>,
    /// The highest percentage seen of each of the plan's limits, by the limit's minutes.
    pub limits: BTreeMap<u64, f64>,
    /// The MCP servers whose tools it could have called.
    pub mcp_offered: BTreeSet<Arc<str>>,
}

impl Session {
    /// The first prompt or request.
    pub fn start(&self) -> Timestamp {
        let request = self.requests.first().map(|request| request.time);
        let first = request.into_iter().chain(self.prompts.first().copied());
        first.min().unwrap_or_default()
    }

    /// The last prompt or request.
    pub fn end(&self) -> Timestamp {
        let request = self.requests.last().map(|request| request.time);
        request
            .max(self.prompts.last().copied())
            .unwrap_or_default()
    }
}

/// One line of requests that share a context.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Thread {
    Main,
    /// Told apart by a hash of the subagent's id.
    Subagent(u64),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum RequestKind {
    /// A step of its thread's conversation.
    #[default]
    Reply,
    /// A call beside the conversation: a summary, a warming of the cache, an abandoned attempt.
    Side,
    /// Steps of the conversation that the agent counted only together.
    Sum,
    /// What the agent's running total holds beyond the requests that it wrote down.
    Remainder,
}

/// One billed model call.
#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    /// A hash of the agent's own id: the same in every copy, on every machine.
    pub id: u64,
    pub time: Timestamp,
    pub thread: Thread,
    pub kind: RequestKind,
    pub model: Arc<str>,
    pub folder: Option<Arc<Path>>,
    pub branch: Option<Arc<str>>,
    pub tokens: Tokens,
    pub extras: Extras,
    /// The rates that applied to this request. `None`: the model is unpriced.
    pub rates: Option<Rates>,
    /// Zero when unpriced.
    pub cost: Cost,
    /// Characters of prose in the reply.
    pub prose_chars: u32,
    /// Characters of the whole visible reply: prose, thinking and tool input.
    pub reply_chars: u32,
    pub reasoning: Reasoning,
    /// What came into the context since the thread's last request, beside its reply and results.
    pub passages: Vec<Passage>,
    /// The thread's first context, which for a fork is its parent's. Zero if it is not known.
    pub first_context: u64,
    /// The API reported an error, on this request or on an unbilled attempt just before it.
    pub failed: bool,
    pub tools: Vec<ToolCall>,
}

impl Request {
    /// The size of its context, or zero if it stands for several calls.
    pub fn context_size(&self) -> u64 {
        match self.kind {
            RequestKind::Reply | RequestKind::Side => self.tokens.context(),
            RequestKind::Sum | RequestKind::Remainder => 0,
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reasoning {
    pub effort: Option<Effort>,
    /// Its part of the output. Zero where the agent does not count it.
    pub tokens: u32,
    /// Its part of the reply's characters. `None`: the reply shows no sign of any.
    pub chars: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ToolCall {
    pub name: Arc<str>,
    pub mcp_server: Option<Arc<str>>,
    /// The tool failed. A person's refusal is no failure.
    pub failed: bool,
    /// Characters of the result that went into the context.
    pub result_chars: u32,
    /// The files and commands whose text the result is. With none, it is the tool's own.
    pub outputs: Vec<shell::Output>,
}

impl ToolCall {
    /// The result, shared among its sources.
    pub fn results(&self) -> impl Iterator<Item = Passage> {
        let own = self.outputs.is_empty().then(|| Passage {
            source: match &self.mcp_server {
                Some(server) => SourceKind::Mcp.named(Arc::clone(server)),
                None => SourceKind::Tool.named(Arc::clone(&self.name)),
            },
            chars: self.result_chars,
        });
        let lines: f64 = self.outputs.iter().map(|it| f64::from(it.lines)).sum();
        let share = move |output: &shell::Output| Passage {
            source: output.source.clone(),
            chars: (f64::from(self.result_chars) * f64::from(output.lines) / lines) as u32,
        };
        own.into_iter().chain(self.outputs.iter().map(share))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Compaction {
    pub time: Timestamp,
    pub thread: Thread,
}

/// A successful change to one file. Lines are kept as `fingerprint::line` hashes, never as text.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Edit {
    pub time: Timestamp,
    /// Absolute wherever the transcript names a working directory.
    pub path: Arc<Path>,
    pub added: Vec<u64>,
    pub removed: Vec<u64>,
}

/// The agent's own record that the session opened or worked on a pull request.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PullRequestLink {
    pub time: Timestamp,
    pub number: u64,
    /// `owner/name`.
    pub repository: Option<String>,
}

/// Days are UTC everywhere, so that teammates in different zones agree on them.
pub fn day_of(time: Timestamp) -> Date {
    jiff::tz::Offset::UTC.to_datetime(time).date()
}
