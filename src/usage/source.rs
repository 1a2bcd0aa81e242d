//! Names for what a model's context is made of.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum SourceKind {
    /// The agent's system prompt and tool definitions.
    Opening,
    Instructions,
    File,
    Command,
    Tool,
    Mcp,
    /// Prompts, replies and edits, as later requests carry them.
    Conversation,
    Reasoning,
    /// What a compaction left.
    Summary,
    /// Writing the replies, which is no part of a context.
    Output,
    Other,
}

impl SourceKind {
    pub const ALL: [Self; 11] = [
        Self::Opening,
        Self::Instructions,
        Self::File,
        Self::Command,
        Self::Tool,
        Self::Mcp,
        Self::Conversation,
        Self::Reasoning,
        Self::Summary,
        Self::Output,
        Self::Other,
    ];

    pub fn id(self) -> &'static str {
        match self {
            Self::Opening => "opening",
            Self::Instructions => "instructions",
            Self::File => "file",
            Self::Command => "command",
            Self::Tool => "tool",
            Self::Mcp => "mcp",
            Self::Conversation => "conversation",
            Self::Reasoning => "reasoning",
            Self::Summary => "summary",
            Self::Output => "output",
            Self::Other => "other",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Opening => "System prompt and tools",
            Self::Instructions => "Instructions",
            Self::File => "Files read",
            Self::Command => "Command output",
            Self::Tool => "Tool results",
            Self::Mcp => "MCP results",
            Self::Conversation => "Conversation carried",
            Self::Reasoning => "Reasoning carried",
            Self::Summary => "Compaction summaries",
            Self::Output => "Writing replies",
            Self::Other => "Not itemised",
        }
    }

    pub fn named(self, name: impl Into<Arc<str>>) -> SourceId {
        SourceId {
            kind: self,
            name: name.into(),
        }
    }

    /// All of this kind that has no name of its own.
    pub fn rest(self) -> SourceId {
        SourceId {
            kind: self,
            name: Arc::default(),
        }
    }
}

/// One line of the bill. It is stored as `kind` or `kind:name`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceId {
    pub kind: SourceKind,
    /// A path, a command, a tool, a server or an agent. Empty for the rest of the kind.
    pub name: Arc<str>,
}

impl SourceId {
    /// The names of instructions that come from no single file.
    pub const SKILLS: &str = "skills";
    pub const SKILL_LIST: &str = "skill list";
    pub const HOOKS: &str = "hook output";
    /// The name of the conversation that a fork took over from its parent.
    pub const INHERITED: &str = "inherited history";

    pub fn is_named(&self) -> bool {
        !self.name.is_empty()
    }

    /// Whether it is the text of one skill, which is loaded only when that is used.
    pub fn is_skill(&self) -> bool {
        self.kind == SourceKind::Instructions && self.name.ends_with("/SKILL.md")
    }

    pub fn is_instruction_file(&self) -> bool {
        self.kind == SourceKind::Instructions && self.path().is_some() && !self.is_skill()
    }

    /// The path, if the name is one.
    pub fn path(&self) -> Option<&str> {
        let is_path = match self.kind {
            SourceKind::File => true,
            SourceKind::Instructions => {
                ![Self::SKILLS, Self::SKILL_LIST, Self::HOOKS].contains(&&*self.name)
            }
            _ => false,
        };
        (is_path && self.is_named()).then_some(&self.name)
    }
}

impl fmt::Display for SourceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self.kind {
            _ if self.is_named() => &self.name,
            SourceKind::Instructions => "other instructions",
            SourceKind::File => "other files",
            SourceKind::Command => "other commands",
            SourceKind::Tool => "other tools",
            SourceKind::Mcp => "other servers",
            kind => kind.id(),
        })
    }
}

impl Serialize for SourceId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.is_named() {
            true => serializer.serialize_str(&format!("{}:{}", self.kind.id(), self.name)),
            false => serializer.serialize_str(self.kind.id()),
        }
    }
}

impl<'de> Deserialize<'de> for SourceId {
    /// A kind from a newer version counts as `other`.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = Cow::<str>::deserialize(deserializer)?;
        let (id, name) = text.split_once(':').unwrap_or((&text, ""));
        let kind = SourceKind::ALL.into_iter().find(|kind| kind.id() == id);
        Ok(match kind {
            Some(kind) if name.is_empty() => kind.rest(),
            Some(kind) => kind.named(name),
            None => SourceKind::Other.rest(),
        })
    }
}

/// Text that went into a context, known only by its source and its length.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Passage {
    pub source: SourceId,
    pub chars: u32,
}

/// A path as seen from `folder`, with forward slashes and no `.` or `..`. It works on the text
/// alone, because the transcript may come from another system.
pub fn join_path(folder: &str, path: &str) -> String {
    let is_absolute = path.starts_with(['/', '\\', '~']) || path.get(1..2) == Some(":");
    let start = if is_absolute { "" } else { folder };
    let mut names: Vec<&str> = Vec::new();
    for name in [start, path].iter().flat_map(|it| it.split(['/', '\\'])) {
        match name {
            "" | "." => {}
            ".." if names.last().is_some_and(|&last| last != "..") => drop(names.pop()),
            name => names.push(name),
        }
    }
    let first = if start.is_empty() { path } else { start };
    let root = if first.starts_with('/') { "/" } else { "" };
    format!("{root}{}", names.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_joined_on_any_system() {
        for (folder, path, joined) in [
            ("/shop", "./src/../tax.rs", "/shop/tax.rs"),
            ("/shop", "/etc/hosts", "/etc/hosts"),
            (r"C:\shop", r"src\tax.rs", "C:/shop/src/tax.rs"),
            ("/shop", r"D:\tax.rs", "D:/tax.rs"),
            ("", "../../tax.rs", "../../tax.rs"),
        ] {
            assert_eq!(join_path(folder, path), joined);
        }
    }

    #[test]
    fn a_kind_from_a_newer_version_is_other() {
        let read = |text: &str| serde_json::from_value::<SourceId>(text.into()).unwrap();
        assert_eq!(read("image:logo"), SourceKind::Other.rest());
        assert_eq!(read("file:C:/a"), SourceKind::File.named("C:/a"));
    }
}
