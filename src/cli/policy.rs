//! `git decide policy`.

use super::{Context, Exit, stdin};
use crate::error::{Error, Result};
use crate::policy::{MAX_TEXT_BYTES, Policy, Printed};
use crate::review::{Guardrail, unknown_names};

/// Work with the policies that guard pull requests
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Compile a policy, and show its states and whether it can make progress
    ///
    /// A policy is a regular expression over events, such as `test(over_budget) ; act(block)`.
    /// A mistake is reported with its line and column. docs/guardrails.md has the language.
    Check {
        /// The policy, or - to read it from stdin. Default: this repository's limit or policy
        text: Option<String>,

        /// How to show the states
        #[arg(long, value_enum, default_value_t)]
        format: Format,
    },
}

#[derive(Debug, Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Mermaid,
    Json,
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    let Command::Check { text, format } = args.command;
    let policy = match text.as_deref() {
        Some("-") => Policy::compile(&read_stdin()?)?,
        Some(text) => Policy::compile(text)?,
        None => configured(context)?,
    };
    if let Some(unknown) = unknown_names(&policy) {
        context.ui.warn(&unknown);
    }
    let printed = Printed::of(&policy);
    match format {
        Format::Text => context.ui.print(printed.text())?,
        Format::Mermaid => context.ui.print(printed.mermaid())?,
        Format::Json => context.ui.print_json(&printed)?,
    }
    Ok(Exit::Done)
}

fn configured(context: &Context) -> Result<Policy> {
    let config = context.config(Some(&context.repo()?))?;
    let guardrail = Guardrail::of(&config.review)?.ok_or_else(|| {
        Error::new(
            "usage.no_policy",
            "no policy was given, and this repository sets none",
        )
        .with_hint("give one, or put `review.limit = \"warn over $25\"` in .decide.toml")
    })?;
    Ok(guardrail.policy)
}

/// Bytes that are not text become a character that the parser refuses, with its place.
fn read_stdin() -> Result<String> {
    Ok(String::from_utf8_lossy(&stdin::read(MAX_TEXT_BYTES)?).into_owned())
}
