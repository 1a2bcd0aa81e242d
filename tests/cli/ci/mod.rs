//! `git decide ci`, against real git repositories and an API on loopback.

mod comment;
mod commits;
mod faults;
mod forge;
mod forks;
mod merges;
mod project;
mod replies;
mod runners;
