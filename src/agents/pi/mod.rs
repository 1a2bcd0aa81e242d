//! The profile of Pi.

pub mod reader;

use super::action::{
    ASK_FOR_BRIEF_REPLIES,
    Action::{Habit, Instruct, Set},
    COMPACT_OR_NEW, Lever, Place, Value,
};
use super::id::AgentId;
use super::profile::Profile;

impl AgentId {
    pub const PI: Self = Self::new("pi");
}

const SETTINGS: Place = Place::file(".pi/settings.json");

pub const PROFILE: Profile = Profile {
    id: AgentId::PI,
    title: "Pi",
    co_author_words: &["pi"],
    instruction_files: &["AGENTS.md", "CLAUDE.md"],
    actions: &[
        (
            Lever::CacheLifetime,
            Set(
                &[Place::Environment.set("PI_CACHE_RETENTION", "long")],
                " before you start `pi`",
            ),
        ),
        (
            Lever::Compaction,
            Set(
                &[SETTINGS.set_to(
                    "compaction.reserveTokens",
                    Value::Described("the model's window less 120000"),
                )],
                "",
            ),
        ),
        (Lever::FreshStart, COMPACT_OR_NEW),
        (Lever::ReplyLength, ASK_FOR_BRIEF_REPLIES),
        (
            Lever::SmallJobModel,
            Habit("Pick a smaller model with `/model` before a small job."),
        ),
        (
            Lever::ToolOutput,
            Instruct("large files to be read in parts, with `offset` and `limit`"),
        ),
    ],
    ..Profile::DEFAULT
};
