//! The repository: its objects through git2, and its remotes through the `git` program.

mod commit;
mod credited;
mod diff;
mod diff_cache;
mod history;
mod identity;
mod message;
mod open;
pub mod program;
mod pulls;
mod recorded;
mod refs;
mod repo;
mod revisions;
mod settings;
mod squashes;
mod whereabouts;

pub use commit::{Commit, keys_without_patch, timestamp};
pub use diff::FileLines;
pub use history::History;
pub use identity::Identity;
pub use open::trust;
pub use pulls::Pulls;
pub use repo::Repo;
pub use settings::Settings;
pub use whereabouts::Whereabouts;
