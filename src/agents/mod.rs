//! All that is particular to one agent lies in its folder here.
//!
//! A folder spans two layers. Its `mod.rs` is the [`Profile`], which is plain data that any logic
//! may use. Its `reader` does I/O, and is a part of `transcripts` that nothing else may use.

mod action;
mod credit;
mod id;
mod models;
mod personal;
mod profile;
mod setting;
pub mod unread;

pub mod antigravity;
pub mod claude_code;
pub mod codex;
pub mod copilot;
pub mod cursor;
pub mod gemini;
pub mod kilo;
pub mod opencode;
pub mod pi;
pub mod qwen;

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

pub use action::Lever;
pub use credit::credited;
pub use id::AgentId;
pub use personal::{Caller, Personal, Process, PromptHook};
pub use profile::{Profile, Retention};
pub use setting::{Entry, Level, Setting, SettingsFile, Syntax, Target, TrustRecord, lookup};

/// Lists the item of this name from each agent that has a reader. This is the one registry.
macro_rules! of_each {
    ($($item:tt)+) => {
        &[
            &$crate::agents::claude_code::$($item)+,
            &$crate::agents::codex::$($item)+,
            &$crate::agents::copilot::$($item)+,
            &$crate::agents::cursor::$($item)+,
            &$crate::agents::gemini::$($item)+,
            &$crate::agents::kilo::$($item)+,
            &$crate::agents::opencode::$($item)+,
            &$crate::agents::pi::$($item)+,
            &$crate::agents::qwen::$($item)+,
        ]
    };
}
pub(crate) use of_each;

const WITH_READER: &[&Profile] = of_each!(PROFILE);
/// Their sessions arrive only in an analyze stage's files.
const WITHOUT_READER: &[&Profile] = &[&antigravity::PROFILE];

pub fn profiles() -> impl Iterator<Item = &'static Profile> {
    WITHOUT_READER.iter().chain(WITH_READER).copied()
}

impl AgentId {
    /// An agent that this version does not know gets [`Profile::DEFAULT`].
    pub fn profile(self) -> &'static Profile {
        let known = profiles().find(|profile| profile.id == self);
        known.unwrap_or(&Profile::DEFAULT)
    }

    /// The product's name, for people.
    pub fn title(&self) -> &str {
        let known = profiles().find(|profile| profile.id == *self);
        known.map_or(self.as_str(), |profile| profile.title)
    }

    pub fn known() -> impl Iterator<Item = &'static str> {
        profiles().map(|profile| profile.id.as_str())
    }
}

impl JsonSchema for AgentId {
    fn schema_name() -> Cow<'static, str> {
        "AgentId".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "An agent's id. Later versions add more.",
            "anyOf": [
                { "type": "string", "enum": Vec::from_iter(Self::known()) },
                { "type": "string", "pattern": format!("^[a-z0-9-]{{1,{}}}$", id::LONGEST) },
            ],
        })
    }
}
