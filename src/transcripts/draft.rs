//! A log in the making: what a reader calls to say what it found.
//!
//! Repeats within a file end here. A request, a passage of text or a tool call that is reported
//! twice is kept once, so a reader need not remember what it has seen.

use std::path::Path;

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::faults::Fault;
use super::json::Json;
use super::log::{
    Change, Conversation, Depth, Effects, Key, Log, Mark, MarkKind, Millis, ModelTotal, Name,
    Place, Request, Tool, ToolStatus, Total, key,
};
use super::{counts, time};
use crate::usage::{CommitCall, Tokens};

/// More searches than this in one call are damage.
const MAX_SEARCHES: u64 = 1000;

/// What a draft must remember, beside its log, to go on when the file grows.
#[derive(Default, Serialize, Deserialize)]
pub struct Bookmark {
    place: Place,
    passages: HashSet<Key>,
    /// The line being read, less one.
    pub line: usize,
}

pub struct Draft<'a> {
    pub path: &'a Path,
    pub log: Log,
    pub bookmark: Bookmark,
    names: HashMap<String, Name>,
    conversations: HashMap<String, u32>,
    requests: HashMap<(Key, u32, Option<Key>), usize>,
    tools: HashMap<Key, (usize, usize)>,
}

/// Files and names.
impl<'a> Draft<'a> {
    pub fn new(path: &'a Path, depth: Depth) -> Self {
        let log = Log {
            depth,
            ..Log::default()
        };
        Self::resume(path, log, Bookmark::default())
    }

    pub fn resume(path: &'a Path, log: Log, bookmark: Bookmark) -> Self {
        let mut requests = HashMap::default();
        let mut tools = HashMap::default();
        for (index, request) in log.requests.iter().enumerate() {
            let place = request.place;
            requests.insert((request.key, place.conversation, place.subagent), index);
            let calls = request.tools.iter().enumerate();
            tools.extend(calls.map(|(call, tool)| (tool.key, (index, call))));
        }
        let ids = log.conversations.iter().map(|it| it.id.clone());
        Self {
            path,
            names: log.names.iter().cloned().zip(0..).collect(),
            conversations: ids.zip(0..).collect(),
            requests,
            tools,
            log,
            bookmark,
        }
    }

    pub fn wants_evidence(&self) -> bool {
        self.log.depth == Depth::Evidence
    }

    /// `None` for the empty text.
    pub fn name(&mut self, text: &str) -> Option<Name> {
        (!text.is_empty()).then(|| self.intern(text))
    }

    fn intern(&mut self, text: &str) -> Name {
        if let Some(&name) = self.names.get(text) {
            return name;
        }
        let name = self.log.names.len() as Name;
        self.log.names.push(text.to_owned());
        self.names.insert(text.to_owned(), name);
        name
    }

    fn is_named(&self, name: Option<Name>, text: &str) -> bool {
        name.is_some_and(|name| self.log.name(name) == text)
    }

    pub fn fault(&mut self, fault: Fault) {
        self.log.faults.note(fault, self.bookmark.line + 1);
    }

    /// A record of a type that the reader does not know. It matters if it holds token counts.
    pub fn unknown(&mut self, record: Json) {
        if holds_counts(record, 3) {
            self.fault(Fault::UnknownUsage);
        } else {
            self.fault(Fault::UnknownRecord);
        }
    }
}

fn holds_counts(object: Json, levels: usize) -> bool {
    object.entries().any(|(name, value)| {
        let is_usage = name.word().ends_with("usage") || name.word() == "tokens";
        is_usage && value.entries().any(|(_, count)| count.count() > 0)
            || levels > 1 && holds_counts(value, levels - 1)
    })
}

/// Where and when. Each setting holds until the next, and an empty value changes nothing.
impl Draft<'_> {
    pub fn enter(&mut self, id: &str) {
        let current = self.bookmark.place.conversation as usize;
        let conversations = &mut self.log.conversations;
        if id.is_empty() || conversations.get(current).is_some_and(|it| it.id == id) {
            return;
        }
        let index = self.conversations.entry(id.to_owned()).or_insert_with(|| {
            conversations.push(Conversation {
                id: id.to_owned(),
                ..Conversation::default()
            });
            conversations.len() as u32 - 1
        });
        self.bookmark.place.conversation = *index;
    }

    pub fn has_conversation(&self) -> bool {
        !self.log.conversations.is_empty()
    }

    /// The current one. Until a record names one, the file's name does.
    pub fn conversation(&mut self) -> &mut Conversation {
        if !self.has_conversation() {
            let stem = self.path.file_stem().unwrap_or("unnamed".as_ref());
            self.enter(&stem.to_string_lossy());
        }
        &mut self.log.conversations[self.bookmark.place.conversation as usize]
    }

    /// Counts a record, once it has been read.
    pub fn end_record(&mut self) {
        self.bookmark.place.record = self.bookmark.place.record.saturating_add(1);
        if self.has_conversation() {
            self.conversation().records += 1;
        }
    }

    pub fn set_time(&mut self, time: Json) {
        if let Some(time) = time::parse(time) {
            self.set_millis(time);
        }
    }

    pub fn set_millis(&mut self, time: Millis) {
        self.bookmark.place.time = time;
        if self.has_conversation() {
            let conversation = self.conversation();
            conversation.first = Some(conversation.first.map_or(time, |first| first.min(time)));
            conversation.last = conversation.last.max(time);
        }
    }

    pub fn folder(&self) -> &str {
        self.bookmark
            .place
            .folder
            .map_or("", |name| self.log.name(name))
    }

    pub fn set_folder(&mut self, folder: &str) {
        if !self.is_named(self.bookmark.place.folder, folder)
            && let Some(name) = self.name(folder)
        {
            self.bookmark.place.folder = Some(name);
            self.log.folders.push(name);
        }
    }

    pub fn set_branch(&mut self, branch: &str) {
        if !branch.is_empty() && !self.is_named(self.bookmark.place.branch, branch) {
            self.bookmark.place.branch = self.name(branch);
        }
    }

    pub fn place_mut(&mut self) -> &mut Place {
        &mut self.bookmark.place
    }

    pub fn place(&mut self) -> Place {
        self.conversation();
        self.bookmark.place
    }

    fn now(&self) -> Timestamp {
        time::timestamp(self.bookmark.place.time)
    }
}

/// Requests and other events.
impl Draft<'_> {
    /// The index in the log of the request with this key, which is added if it is new.
    pub fn request(&mut self, key: Key) -> usize {
        let place = self.place();
        let known = self
            .requests
            .entry((key, place.conversation, place.subagent));
        *known.or_insert_with(|| {
            self.log.requests.push(Request {
                key,
                place,
                ..Request::default()
            });
            self.log.requests.len() - 1
        })
    }

    /// The request that has this key in the current thread.
    pub fn known_request(&mut self, key: Key) -> Option<&Request> {
        let place = self.place();
        let index = self
            .requests
            .get(&(key, place.conversation, place.subagent))?;
        Some(&self.log.requests[*index])
    }

    /// A request that the model answered, and that should therefore come with token counts.
    pub fn reply(&mut self, key: Key, model: &str) -> usize {
        self.fault(Fault::NoUsage);
        let index = self.request(key);
        if !model.is_empty() && !self.is_named(self.log.requests[index].model, model) {
            self.log.requests[index].model = self.name(model);
        }
        index
    }

    /// Sets a request's counts, as read from a field of `holder`. None at all erase nothing.
    pub fn bill(&mut self, request: usize, tokens: Tokens, holder: Json, field: &str) {
        let usage = holder.get(field);
        self.bill_from(request, tokens, usage);
        if !usage.exists() {
            self.unknown(holder);
        }
    }

    /// The same, given the object of counts itself.
    pub fn bill_from(&mut self, request: usize, tokens: Tokens, usage: Json) {
        if counts::were_renamed(&tokens, usage) {
            self.fault(Fault::UnknownUsage);
        }
        if self.believes(&tokens) && tokens != Tokens::default() {
            self.log.requests[request].tokens = tokens;
        }
    }

    /// Notes a fault if the counts cannot be one request's.
    pub fn believes(&mut self, tokens: &Tokens) -> bool {
        let absurd = counts::are_absurd(tokens);
        if absurd {
            self.fault(Fault::Absurd);
        }
        !absurd
    }

    pub fn prose(&mut self, request: usize, content: Json) {
        let chars = self.new_chars(request, content);
        let request = &mut self.log.requests[request];
        request.prose_chars = request.prose_chars.saturating_add(chars);
        request.reply_chars = request.reply_chars.saturating_add(chars);
    }

    pub fn thinking(&mut self, request: usize, content: Json) {
        let chars = self.new_chars(request, content);
        let request = &mut self.log.requests[request];
        request.reply_chars = request.reply_chars.saturating_add(chars);
        let earlier = request.reasoning.chars.unwrap_or(0);
        request.reasoning.chars = Some(earlier.saturating_add(chars));
    }

    fn new_chars(&mut self, request: usize, content: Json) -> u32 {
        let passage = xxh3_64_with_seed(content.raw().as_bytes(), request as u64);
        let is_new = self.bookmark.passages.insert(passage);
        if is_new { content.content_chars() } else { 0 }
    }

    pub fn mark(&mut self, key: Key, kind: MarkKind) {
        let place = self.place();
        self.log.marks.push(Mark { key, place, kind });
    }

    /// The session started the subagent with this id, whose transcript should therefore exist.
    pub fn subagent_started(&mut self, id: &str) {
        if !id.is_empty() {
            self.mark(key(&[id]), MarkKind::Subagent);
        }
    }

    /// A total follows all that the file has told, whatever the time of its last record.
    pub fn total(&mut self, started: Option<Millis>, mut models: Vec<ModelTotal>) {
        models.retain(|part| self.believes(&part.tokens));
        let mut place = self.place();
        place.time = self.conversation().last;
        if !models.is_empty() {
            self.log.totals.push(Total {
                place,
                started,
                models,
            });
        }
    }
}

/// Tools, each known by the key of its call's id.
impl Draft<'_> {
    /// Returns the call's key. A name of the form `mcp__<server>__<tool>` gives its server.
    pub fn call(&mut self, request: usize, id: &str, name: &str, input: Json) -> Key {
        let key = if id.is_empty() {
            key(&[name, input.raw()])
        } else {
            key(&[id])
        };
        if self.tools.get(&key).is_some_and(|known| known.0 == request) {
            return key;
        }
        let server = name
            .strip_prefix("mcp__")
            .and_then(|rest| rest.split("__").next());
        let tool = Tool {
            key,
            name: self.intern(name),
            mcp_server: server.and_then(|server| self.name(server)),
            outcome: None,
            result_chars: 0,
            web_searches: 0,
            outputs: Box::default(),
            effects: None,
        };
        let owner = &mut self.log.requests[request];
        self.tools.insert(key, (request, owner.tools.len()));
        let chars = input.raw().chars().count() as u32;
        owner.reply_chars = owner.reply_chars.saturating_add(chars);
        // Most requests make one call, and a list would start with room for four.
        owner
            .tools
            .reserve_exact(usize::from(owner.tools.is_empty()));
        owner.tools.push(tool);
        key
    }

    pub fn tool(&mut self, call: Key) -> Option<&mut Tool> {
        let &(request, index) = self.tools.get(&call)?;
        Some(&mut self.log.requests[request].tools[index])
    }

    /// The request that made the call.
    pub fn caller(&self, call: Key) -> Option<usize> {
        Some(self.tools.get(&call)?.0)
    }

    pub fn set_web_searches(&mut self, call: Key, searches: u64) {
        if let Some(tool) = self.tool(call) {
            tool.web_searches = searches.min(MAX_SEARCHES) as u32;
        }
    }

    pub fn set_server(&mut self, call: Key, server: &str) {
        if let Some(server) = self.name(server)
            && let Some(tool) = self.tool(call)
        {
            tool.mcp_server = Some(server);
        }
    }

    fn effects(&mut self, call: Key) -> Option<&mut Effects> {
        let time = self.bookmark.place.time;
        let new = || Effects {
            time,
            ..Effects::default()
        };
        Some(self.tool(call)?.effects.get_or_insert_with(|| new().into()))
    }

    /// The call runs this shell command.
    pub fn command(&mut self, call: Key, command: &str) {
        self.command_in(call, "", command);
    }

    /// The same, begun in `folder`, which may be relative to the session's.
    pub fn command_in(&mut self, call: Key, folder: &str, command: &str) {
        self.prints(call, folder, command);
        self.may_commit(call, folder, command);
    }

    /// The call may run this text as a shell command.
    pub fn may_commit(&mut self, call: Key, folder: &str, command: &str) {
        if self.wants_evidence()
            && let Some(commit) = CommitCall::from_command(self.now(), command)
            && let Some(effects) = self.effects(call)
        {
            effects.commit.get_or_insert(commit.begun_in(folder));
        }
    }

    /// The call made this commit.
    pub fn commit(&mut self, call: Key, commit: Option<CommitCall>) {
        if commit.is_some()
            && self.wants_evidence()
            && let Some(effects) = self.effects(call)
        {
            effects.commit = commit;
        }
    }

    /// The call changes files, if it succeeds. A later account replaces an earlier one.
    pub fn changes<C: IntoIterator<Item = Change>>(&mut self, call: Key, find: impl FnOnce() -> C) {
        if self.wants_evidence() {
            let named = |change: &Change| !change.path.is_empty();
            let changes: Vec<Change> = find().into_iter().filter(named).collect();
            if !changes.is_empty()
                && let Some(effects) = self.effects(call)
            {
                effects.changes = changes;
            }
        }
    }

    /// The call's result, as a string or a list of blocks.
    pub fn result(&mut self, call: Key, outcome: ToolStatus, content: Json) {
        if let Some(tool) = self.tool(call) {
            tool.outcome = Some(outcome);
            tool.result_chars = content.content_chars();
            if tool.effects.is_some() {
                self.command_output(call, outcome, content);
            }
        }
    }

    /// Output of the call's command, which may also come apart from the call's result.
    pub fn command_output(&mut self, call: Key, outcome: ToolStatus, content: Json) {
        let time = self.bookmark.place.time;
        let effects = self.tool(call).and_then(|tool| tool.effects.as_mut());
        if let Some(commit) = effects.and_then(|effects| effects.commit.as_mut()) {
            let failed = outcome != ToolStatus::Done;
            commit.record_output(time::timestamp(time), &content.content(), failed);
        }
    }
}
