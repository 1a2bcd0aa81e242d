//! Makes up Claude Code sessions, with a prompt cache that behaves as the real one does.

use std::path::Path;
use std::sync::Arc;

use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};

use super::story::{FIRST_MORNING, Habit};
use crate::usage::{
    AgentId, CommitCall, Compaction, Edit, Passage, Prices, Request, Session, SourceKind, Thread,
    Tokens, ToolCall, fingerprint, shell,
};

const MODEL: &str = "claude-opus-4-6";
const SMALLER_MODEL: &str = "claude-sonnet-4-6";
const CACHE_LIFETIME: SignedDuration = SignedDuration::from_mins(5);
const OPENING_TOKENS: u64 = 24_000;
const COMPACTS_AT: u64 = 380_000;
const COMPACTED_TOKENS: u64 = 50_000;
const INSTRUCTION_CHARS: u32 = 14_000;
const FILES: [&str; 6] = [
    "src/cart/cart.ts",
    "src/cart/discounts.ts",
    "src/checkout/checkout.ts",
    "src/checkout/payment.ts",
    "src/checkout/tax.ts",
    "src/search.ts",
];
const LARGE_FILES: [&str; 3] = ["db/schema.sql", "src/api/client.gen.ts", "db/schema.sql"];
const COMMANDS: [&str; 4] = ["npm test", "git diff", "npm test", "tsc"];

pub struct Agent {
    folder: Arc<Path>,
    prices: Prices,
    random: Rng,
    clock: Timestamp,
    subagent_model: &'static str,
}

/// The size of one thread's context, and how much of that is in the cache.
struct Conversation {
    thread: Thread,
    branch: Arc<str>,
    context: u64,
    cached: u64,
    /// It runs the same failing test over and over.
    is_stuck: bool,
}

impl Agent {
    pub fn new(folder: &Path, prices: Prices) -> Self {
        Self {
            folder: folder.into(),
            prices,
            random: Rng::with_seed(1),
            clock: FIRST_MORNING,
            subagent_model: MODEL,
        }
    }

    pub fn now(&self) -> Timestamp {
        self.clock
    }

    pub fn wait_for_day(&mut self, day: i64) {
        self.clock = self
            .clock
            .max(FIRST_MORNING + SignedDuration::from_hours(24 * day));
    }

    pub fn use_smaller_subagents(&mut self) {
        self.subagent_model = SMALLER_MODEL;
    }

    pub fn after_a_while(&mut self) -> Timestamp {
        self.clock += SignedDuration::from_mins(self.random.i64(40..90));
        self.clock
    }

    pub fn work(&mut self, branch: &str, habit: Habit) -> Session {
        let (prompts, requests) = match habit {
            Habit::Quick => (2..4, 4..9),
            Habit::Steady => (5..10, 6..14),
            Habit::Long => (14..22, 7..15),
            Habit::Stuck => (7..8, 55..70),
        };
        self.after_a_while();
        let mut session = self.new_session();
        let start = |thread| Conversation {
            thread,
            branch: branch.into(),
            context: OPENING_TOKENS,
            cached: 0,
            is_stuck: habit == Habit::Stuck,
        };
        let mut main = start(Thread::Main);
        for prompt in 0..self.random.u64(prompts) {
            let minutes = if self.random.u8(..3) == 0 {
                8..110
            } else {
                1..4
            };
            let pause = SignedDuration::from_mins(self.random.i64(minutes));
            self.clock += pause;
            if pause > CACHE_LIFETIME {
                main.cached = 0;
            }
            session.prompts.push(self.clock);
            if prompt == 0 && habit != Habit::Quick {
                let mut subagent = start(Thread::Subagent(prompt));
                for _ in 0..self.random.u8(25..50) {
                    self.request(&mut session, &mut subagent);
                }
            }
            for _ in 0..self.random.u32(requests.clone()) {
                self.request(&mut session, &mut main);
            }
        }
        session
    }

    /// The session's last request wrote this file.
    pub fn write(&mut self, session: &mut Session, file: &str, content: &str) {
        let lines = content.lines().map(str::as_bytes);
        session.edits.push(Edit {
            time: self.clock,
            path: self.folder.join(file).into(),
            added: lines.filter_map(fingerprint::line).collect(),
            removed: Vec::new(),
        });
    }

    pub fn record_commit(&self, session: &mut Session, subject: &str, id: git2::Oid) {
        let call = CommitCall::from_command(self.clock, &format!("git commit -m '{subject}'"));
        session.commit_calls.extend(call.map(|mut call| {
            call.record_output(self.clock, &format!("[branch {id}] {subject}"), false);
            call
        }));
    }

    fn new_session(&mut self) -> Session {
        let mut hex = |digits| {
            (0..digits)
                .map(|_| self.random.digit(16))
                .collect::<String>()
        };
        Session {
            agent: AgentId::CLAUDE_CODE,
            id: format!("{}-{}-4{}-8{}-{}", hex(8), hex(4), hex(3), hex(3), hex(12)),
            folders: vec![self.folder.clone()],
            folder_hash: None,
            is_provisional: false,
            gaps: Default::default(),
            stated: Vec::new(),
            notes: Default::default(),
            records: 0,
            prompts: Vec::new(),
            requests: Vec::new(),
            compactions: Vec::new(),
            edits: Vec::new(),
            commit_calls: Vec::new(),
            pull_requests: Vec::new(),
        }
    }

    fn request(&mut self, session: &mut Session, conversation: &mut Conversation) {
        self.clock += SignedDuration::from_secs(self.random.i64(4..25));
        let time = self.clock;
        let thread = conversation.thread;
        if conversation.context > COMPACTS_AT {
            session.compactions.push(Compaction { time, thread });
            conversation.cached = conversation.cached.min(OPENING_TOKENS);
            conversation.context = COMPACTED_TOKENS;
        }
        let output = self.random.u32(60..320);
        let tokens = Tokens {
            output: output.into(),
            cache_read: conversation.cached,
            cache_write_5m: conversation.context - conversation.cached,
            ..Tokens::default()
        };
        let reads_a_large_file = self.random.u8(..25) == 0;
        let result = self.random.u32(if reads_a_large_file {
            5000..14_000
        } else {
            100..2200
        });
        conversation.cached = conversation.context;
        conversation.context += u64::from(output + result);
        let is_first = !session.requests.iter().any(|it| it.thread == thread);
        let instructions = is_first.then(|| Passage {
            source: SourceKind::Instructions.named("CLAUDE.md"),
            chars: INSTRUCTION_CHARS,
        });
        let model = match thread {
            Thread::Main => MODEL,
            Thread::Subagent(_) => self.subagent_model,
        };
        let rates = self.prices.rates(model);
        session.records += 2;
        session.requests.push(Request {
            kind: Default::default(),
            extras: Default::default(),
            id: self.random.u64(..),
            time,
            thread,
            model: model.into(),
            folder: Some(self.folder.clone()),
            branch: Some(conversation.branch.clone()),
            tokens,
            rates,
            cost: rates.unwrap_or_default().cost(&tokens),
            prose_chars: output / 2,
            reply_chars: output * 3,
            failed: false,
            reasoning: Default::default(),
            passages: instructions.into_iter().collect(),
            first_context: 0,
            tools: vec![self.tool_call(result * 3, reads_a_large_file, conversation.is_stuck)],
        });
    }

    fn tool_call(
        &mut self,
        result_chars: u32,
        reads_a_large_file: bool,
        is_stuck: bool,
    ) -> ToolCall {
        let draw = usize::from(self.random.u8(..));
        let pick =
            |kind: SourceKind, names: &[&str]| Some(kind.named(names[draw / 4 % names.len()]));
        let (name, source) = match draw % 4 {
            _ if reads_a_large_file => ("Read", pick(SourceKind::File, &LARGE_FILES)),
            1.. if is_stuck => ("Bash", pick(SourceKind::Command, &["playwright test"])),
            0 | 2 => ("Read", pick(SourceKind::File, &FILES)),
            1 => ("Bash", pick(SourceKind::Command, &COMMANDS)),
            _ => ("Grep", None),
        };
        ToolCall {
            name: name.into(),
            mcp_server: None,
            failed: false,
            result_chars,
            outputs: Vec::from_iter(source.map(|source| shell::Output { source, lines: 1 })),
        }
    }
}
