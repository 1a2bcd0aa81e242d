//! What a reader calls to say where the text in a context came from. Only lengths are kept.

use super::draft::Draft;
use super::json::Json;
use super::log::{Key, MarkKind, Output, key};
use crate::usage::{SourceId, SourceKind, join_path, shell};

/// Stands for the tool behind a report that a subagent or a background job sends unasked.
pub const NOTIFICATIONS: &str = "notifications";

impl Draft<'_> {
    /// Text, other than a reply or a tool's result, that the thread's next request will hold.
    /// `record` is a key that every copy of the record has.
    pub fn passage(&mut self, record: Key, source: &SourceId, chars: u32) {
        if self.wants_evidence() && chars > 0 {
            let label = key(&[source.kind.id(), &source.name]);
            let passage = MarkKind::Passage {
                kind: source.kind,
                name: self.name(&source.name),
                chars,
            };
            self.mark((record ^ label).wrapping_add(chars.into()), passage);
        }
    }

    /// What the person, or the agent that started this one, wrote.
    pub fn prompt_text(&mut self, record: Key, content: Json) {
        if self.wants_evidence() {
            let source = SourceKind::Conversation.rest();
            self.passage(record, &source, content.content_chars());
        }
    }

    /// The instruction files that `text` quotes. `marks` come before each file's path, between the
    /// path and the content, and after the content.
    pub fn quoted_instructions(&mut self, record: Key, text: Json, marks: [&str; 3]) {
        let [opening, after_path, closing] = marks;
        for quotation in text.text().split(opening).skip(1) {
            let (path, rest) = quotation.split_once(after_path).unwrap_or_default();
            let (content, _) = rest.split_once(closing).unwrap_or_default();
            let source = self.file(SourceKind::Instructions, path);
            self.passage(record, &source, content.chars().count() as u32);
        }
    }

    /// A file as a source. Its path may be relative to the working folder.
    pub fn file(&self, kind: SourceKind, path: &str) -> SourceId {
        match path {
            "" => kind.rest(),
            path => kind.named(join_path(self.folder(), path)),
        }
    }

    /// The call's result is the text of this file.
    pub fn reads(&mut self, call: Key, path: Json) {
        if self.wants_evidence() {
            self.comes_from(call, self.file(SourceKind::File, &path.text()));
        }
    }

    pub fn comes_from(&mut self, call: Key, source: SourceId) {
        self.set_outputs(call, vec![shell::Output { source, lines: 1 }]);
    }

    /// The call's result is what this shell line prints, begun in `folder`.
    pub fn prints(&mut self, call: Key, folder: &str, line: &str) {
        if self.wants_evidence() {
            let outputs = shell::outputs(line, &join_path(self.folder(), folder));
            self.set_outputs(call, outputs);
        }
    }

    /// The call's result is more output of what an earlier call started.
    pub fn continues(&mut self, call: Key, earlier: Key) {
        let outputs = self.tool(earlier).map(|tool| tool.outputs.clone());
        if let (Some(outputs), Some(tool)) = (outputs, self.tool(call)) {
            tool.outputs = outputs;
        }
    }

    fn set_outputs(&mut self, call: Key, outputs: Vec<shell::Output>) {
        let intern = |shell::Output { source, lines }| Output {
            kind: source.kind,
            name: self.name(&source.name),
            lines,
        };
        let outputs = outputs.into_iter().map(intern).collect();
        if let Some(tool) = self.tool(call) {
            tool.outputs = outputs;
        }
    }

    /// The session's name, as its agent lists it. A `rank` above another's outweighs it.
    pub fn title(&mut self, title: &str, rank: u8) {
        if let Some(name) = self.name(title) {
            let key = key(&["title", &self.conversation().id, title]);
            self.mark(key, MarkKind::Title { name, rank });
        }
    }

    /// The tools of this MCP server were on offer.
    pub fn offer_server(&mut self, server: &str) {
        if let Some(name) = self.name(server) {
            let key = key(&["server", &self.conversation().id, server]);
            self.mark(key, MarkKind::Server { name });
        }
    }
}
