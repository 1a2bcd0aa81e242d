//! The agents whose work we can notice, and whose cost we cannot read.

use Base::{Editor, Home, Programs, WorkTree};

pub struct Unread {
    pub id: &'static str,
    pub title: &'static str,
    /// Words that stand for it in a commit's `Co-authored-by`.
    pub co_author_words: &'static [&'static str],
    /// Where it leaves files once it has been used. `*` stands for any one folder.
    pub traces: &'static [(Base, &'static str)],
}

#[derive(Clone, Copy)]
pub enum Base {
    Home,
    /// Where programs keep their data and their settings: `~/.local/share`, `%APPDATA%` and so on.
    Programs,
    /// The `User` folder of VS Code and of the editors made from it.
    Editor,
    WorkTree,
}

const fn agent(
    id: &'static str,
    title: &'static str,
    co_author_words: &'static [&'static str],
    traces: &'static [(Base, &'static str)],
) -> Unread {
    Unread {
        id,
        title,
        co_author_words,
        traces,
    }
}

/// Its work is read only from the day on which its hook is installed.
pub const CURSOR: Unread = agent(
    "cursor",
    "Cursor",
    &[],
    &[
        (Home, ".cursor/projects/*/agent-transcripts"),
        (Home, ".cursor/chats"),
        (Programs, "cursor/chats"),
        (Programs, "Cursor/User/globalStorage/state.vscdb"),
    ],
);

#[rustfmt::skip]
pub const UNREAD: &[Unread] = &[
    agent("aider", "Aider", &["aider"], &[(WorkTree, ".aider.chat.history.md")]),
    agent("amp", "Amp", &["ampcode"], &[(Programs, "amp/threads")]),
    agent("antigravity", "Antigravity", &[], &[(Home, ".gemini/antigravity"), (Home, ".gemini/antigravity-cli")]),
    agent("cline", "Cline", &[], &[(Editor, "globalStorage/saoudrizwan.claude-dev/tasks"), (Home, ".cline/data")]),
    agent("copilot-chat", "Copilot in VS Code", &[], &[(Editor, "workspaceStorage/*/chatSessions")]),
    agent("crush", "Crush", &["crush"], &[(Programs, "crush/projects.json")]),
    agent("devin", "Devin", &["devin-ai-integration"], &[]),
    agent("droid", "Droid", &["factory-droid"], &[(Home, ".factory/sessions")]),
    agent("goose", "Goose", &[], &[(Programs, "goose/sessions"), (Programs, "Block/goose")]),
    agent("grok", "Grok", &[], &[(Home, ".grok/sessions")]),
    agent("jules", "Jules", &["google-labs-jules"], &[]),
    agent("kilo-extension", "Kilo Code's old extension", &[], &[(Editor, "globalStorage/kilocode.kilo-code/tasks")]),
    agent("kimi", "Kimi", &[], &[(Home, ".kimi/sessions"), (Home, ".kimi-code/sessions")]),
    agent("kiro", "Kiro", &["kiro-agent"], &[(Home, ".kiro/sessions"), (Programs, "kiro-cli"), (Programs, "Kiro/User/globalStorage/kiro.kiroagent")]),
    agent("openhands", "OpenHands", &["openhands"], &[]),
    agent("roo", "Roo Code", &["roomote"], &[(Editor, "globalStorage/rooveterinaryinc.roo-cline/tasks")]),
    agent("vibe", "Mistral Vibe", &[], &[(Home, ".vibe/logs/session")]),
    agent("zed", "Zed", &[], &[(Programs, "zed/threads"), (Programs, "Zed/threads")]),
];

/// The title of the agent with this id, if its own files tell us no cost.
pub fn unread_title(id: &str) -> Option<&'static str> {
    let mut agents = UNREAD.iter().chain([&CURSOR]);
    Some(agents.find(|agent| agent.id == id)?.title)
}
