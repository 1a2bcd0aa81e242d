//! The repository: its objects through git2, and its remotes through the `git` program.

pub mod program;
mod repo;

pub use repo::Repo;
