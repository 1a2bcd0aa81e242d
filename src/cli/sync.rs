//! `git decide sync`.

use super::{Context, Exit};
use crate::error::Result;
use crate::git::Repo;
use crate::hooks::sharing;
use crate::ledger::{self, Ledger, OnLoss, SyncOptions, Team};
use crate::process::TimeLimit;
use crate::text::count;
use crate::ui::Ui;

/// Exchange ledger rows with the team's remote
///
/// Fetches the rows of others and, if you have chosen to share, pushes yours. It runs `git`, so
/// your own credentials apply, and it never pushes with force. The pre-push hook does this for you.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Print the rows that would leave, and change nothing
    #[arg(long)]
    dry_run: bool,

    /// First take a session out of every report, for good; if it has not left yet, it never will
    #[arg(long, value_name = "SESSION", conflicts_with = "dry_run")]
    retract: Option<String>,

    /// Also take in the rows of another remote, such as a contributor's fork
    #[arg(long, value_name = "REMOTE")]
    from: Option<String>,

    /// Mend this clone's ledger if it is damaged, and push back the rows that the remote has lost
    #[arg(long, help_heading = "If rows were lost")]
    repair: bool,

    /// Drop the rows that were purged from the remote
    #[arg(long, conflicts_with = "repair", help_heading = "If rows were lost")]
    accept_purge: bool,
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    let ui = &context.ui;
    let repo = context.repo()?;
    let config = context.config(Some(&repo))?;
    if args.repair
        && !args.dry_run
        && let Some(files) = ledger::repair(&repo, &config)?
    {
        let kept = count(files, "file");
        ui.note(format!(
            "Rebuilt this clone's ledger from the {kept} that could be read."
        ));
        if Team::of(&repo, &config).is_err_and(|error| error.code() == "sync.no_remote") {
            return Ok(Exit::Done);
        }
    }
    let ledger = Ledger::open(&repo, &config)?;
    if let Some(session) = &args.retract {
        ui.note(format!("Retracted {}.", ledger.retract(session)?));
        if config.ledger.share != Some(true) {
            return Ok(Exit::Done);
        }
    }
    let from = args.from.map(|other| ledger::known_remote(&repo, &other));
    let options = SyncOptions {
        on_loss: match (args.repair, args.accept_purge) {
            (true, _) => OnLoss::Repair,
            (_, true) => OnLoss::Accept,
            _ => OnLoss::Stop,
        },
        dry_run: args.dry_run,
        take_from: from.transpose()?,
        time_limit: time_limit(ui),
    };
    exchange(&repo, &ledger, &Team::of(&repo, &config)?, &options, ui)?;
    Ok(Exit::Done)
}

pub(super) fn time_limit(ui: &Ui) -> TimeLimit {
    match ui.is_interactive() {
        true => TimeLimit::Attended,
        false => TimeLimit::default(),
    }
}

/// Syncs, and says what came and went.
pub(super) fn exchange(
    repo: &Repo,
    ledger: &Ledger<'_>,
    team: &Team,
    options: &SyncOptions,
    ui: &Ui,
) -> Result<()> {
    let synced = sharing::sync(repo, ledger, team, options)?;
    let received = count(synced.received, "row");
    let ours = count(synced.outgoing.rows, "row");
    let destination = team.destination(repo);
    if options.dry_run {
        // A row that was taken in from another ledger may hold anything.
        let line =
            |row: &[u8]| format!("{}\n", crate::text::terminal(&String::from_utf8_lossy(row)));
        ledger.each_row(&synced.outgoing, |row| ui.print(line(row)))?;
        ui.note(format!(
            "Would receive {received}, and send {ours} to {destination}."
        ));
    } else if team.shares {
        ui.note(format!(
            "Received {received}, and sent {ours} to {destination}."
        ));
    } else {
        ui.note(format!(
            "Received {received}, and kept {ours} on this machine."
        ));
    }
    if !team.shares && synced.outgoing.rows > 0 {
        ui.note("Sharing is off, so nothing is sent. `git decide init --yes` turns it on.");
    }
    Ok(())
}
