//! The repository: its objects through git2, and its remotes through the `git` program.

mod commit;
mod diff;
mod history;
mod identity;
mod message;
pub mod program;
mod recorded;
mod repo;
mod revisions;
mod squashes;
mod whereabouts;

pub use commit::{Commit, timestamp};
pub use diff::FileLines;
pub use history::History;
pub use identity::Identity;
pub use repo::Repo;
pub use whereabouts::Whereabouts;
