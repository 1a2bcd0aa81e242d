//! `git decide ci`.

use std::path::PathBuf;
use std::time::Duration;

use super::{Context, Exit};
use crate::ci::{self, Ending, When};
use crate::error::Result;
use crate::github::Runner;

/// Report on a pull request from GitHub Actions (what the Action runs)
///
/// Reads the event from GitHub's variables, fetches the commits and the days of the ledger that it
/// needs, decides what is open, applies `/decide` replies, pushes the ledger, and keeps one comment
/// up to date. Exits 3 if a guardrail blocks and no commit status could say so.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// When to open a comment
    #[arg(long, value_name = "WHEN", default_value = "auto", ignore_case = true)]
    comment: When,

    /// The login that the token posts as, if it is the token of your own app
    #[arg(long, value_name = "LOGIN")]
    author: Option<String>,

    /// Take an analyze stage's files from DIR into the ledger
    #[arg(long = "in", value_name = "DIR")]
    input: Option<PathBuf>,

    /// Take the sessions of an agent that ran in this job into the ledger
    #[arg(long, conflicts_with = "input")]
    transcripts: bool,

    /// How long to wait for each reply of the API
    #[arg(long, value_name = "SECONDS", default_value_t = 15)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=600))]
    api_timeout: u64,

    /// Who answers: local (the default), or a ladder such as local,jev
    #[arg(long, value_name = "NAME[,NAME]", help_heading = "Deciding")]
    vendor: Option<String>,

    /// The most calls to make [default: 1000 to remote vendors; no cap on local]
    #[arg(
        long,
        value_name = "N",
        allow_negative_numbers = true,
        help_heading = "Deciding"
    )]
    max_calls: Option<u64>,
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    let runner = Runner::from_env()?;
    // In a container job the runner made the checkout, as another user.
    if let Some(workspace) = runner.workspace() {
        crate::git::trust(&workspace);
    }
    let options = ci::Options {
        comment: args.comment,
        author: args.author,
        api_timeout: Duration::from_secs(args.api_timeout),
        takes_in: args.transcripts || args.input.is_some(),
        job: crate::run::Options {
            vendor: args.vendor,
            max_calls: args.max_calls,
            input: args.input,
            ..Default::default()
        },
    };
    Ok(
        match ci::run(&runner, &context.repo()?, options, &context.ui)? {
            Ending::Done => Exit::Done,
            Ending::Blocked => Exit::Blocked,
        },
    )
}
