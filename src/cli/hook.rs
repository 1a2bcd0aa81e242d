//! `git decide hook`.

use std::path::{Path, PathBuf};

use super::status::{repo_of, usable_config};
use super::{Context, Exit};
use crate::error::Result;
use crate::git::Repo;
use crate::hooks::{self, Hook, background};
use crate::status::{Input, Subject, guard, live};
use crate::ui::Ui;
use crate::usage::AgentId;
use crate::{run, transcripts};

/// Do what a hook does
///
/// `git decide init` installs the three git hooks, which call this. They always
/// succeed; `git decide doctor` shows what went wrong. `post-analyze` is for your own scripts.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    name: Name,
}

#[derive(Debug, clap::Subcommand)]
enum Name {
    /// Record new sessions and commits in the background
    PostCommit(FromGit),
    /// Note which commits an amend or a rebase replaced
    PostRewrite(FromGit),
    /// Record what is new, and sync if sharing is on
    PrePush(FromGit),
    /// Record an analyze stage's files quietly, and sync if sharing is on
    PostAnalyze {
        /// The folder that holds sessions.jsonl and the rest
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Write down the tokens and edits of the event that Cursor sends
    Cursor,
    /// Hold a dear prompt back once; `git decide init --guard` has agents call this
    Prompt {
        /// The agent whose event is on stdin
        #[arg(value_name = "ID", value_parser = super::agent_id())]
        agent: AgentId,
    },
    #[command(hide = true)]
    Status {
        #[arg(long)]
        session: Option<String>,
        #[arg(long)]
        transcript: Option<PathBuf>,
        #[arg(long)]
        folder: Option<PathBuf>,
        #[arg(long)]
        no_repository: bool,
    },
    #[command(hide = true)]
    Background {
        #[arg(long)]
        share: bool,
    },
}

#[derive(Debug, clap::Args)]
struct FromGit {
    /// The arguments that git gave the hook
    #[arg(allow_hyphen_values = true, value_name = "ARG")]
    arguments: Vec<String>,
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    let quiet = Ui::new(true);
    match args.name {
        Name::PostCommit(from_git) => fire(Hook::PostCommit, &from_git, context),
        Name::PostRewrite(from_git) => fire(Hook::PostRewrite, &from_git, context),
        Name::PrePush(from_git) => fire(Hook::PrePush, &from_git, context),
        Name::PostAnalyze { folder } => {
            let repo = context.repo()?;
            let config = context.config(Some(&repo))?;
            let options = run::Options {
                input: Some(folder),
                ..run::Options::default()
            };
            run::record(&repo, &config, &options, &quiet)?;
            // The rows are safe in the local ledger, and go with the next sync.
            if let Err(failure) = background::share(&repo, &config) {
                quiet.warn(&failure);
            }
        }
        Name::Cursor => {
            let branch_of = |folder: &Path| {
                let branch = Repo::open(folder).ok()?.head_branch()?;
                Some(branch.strip_prefix("refs/heads/")?.to_owned())
            };
            if let Err(failure) = transcripts::record_cursor_event(std::io::stdin(), branch_of) {
                quiet.warn(&failure);
            }
            context.ui.print("{}\n")?;
        }
        Name::Prompt { agent } => {
            let input = Input::from_stdin();
            let repo = repo_of(&input);
            let config = usable_config(repo.as_ref());
            let personal = agent.profile().personal.as_ref();
            if let Some(refusal) =
                personal.and_then(|it| guard::check(repo.as_ref(), &config, it, &input))
            {
                context.ui.print(format!("{refusal}\n"))?;
            }
        }
        Name::Status {
            session,
            transcript,
            folder,
            no_repository,
        } => {
            let repo = Repo::discover().ok().flatten().filter(|_| !no_repository);
            let subject = Subject {
                id: session,
                transcript,
                folder,
            };
            live::renew(repo.as_ref(), &usable_config(repo.as_ref()), &subject);
        }
        Name::Background { share } => {
            let repo = context.repo()?;
            let config = || context.config(Some(&repo));
            match share {
                true => background::record_and_share(&repo, &config()?, &quiet)?,
                false => background::record_when_quiet(&repo, config, &quiet)?,
            }
        }
    }
    Ok(Exit::Done)
}

fn fire(hook: Hook, from_git: &FromGit, context: &Context) {
    if let Ok(Some(repo)) = Repo::discover() {
        let config = || context.config(Some(&repo));
        hooks::fire(&repo, hook, &from_git.arguments, config, &context.ui);
    }
}
