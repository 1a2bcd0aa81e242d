//! `git decide init`.

use std::path::Path;

use super::{Context, Exit, sync};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::hooks::{self, Installed, program, sharing};
use crate::ledger::{Ledger, SyncOptions, Team, known_remote};
use crate::text::count;
use crate::ui::Ui;
use crate::{ci, files, run};

const WHAT_IS_SHARED: &str = "  Sent:  for this repository's sessions, their ids, times, tokens and cost; the names of models,
         tools, MCP servers and well-known commands; a hash of your address; commit ids and sizes;
         verdicts and rulings.
  Never: prompts, replies, code, commit messages, paths, branch names or e-mail addresses.
Whoever can read that remote can see when you work and what you spend, and can match the hash to
your commits. `git decide sync --dry-run` prints every row that would leave.";

/// Install the hooks, record past work, and choose whether to share it
///
/// Hooks that are there already, and those of husky, lefthook and pre-commit, keep working.
/// Nothing leaves this machine unless you say so. Running it again is harmless.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Share the ledger, and write the workflow file and Cursor's hook, without asking
    #[arg(short, long)]
    yes: bool,

    /// Never share the ledger from this clone
    #[arg(long, conflicts_with_all = ["yes", "remote"])]
    local: bool,

    /// The remote, by name or URL, that holds the team's ledger [default: origin]
    #[arg(long)]
    remote: Option<String>,

    /// Do not offer to write the GitHub workflow file
    #[arg(long)]
    no_workflow: bool,

    /// Also put the cost in Claude Code's status line, in your own settings
    #[arg(long)]
    agents: bool,

    /// Like --agents, and have each agent warn you once before a dear prompt
    #[arg(long)]
    guard: bool,
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    let ui = &context.ui;
    let wants_agents = args.agents || args.guard;
    let repo = match context.repo() {
        // The agents' settings are the person's own, and need no repository.
        Err(outside) if wants_agents && outside.code() == "git.not_a_repository" => None,
        repo => Some(repo?),
    };
    if let Some(copy) = program::keep()? {
        ui.note(format!(
            "This copy of git-decide is temporary, so hooks will run one kept in {}. Run `init` \
             again after an upgrade.",
            copy.display()
        ));
    }
    let exit = match wants_agents {
        true => install_in_agents(args.guard, ui),
        false => Exit::Done,
    };
    if let Some(repo) = repo {
        set_up(&args, &repo, context)?;
    }
    Ok(exit)
}

/// One agent's broken file keeps nothing else from being installed.
fn install_in_agents(wants_guard: bool, ui: &Ui) -> Exit {
    let mut exit = Exit::Done;
    for file in hooks::agents::personal_files() {
        let personal = file.personal;
        let has_guard = (wants_guard && file.agent_is_in_use()) || file.mentions_us();
        if !personal.has_status_line && !has_guard {
            continue;
        }
        let installed = file.install(wants_guard);
        let (is_new, present) = match installed.and_then(|is_new| Ok((is_new, file.present()?))) {
            Ok(installed) => installed,
            Err(error) => {
                ui.error(&error);
                exit = Exit::Failed;
                continue;
            }
        };
        let title = file.agent.title();
        let names = present.names();
        let path = file.path.display();
        ui.note(match is_new {
            true => format!("Added {names} for {title} to {path}."),
            false => format!("{title} has {names} in {path} already."),
        });
        if let Some(approval) = personal.approval.filter(|_| is_new) {
            ui.note(approval);
        }
        if let Some(obstacle) = present.obstacle {
            let cause = format!("{title} will pass over it, because {obstacle}");
            let warning = Error::new("apply.not_heeded", cause).in_file(&file.path);
            ui.warn(&warning.with_hint("take that out of the file"));
        }
    }
    exit
}

fn set_up(args: &Args, repo: &Repo, context: &Context) -> Result<()> {
    let ui = &context.ui;
    let mut config = context.config(Some(repo))?;
    let chosen = match Team::of(repo, &config) {
        Ok(team) if team.shares => Some(team.remote.location),
        Err(changed) if changed.code() == "sync.remote_changed" => {
            ui.note(format!("Sharing has stopped: {changed}."));
            config.ledger.share = None;
            config
                .ledger
                .remote
                .take_if(|name| known_remote(repo, name).is_err());
            None
        }
        _ => None,
    };
    if args.remote.is_some() && args.remote != chosen.or(config.ledger.remote.clone()) {
        // The choice to share was made about another remote.
        (config.ledger.remote, config.ledger.share) = (args.remote.clone(), None);
        Team::of(repo, &config)?;
    }
    let ledger = Ledger::open(repo, &config)?;
    if args.local {
        sharing::keep_local(repo)?;
    }

    let mut needs_path = false;
    match hooks::install(repo) {
        Ok(installed) => {
            installed.iter().for_each(|hook| announce(repo, hook, ui));
            needs_path = installed.iter().any(|hook| hook.needs_path);
        }
        // The rest is of use without them, and the warning says how to add them by hand.
        Err(refusal) if refusal.code().starts_with("hooks.") => ui.warn(&refusal),
        Err(error) => return Err(error),
    }
    offer_cursor_hook(repo, args.yes, ui)?;
    needs_path |= repo.work_tree().is_some_and(hooks::cursor::is_installed);
    if needs_path && !program::is_on_path() {
        ui.warn(&program::not_on_path());
    }
    ui.note(run::record(repo, &config, &run::Options::default(), ui)?.summary());

    let Some(team) = choose_sharing(args, repo, &config, &ledger, ui)? else {
        ui.note("Take care with `git push --mirror`, which sends every ref and so the ledger too.");
        return Ok(());
    };
    if config.ledger.share_files.is_none() && offer_file_hashes(repo, args.yes, ui)? {
        config.ledger.share_files = Some(true);
        run::record(repo, &config, &run::Options::default(), ui)?;
    }
    let options = SyncOptions {
        time_limit: sync::time_limit(ui),
        ..SyncOptions::default()
    };
    // The next push tries again.
    if let Err(failure) = sync::exchange(repo, &ledger, &team, &options, ui) {
        ui.warn(&failure);
    }
    if !args.no_workflow {
        offer_workflow(repo, args.yes, ui)?;
    }
    Ok(())
}

fn announce(repo: &Repo, installed: &Installed, ui: &Ui) {
    let hook = installed.hook;
    let file = shown(repo, &installed.file);
    ui.note(match installed.is_new {
        true => format!("Installed the {hook} hook in {file}."),
        false => format!("The {hook} hook is in {file} already."),
    });
}

/// The team to share with, if the user has chosen to, now or before.
fn choose_sharing(
    args: &Args,
    repo: &Repo,
    config: &Config,
    ledger: &Ledger<'_>,
    ui: &Ui,
) -> Result<Option<Team>> {
    if args.local || (config.ledger.share == Some(false) && !args.yes) {
        ui.note("The ledger stays on this machine. `git decide init --yes` would share it.");
        return Ok(None);
    }
    let team = match Team::of(repo, config) {
        Ok(team) if team.shares => return Ok(Some(team)),
        Ok(team) => Team {
            shares: true,
            ..team
        },
        Err(no_remote) if args.yes => {
            ui.warn(&no_remote);
            return Ok(None);
        }
        Err(no_remote) => {
            ui.note(format!("The ledger stays on this machine: {no_remote}."));
            return Ok(None);
        }
    };
    let asks = !args.yes && ui.is_interactive();
    // Nobody is asked to agree to terms that `--quiet` has hidden.
    let speaker = if asks { Ui::new(false) } else { *ui };
    speaker.note(format!(
        "\nSharing pushes {} now, and new ones with each push, to\n{} on {}.\n{WHAT_IS_SHARED}\n",
        count(ledger.unsynced(&team)?.rows, "row"),
        ledger.name(),
        team.destination(repo),
    ));
    if args.yes || (asks && ui.confirm("Share the ledger?")?) {
        sharing::share_with(repo, config, &team)?;
        return Ok(Some(team));
    }
    ui.note(
        "Nothing was shared. Choose with `git decide init --yes` or `git decide init --local`.",
    );
    Ok(None)
}

/// Only a person's own answer turns it on: `--yes` does not.
fn offer_file_hashes(repo: &Repo, asks_nothing: bool, ui: &Ui) -> Result<bool> {
    if asks_nothing || !ui.is_interactive() {
        ui.note(
            "To let teammates and CI see which tracked files cost most, share hashes of their \
             paths: `git config decide.ledger.shareFiles true`.",
        );
        return Ok(false);
    }
    let agreed = ui.confirm(
        "Also share hashes of the dearest tracked files' paths, so teammates and CI can name them?",
    )?;
    sharing::choose_file_hashes(repo, agreed)?;
    Ok(agreed)
}

fn offer_cursor_hook(repo: &Repo, agreed: bool, ui: &Ui) -> Result<()> {
    let Some(root) = repo
        .work_tree()
        .filter(|root| hooks::cursor::is_wanted(root))
    else {
        return Ok(());
    };
    let file = shown(repo, &hooks::cursor::file(root));
    let question = format!("Cursor tells its tokens only to a hook. Add one to {file}?");
    if !(agreed || ui.is_interactive() && ui.confirm(&question)?) {
        ui.note(format!(
            "Cursor's cost stays unknown until `git decide init` may write {file}."
        ));
    } else if let Err(refusal) = hooks::cursor::install(root) {
        ui.warn(&refusal);
    } else {
        ui.note(format!(
            "Added a hook to {file}; commit it to cover the team. What Cursor cost before now is \
             unknown."
        ));
    }
    Ok(())
}

fn offer_workflow(repo: &Repo, agreed: bool, ui: &Ui) -> Result<()> {
    let Some(path) = repo.work_tree().and_then(sharing::missing_workflow) else {
        return Ok(());
    };
    let file = shown(repo, &path);
    let question = format!("Write {file}, which comments on pull requests?");
    if agreed || (ui.is_interactive() && ui.confirm(&question)?) {
        let trunk = repo.default_branch().map(|(name, _)| name);
        files::put(&path, ci::workflow(trunk.as_deref()), 0o644)?;
        ui.note(format!(
            "Wrote {file}. Check that its last `uses:` names a copy of git-decide that you \
             trust, and commit it to get a comment on each pull request."
        ));
    }
    Ok(())
}

/// A path as seen from the root of the work tree.
pub(super) fn shown(repo: &Repo, path: &Path) -> String {
    let inside = repo
        .work_tree()
        .and_then(|root| path.strip_prefix(root).ok());
    inside.unwrap_or(path).display().to_string()
}
