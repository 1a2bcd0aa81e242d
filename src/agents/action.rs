//! How a piece of advice is followed in one agent.

/// A thing that advice can change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lever {
    CacheLifetime,
    Compaction,
    FailingServers,
    FreshStart,
    ReplyLength,
    SmallJobModel,
    SubagentModel,
    SubagentUse,
    ToolOutput,
}

pub enum Action {
    /// The settings, and a remark to follow them.
    Set(&'static [Setting], &'static str),
    /// What to ask of the model, in the agent's first instruction file.
    Instruct(&'static str),
    /// Something that a person does each time.
    Habit(&'static str),
}

pub struct Setting {
    pub place: Place,
    pub key: &'static str,
    pub value: Value,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Environment,
    /// A file, and how a key is joined to its value when it is quoted from there.
    File(&'static str, [&'static str; 2]),
}

#[derive(PartialEq)]
pub enum Value {
    /// As it is written, and a remark on it.
    Literal(&'static str, &'static str),
    /// The person works it out from these words.
    Described(&'static str),
}

pub const ASK_FOR_BRIEF_REPLIES: Action = Action::Instruct("brief replies with no closing summary");
pub const ASK_FOR_FEWER_SUBAGENTS: Action =
    Action::Instruct("single look-ups to be done without a subagent");
pub const COMPACT_OR_NEW: Action = Action::Habit(
    "Above 80k tokens, run `/compact` before you step away, or `/new` when you return.",
);

impl Place {
    pub const fn file(path: &'static str) -> Self {
        Self::File(path, ["", "` to `"])
    }

    pub const fn set(self, key: &'static str, value: &'static str) -> Setting {
        self.set_to(key, Value::Literal(value, ""))
    }

    pub const fn set_to(self, key: &'static str, value: Value) -> Setting {
        Setting {
            place: self,
            key,
            value,
        }
    }
}

impl Action {
    /// In Markdown.
    pub fn sentence(&self, instruction_files: &[&str]) -> String {
        match (self, instruction_files) {
            (Self::Habit(habit), _) => (*habit).to_owned(),
            (Self::Instruct(wish), [file, ..]) => format!("In `{file}`, ask for {wish}."),
            (Self::Instruct(wish), []) => format!("In the project's rules, ask for {wish}."),
            (Self::Set(settings, remark), _) => {
                let places = settings.chunk_by(|one, next| one.place == next.place);
                let text = places.map(clause).collect::<Vec<_>>().join("; ");
                format!("{}{}{remark}.", text[..1].to_uppercase(), &text[1..])
            }
        }
    }
}

/// Words some settings of one place.
fn clause(settings: &[Setting]) -> String {
    let (verb, [open, join], within) = match settings[0].place {
        Place::Environment => ("export", ["", "="], String::new()),
        Place::File(path, spelling) => ("set", spelling, format!(" in `{path}`")),
    };
    let words = |(index, Setting { key, value, .. }): (usize, &Setting)| match value {
        Value::Literal(text, remark) => format!("`{open}{key}{join}{text}`{remark}"),
        Value::Described(_) if index + 1 < settings.len() => format!("`{key}`"),
        Value::Described(words) => format!("`{key}` to {words}"),
    };
    let listed: Vec<_> = settings.iter().enumerate().map(words).collect();
    format!("{verb} {}{within}", listed.join(" and "))
}
