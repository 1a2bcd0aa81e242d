//! A person's own settings for an agent, where the status line and the guard are installed.

use serde_json::Value;

use super::setting::Syntax;

pub struct Personal {
    /// A variable that moves the agent's folder, and the folder's place under its value.
    pub variable: (&'static str, &'static str),
    /// The folder's usual place in the home.
    pub folder: &'static str,
    /// Within that folder.
    pub file: &'static str,
    pub prompt_hook: PromptHook,
    /// It runs a command for its status line, and sends it the session as JSON.
    pub has_status_line: bool,
    /// The `decision` with which a hook stops a prompt.
    pub refusal: &'static str,
    /// Whether a person is there to read the hook's message. In doubt, none is.
    pub is_attended: fn(&Caller<'_>) -> bool,
    /// The tools with which a session has prompts sent to it later, which look like typed ones.
    pub timer_tools: &'static [&'static str],
    /// What the person must still do before the agent runs a new hook.
    pub approval: Option<&'static str>,
    /// What the person types to have the context summarised, and to start with none.
    pub compact: &'static str,
    pub clear: &'static str,
}

/// How an agent is made to run a command before each prompt.
pub enum PromptHook {
    /// An entry under this event, in the `hooks` of a file of settings.
    Entry(Syntax, &'static str),
    /// A file of our own with this text, in which `"COMMAND"` stands for the command.
    Extension(&'static str),
}

/// What a hook can find out about the agent that runs it.
pub struct Caller<'a> {
    /// The hook's input.
    pub event: &'a Value,
    pub variable: &'a dyn Fn(&str) -> Option<String>,
    pub process: &'a dyn Fn() -> Option<Process>,
    /// The first record of the session's transcript, or null.
    pub header: &'a dyn Fn() -> Value,
}

/// The agent's own process.
pub struct Process {
    /// It has a terminal, and its input is not known to come from anywhere else.
    pub is_at_terminal: bool,
    pub arguments: Vec<String>,
}
