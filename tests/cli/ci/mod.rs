//! `git decide ci`, against real git repositories and an API on loopback.

mod comment;
mod commits;
mod faults;
mod forecast;
mod forge;
mod forks;
mod lines;
mod merges;
mod project;
mod replies;
mod runners;
mod team_issue;
