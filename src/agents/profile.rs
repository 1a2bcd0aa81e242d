//! What the rest of the program may know about an agent.

use std::path::Path;

use jiff::SignedDuration;

use super::action::{Action, Lever};
use super::id::AgentId;
use super::personal::Personal;
use super::setting::{Setting, SettingsFile, Target};

pub struct Profile {
    pub id: AgentId,
    pub title: &'static str,
    /// Words that stand for it in a commit's `Co-authored-by`.
    pub co_author_words: &'static [&'static str],
    /// Whether a commit message bears some other mark of it.
    pub has_signed: fn(&str) -> bool,
    /// How long its prompt cache lives, where a request does not say.
    pub cache_lifetime: SignedDuration,
    /// It often writes its usage record before the reply has ended.
    pub undercounts_output: bool,
    /// It tells of no single request, so savings are only ceilings.
    pub counts_whole_turns: bool,
    pub retention: Option<Retention>,
    /// The files of a project that it puts in every prompt, its own first.
    pub instruction_files: &'static [&'static str],
    pub instruction_loading: InstructionLoading,
    /// Its project settings, if advice can be written there.
    pub settings: Option<SettingsFile>,
    /// The person's own settings, if its hooks can hold a prompt back.
    pub personal: Option<Personal>,
    /// Advice is offered only where it has an action here.
    pub actions: &'static [(Lever, Action)],
}

/// How an agent turns instruction files into its opening prompt.
pub struct InstructionLoading {
    /// Files, and folders of rules, that it loads beside the first of `instruction_files`.
    pub also: &'static [&'static str],
    pub follows_imports: bool,
    pub drops_comments: bool,
    pub max_bytes: usize,
}

impl InstructionLoading {
    pub const VERBATIM: Self = Self {
        also: &[],
        follows_imports: false,
        drops_comments: false,
        max_bytes: usize::MAX,
    };
}

/// How an agent deletes transcripts some days after their last change.
pub struct Retention {
    /// A JSON file beside the folder of transcripts, and its key that sets the period.
    pub file: &'static str,
    pub key: &'static str,
    /// The hours for which those settings keep a transcript. `None`: for good.
    pub hours: fn(&serde_json::Value) -> Option<i64>,
    /// The start of the id of the session that expires with a file, given relative to that folder.
    pub session_id: fn(&Path) -> Option<&str>,
}

impl Profile {
    pub const DEFAULT: Self = Self {
        id: AgentId::new("unknown"),
        title: "",
        co_author_words: &[],
        has_signed: |_| false,
        cache_lifetime: SignedDuration::from_mins(5),
        undercounts_output: false,
        counts_whole_turns: false,
        retention: None,
        instruction_files: &[],
        instruction_loading: InstructionLoading::VERBATIM,
        settings: None,
        personal: None,
        actions: &[],
    };

    pub fn action(&self, lever: Lever) -> Option<&'static Action> {
        let (_, action) = self.actions.iter().find(|(own, _)| *own == lever)?;
        Some(action)
    }

    pub fn setting(&self, lever: Lever) -> Option<(&SettingsFile, &'static Setting)> {
        match self.action(lever)? {
            Action::Set(setting) => Some((self.settings.as_ref()?, setting)),
            _ => None,
        }
    }

    /// What to do, in Markdown.
    pub fn sentence(&self, lever: Lever, target: &Target) -> Option<String> {
        Some(match (self.action(lever)?, self.instruction_files) {
            (Action::Set(setting), _) => setting.sentence(self.settings.as_ref()?, target),
            (Action::Habit(habit), _) => (*habit).to_owned(),
            (Action::Instruct(wish), [file, ..]) => format!("In `{file}`, ask for {wish}."),
            (Action::Instruct(wish), []) => format!("In the project's rules, ask for {wish}."),
        })
    }
}
