//! `git decide status`.

use jiff::Timestamp;

use super::{Context, Exit};
use crate::config::Config;
use crate::error::Result;
use crate::git::Repo;
use crate::status::{self, Input, Subject, live};
use crate::ui::Ui;

/// Show what the live session and this branch have cost so far
///
/// Uncommitted work is included. It also shows what the context is made of, and what the next
/// request pays for it. It writes nothing to the ledger.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,

    /// Print one short line, for an agent's status line, tmux or a shell prompt; it never fails
    #[arg(long, conflicts_with = "json")]
    line: bool,
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    let ui = &context.ui;
    if args.line {
        let _ = ui.print(line() + "\n");
        return Ok(Exit::Done);
    }
    let repo = Repo::discover()?;
    let config = context.config(repo.as_ref())?;
    let subject = Subject::latest(repo.as_ref(), &config, ui);
    let status = status::measure(repo.as_ref(), &config, &subject, ui)?;
    match args.json {
        true => ui.print_json(&status::json::document(&status))?,
        false => ui.print_styled(&status::text::render(&status, Timestamp::now(), ui.width()))?,
    }
    Ok(Exit::Done)
}

fn line() -> String {
    let input = Input::from_stdin();
    let repo = repo_of(&input);
    let repo = repo.as_ref();
    let config = usable_config(repo);
    let subject = Subject::named_by(&input);
    let subject = subject.unwrap_or_else(|| Subject::latest(repo, &config, &Ui::new(true)));
    let status = live::status(repo, &config, &subject).status;
    let width = std::env::var("COLUMNS").ok().and_then(|it| it.parse().ok());
    status::line::render(status, &input, Timestamp::now(), width)
}

/// The repository in which the agent works, if it has one that can be read.
pub(super) fn repo_of(input: &Input) -> Option<Repo> {
    let found = match input.folder() {
        Some(folder) => Repo::discover_from(&folder),
        None => Repo::discover(),
    };
    found.ok().flatten()
}

/// The settings as far as they can be read, with no word about the rest.
pub(super) fn usable_config(repo: Option<&Repo>) -> Config {
    let (mut config, _) = Context::config_of(repo).unwrap_or_default();
    if config.prices.table().is_err() {
        config.prices = Default::default();
    }
    config
}
