//! The command line: one file a command, each with its arguments and one entry function.

mod answer;
mod apply;
mod ask;
mod ci;
mod context;
mod demo;
mod doctor;
mod explain;
mod export;
mod help;
mod hook;
mod init;
mod issue;
mod manual;
mod mcp;
mod policy;
mod prose;
mod questions;
mod report;
mod run;
mod serve;
mod sessions;
mod stage;
mod status;
mod stdin;
mod sync;
mod uninstall;
mod view;

use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{ArgAction, CommandFactory, FromArgMatches, Parser, Subcommand};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use self::context::Context;
#[cfg(test)]
pub use self::{explain::Output as Explanation, help::GROUPS};
use crate::error::Result;
use crate::ui::{CLOSED_PIPE, Ui};
use crate::usage::AgentId;

#[derive(Debug, Parser)]
#[command(name = "git-decide", bin_name = "git decide", version)]
#[command(about = "What your coding agents cost, why, and what to change", long_about = None)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    run: run::Args,

    /// Log what is being done to stderr; twice for more
    #[arg(short, long, global = true, action = ArgAction::Count, help_heading = "Output")]
    verbose: u8,

    /// Print no notes or progress
    #[arg(short, long, global = true, help_heading = "Output")]
    quiet: bool,
}

#[derive(Debug, Subcommand)]
enum Command {
    Run(run::Args),
    Demo(demo::Args),
    Status(status::Args),
    Report(report::Args),
    Explain(explain::Args),
    Apply(apply::Args),
    Sessions(sessions::Args),
    Export(export::Args),
    Init(init::Args),
    Sync(sync::Args),
    Doctor(doctor::Args),
    Uninstall(uninstall::Args),
    Hook(hook::Args),
    Ci(ci::Args),
    Questions(questions::Args),
    Answer(answer::Args),
    Policy(policy::Args),
    Ask(ask::Args),
    Serve(serve::Args),
    Mcp(mcp::Args),
    Stage(stage::Args),
    Issue(issue::Args),
    Manual(manual::Args),
}

/// How a command ended. Abstaining is `Done`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    Usage = 2,
    Blocked = 3,
}

pub fn main() -> ExitCode {
    let cli = parse().unwrap_or_else(|error| error.exit());
    start_logging(cli.verbose);
    let ui = Ui::new(cli.quiet);
    let command = cli.command.unwrap_or(Command::Run(cli.run));
    let exit = match dispatch(command, &Context { ui }) {
        Ok(exit) => exit,
        Err(error) if error.code() == CLOSED_PIPE => Exit::Done,
        Err(mut error) => {
            if let Ok(Some(repo)) = crate::git::Repo::discover() {
                error = repo.blame_full_disk(error);
            }
            ui.error(&error);
            if error.is_usage() {
                Exit::Usage
            } else {
                Exit::Failed
            }
        }
    };
    ExitCode::from(exit as u8)
}

pub fn command() -> clap::Command {
    help::grouped(Cli::command())
}

fn parse() -> Result<Cli, clap::Error> {
    let mut command = command();
    let matches = command.try_get_matches_from_mut(prose::mark(std::env::args_os().collect()))?;
    // The main job's flags are accepted with no command. Before one, they would be dropped unseen.
    let given = |flag: &&clap::Arg| {
        matches.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine)
    };
    let main_job = <run::Args as clap::Args>::augment_args(clap::Command::new("run"));
    if let Some((name, flag)) = matches
        .subcommand_name()
        .zip(main_job.get_arguments().find(given))
    {
        let flag = flag.get_long().unwrap_or_default();
        let message =
            format!("'--{flag}' stands before the command; if '{name}' takes it, put it after");
        return Err(command.error(ErrorKind::ArgumentConflict, message));
    }
    Cli::from_arg_matches(&matches)
}

fn dispatch(command: Command, context: &Context) -> Result<Exit> {
    match command {
        Command::Run(args) => run::run(args, context),
        Command::Demo(args) => demo::run(args, context),
        Command::Status(args) => status::run(args, context),
        Command::Report(args) => report::run(args, context),
        Command::Explain(args) => explain::run(args, context),
        Command::Apply(args) => apply::run(args, context),
        Command::Sessions(args) => sessions::run(args, context),
        Command::Export(args) => export::run(args, context),
        Command::Init(args) => init::run(args, context),
        Command::Sync(args) => sync::run(args, context),
        Command::Doctor(args) => doctor::run(args, context),
        Command::Uninstall(args) => uninstall::run(args, context),
        Command::Hook(args) => hook::run(args, context),
        Command::Ci(args) => ci::run(args, context),
        Command::Questions(args) => questions::run(args, context),
        Command::Answer(args) => answer::run(args, context),
        Command::Policy(args) => policy::run(args, context),
        Command::Ask(args) => ask::run(args, context),
        Command::Serve(args) => serve::run(args, context),
        Command::Mcp(args) => mcp::run(args, context),
        Command::Stage(args) => stage::run(args, context),
        Command::Issue(args) => issue::run(args, context),
        Command::Manual(args) => manual::run(args, context),
    }
}

/// Only our own events are logged: those of HTTP crates can hold headers.
fn start_logging(verbosity: u8) {
    let level = match verbosity {
        0 => return,
        1 => Level::DEBUG,
        _ => Level::TRACE,
    };
    let lines = tracing_subscriber::fmt::layer()
        .with_timer(tracing_subscriber::fmt::time::uptime())
        .with_writer(std::io::stderr);
    let ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
    tracing_subscriber::registry().with(lines).with(ours).init();
}

/// Parses `--harness`, which takes only the agents that this version knows.
fn agent_id() -> impl TypedValueParser<Value = AgentId> {
    PossibleValuesParser::new(AgentId::known()).try_map(|id| id.parse::<AgentId>())
}
