//! Decisions that belong to people.

mod reply;
