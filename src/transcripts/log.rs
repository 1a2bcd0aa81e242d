//! What one file says, in terms that every agent shares.
//!
//! A log knows nothing of other files or of prices, so it can be cached for as long as its file
//! stands. `merge` turns logs into sessions.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::faults::Faults;
use crate::usage::{CommitCall, Extras, Reasoning, RequestKind, SourceKind, Tokens, Usd};

/// Since 1970. Zero stands for a time that the file does not give.
pub type Millis = i64;

/// A hash that identifies something in every copy, on every machine.
pub type Key = u64;

pub fn key(parts: &[&str]) -> Key {
    let chain = |seed, part: &&str| xxh3_64_with_seed(part.as_bytes(), seed);
    parts.iter().fold(0, chain)
}

/// An index into `Log::names`.
pub type Name = u32;

/// How much of a file is taken in. Each depth includes those before it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Depth {
    /// Enough to tell whose it is: conversations and folders.
    #[default]
    Outline,
    Figures,
    /// Edits and commit calls too.
    Evidence,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Log {
    pub depth: Depth,
    /// The hash of the first record, which a copy of the file shares.
    pub origin: Key,
    /// From a store that the agent has left behind: any other copy's counts are better.
    pub superseded: bool,
    pub names: Vec<String>,
    pub folders: Vec<Name>,
    pub conversations: Vec<Conversation>,
    pub requests: Vec<Request>,
    pub marks: Vec<Mark>,
    pub totals: Vec<Total>,
    pub faults: Faults,
}

impl Log {
    /// The keys of its conversations' ids, and of those that they descend from.
    pub fn relatives(&self) -> impl Iterator<Item = Key> {
        let ids = self.conversations.iter().flat_map(Conversation::ids);
        ids.map(|id| key(&[id]))
    }

    pub fn name(&self, name: Name) -> &str {
        &self.names[name as usize]
    }
}

/// A session, or a subagent that its agent gives an id of its own.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Conversation {
    pub id: String,
    /// The conversation whose subagent this is.
    pub parent: Option<String>,
    /// The conversation whose history this one may begin with.
    pub source: Option<String>,
    pub copies: Copies,
    pub folder_hash: Option<String>,
    /// From a header. Copied records may be older.
    pub created: Option<Millis>,
    pub first: Option<Millis>,
    pub last: Millis,
    pub records: u64,
}

impl Conversation {
    /// Its own id, and those that it descends from.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        let ancestors = self.parent.iter().chain(&self.source);
        ancestors.chain([&self.id]).map(String::as_str)
    }
}

/// How to know a request that a conversation copied from another.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Copies {
    /// By its key, which is always tried.
    #[default]
    SameKey,
    /// By a likeness that no two real requests share.
    SameLikeness,
    /// The same, where a copy only seldom has another key.
    SameKeyOrLikeness,
    /// By a likeness that may be chance, so only in an unbroken run from the start, and only
    /// against `source`.
    LeadingRun,
}

/// Where and when something happened.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Place {
    /// An index into `Log::conversations`.
    pub conversation: u32,
    /// A subagent that shares its parent's conversation id.
    pub subagent: Option<Key>,
    /// Quoted inside another thread's record.
    pub quoted: bool,
    /// The position of the record in its file.
    pub record: u32,
    pub time: Millis,
    pub folder: Option<Name>,
    pub branch: Option<Name>,
}

/// With no tokens it was not billed, or not yet; what its tools did still counts as evidence.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Request {
    pub key: Key,
    /// What a copy keeps when it does not keep the key.
    pub likeness: Option<Key>,
    /// A gateway chose its id, and may have given the same one to other requests.
    pub may_share_key: bool,
    /// The reply is in another record, which has no id in common with this one.
    pub is_counts_only: bool,
    pub place: Place,
    pub kind: RequestKind,
    pub model: Option<Name>,
    pub tokens: Tokens,
    pub extras: Extras,
    /// What the agent says that it cost.
    pub stated: Option<Usd>,
    pub prose_chars: u32,
    pub reply_chars: u32,
    pub reasoning: Reasoning,
    pub failed: bool,
    pub tools: Vec<Tool>,
}

impl Request {
    pub fn is_billed(&self) -> bool {
        self.tokens != Tokens::default()
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Tool {
    pub key: Key,
    pub name: Name,
    pub mcp_server: Option<Name>,
    /// `None` until a result arrives.
    pub outcome: Option<ToolStatus>,
    pub result_chars: u32,
    pub web_searches: u32,
    pub outputs: Box<[Output]>,
    pub effects: Option<Box<Effects>>,
}

/// A file or a command whose text is in a tool's result.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Output {
    pub kind: SourceKind,
    pub name: Option<Name>,
    pub lines: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ToolStatus {
    /// Refused or cancelled, through no fault of the tool.
    NotRun,
    Failed,
    Done,
}

impl ToolStatus {
    pub fn failed_if(failed: bool) -> Self {
        if failed { Self::Failed } else { Self::Done }
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Effects {
    pub time: Millis,
    /// They took place only if the tool's outcome is `Done`.
    pub changes: Vec<Change>,
    pub commit: Option<CommitCall>,
}

/// Fingerprints of the lines that one file gained and lost.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub path: String,
    pub added: Vec<u64>,
    pub removed: Vec<u64>,
}

/// An event other than a request.
#[derive(Debug, Serialize, Deserialize)]
pub struct Mark {
    pub key: Key,
    pub place: Place,
    pub kind: MarkKind,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub enum MarkKind {
    Prompt,
    Compaction,
    /// A subagent was started. The mark's key is that of the subagent's id.
    Subagent,
    Passage {
        kind: SourceKind,
        name: Option<Name>,
        chars: u32,
    },
    Title {
        name: Name,
        rank: u8,
    },
    /// An MCP server whose tools were on offer.
    Server {
        name: Name,
    },
    /// How much of the plan's limit for a window of time has been used.
    Limit {
        minutes: u64,
        percent: f64,
    },
    PullRequest {
        number: u64,
        repository: Option<Name>,
    },
}

impl MarkKind {
    /// Whether the session did something here, and the mark is not just a note about it.
    pub fn is_work(&self) -> bool {
        matches!(
            self,
            Self::Prompt | Self::Compaction | Self::PullRequest { .. }
        )
    }
}

/// The agent's own running total, which may exceed the requests that it wrote down.
#[derive(Debug, Serialize, Deserialize)]
pub struct Total {
    pub place: Place,
    /// When the counter began. A fork that goes on from its parent's total keeps this.
    pub started: Option<Millis>,
    pub models: Vec<ModelTotal>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ModelTotal {
    /// `None`: all models together.
    pub model: Option<Name>,
    pub tokens: Tokens,
    pub web_searches: u64,
    pub stated: Option<Usd>,
}

impl From<Tokens> for ModelTotal {
    fn from(tokens: Tokens) -> Self {
        Self {
            tokens,
            ..Self::default()
        }
    }
}
