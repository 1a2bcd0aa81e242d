//! The repository: its objects through git2, and its remotes through the `git` program.

mod authors;
mod commit;
mod credited;
mod diff;
mod diff_cache;
mod graph;
mod history;
mod identity;
mod lines;
mod message;
mod open;
mod path_key;
mod paths;
pub mod program;
mod pulls;
mod recorded;
mod refs;
mod repo;
mod revisions;
mod settings;
mod squashes;
mod whereabouts;

pub use commit::{Commit, timestamp};
pub use diff::FileLines;
pub use graph::{Node, Person, StoredId};
pub use history::History;
pub use identity::Identity;
pub use open::trust;
pub use pulls::Pulls;
pub use repo::Repo;
pub use settings::Settings;
pub use whereabouts::Whereabouts;
