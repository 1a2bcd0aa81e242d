//! The profile of Cursor.

pub mod reader;

use super::action::{ASK_FOR_BRIEF_REPLIES, Action::Habit, Lever};
use super::id::AgentId;
use super::profile::Profile;

impl AgentId {
    pub const CURSOR: Self = Self::new("cursor");
}

pub const PROFILE: Profile = Profile {
    id: AgentId::CURSOR,
    title: "Cursor",
    co_author_words: &["cursor", "cursoragent"],
    instruction_files: &["AGENTS.md", ".cursorrules"],
    counts_whole_turns: true,
    actions: &[
        (Lever::ReplyLength, ASK_FOR_BRIEF_REPLIES),
        (
            Lever::SmallJobModel,
            Habit("Pick a smaller model in the chat's model menu before a small job."),
        ),
    ],
    ..Profile::DEFAULT
};
