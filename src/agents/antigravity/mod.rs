//! The profile of Antigravity.

use super::action::{
    Action::{Habit, Instruct},
    Lever,
};
use super::id::AgentId;
use super::profile::Profile;

impl AgentId {
    pub const ANTIGRAVITY: Self = Self::new("antigravity");
}

pub const PROFILE: Profile = Profile {
    id: AgentId::ANTIGRAVITY,
    title: "Antigravity",
    co_author_words: &["antigravity"],
    actions: &[
        (
            Lever::FailingServers,
            Habit("Repair or disable each server that fails."),
        ),
        (
            Lever::FreshStart,
            Habit("After a break, leave a long conversation and start a new one."),
        ),
        (Lever::ReplyLength, Instruct("brief replies")),
        (
            Lever::SmallJobModel,
            Habit("Pick a smaller model before a small job."),
        ),
    ],
    ..Profile::DEFAULT
};
