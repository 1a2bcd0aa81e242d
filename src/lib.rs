//! Tells a team, on each pull request, what its coding agents cost, why, and what to change.
//!
//! The command line is the interface: this library exports only [`main`].
//! `docs/architecture.md` describes the layers below and what each may import.

// Commands
mod cli;
#[cfg(fuzzing)]
pub mod fuzzing;
mod serve;

// Jobs
mod apply;
mod ci;
mod demo;
mod doctor;
mod hooks;
mod issue;
mod linker;
mod review;
mod run;
mod stage;
mod status;

// Views
mod report;

// Query
mod query;

// Edges
mod applied;
mod git;
mod github;
mod ledger;
mod transcripts;
mod vendors;

// Shared edges
mod cache;
mod config;
mod files;
mod http;
mod process;
mod ui;

// Logic, with no I/O
mod agents;
mod analysis;
mod decide;
mod link;
mod points;
mod policy;
mod settings;
mod usage;

// Used by every layer
#[cfg(test)]
mod contract;
mod digest;
mod error;
#[cfg(test)]
mod testing;
mod text;

/// Runs `git-decide` on the process's arguments and returns its exit status.
pub fn main() -> std::process::ExitCode {
    cli::main()
}
