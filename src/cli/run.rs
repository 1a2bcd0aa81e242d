//! `git decide`, or `git decide run`.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::PathBuf;

use super::view::{Format, View};
use super::{Context, Exit};
use crate::error::Result;
use crate::ledger::{Ledger, Team};
use crate::points;
use crate::query::{self, Scope};
use crate::run::{self, RunSummary};
use crate::text::count;
use crate::ui::Ui;
use crate::usage::AgentId;

/// Record this repository's agent sessions and report on them (the default)
///
/// Reads your agents' transcripts, links sessions to commits, explains what was dear, prices the
/// advice, commits the figures to the local ledger and prints the report. It never touches the
/// work tree, the index or HEAD, and uses the network only for a remote vendor that you name.
#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Args {
    /// Read only this agent's sessions
    #[arg(long = "harness", value_name = "ID", ignore_case = true, value_parser = super::agent_id())]
    agent: Option<AgentId>,

    /// Take an analyze stage's files from DIR in place of transcripts
    #[arg(long = "in", value_name = "DIR")]
    input: Option<PathBuf>,

    /// Show what would be asked and recorded; ask and write nothing
    #[arg(long)]
    dry_run: bool,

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

    /// Ask the named vendor anew, even where it has answered
    #[arg(long, help_heading = "Deciding")]
    again: bool,

    #[command(flatten)]
    view: View,
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    let ui = &context.ui;
    let mut scope = Scope {
        agent: args.agent,
        ..args.view.scope()?
    };
    let repo = context.repo()?;
    let config = context.config(Some(&repo))?;
    if scope.period.is_open()
        && let Some(since) = query::start_of_long_ledger(&Ledger::open(&repo, &config)?)?
    {
        ui.note(format!(
            "The ledger is long, so this covers {since} on. `git decide report` covers it all."
        ));
        scope.period.since = Some(since);
    }
    let options = run::Options {
        vendor: args.vendor,
        max_calls: args.max_calls,
        agent: args.agent,
        dry_run: args.dry_run,
        again: args.again,
        input: args.input,
        ..run::Options::default()
    };
    let (outcome, mut report) = run::record_and_report(&repo, &config, &options, &scope, ui)?;
    super::view::note_unread_agents(&mut report, &repo);
    args.view.add_titles(&mut report, &config, ui)?;

    if report.sessions.is_empty() && outcome.sessions == 0 && scope.period.is_open() {
        let mut help = nothing_found(&outcome, &options);
        if (report.completeness.as_ref()).is_some_and(|it| it.has_remote && it.synced.is_none()) {
            help += "If your team shares a ledger, fetch it with: git decide sync\n";
        }
        if args.view.format == Format::Text {
            help.extend(crate::report::gaps::unread(&report).map(|it| format!("\n{it}\n")));
            return ui.print(help).map(|()| Exit::Done);
        }
        ui.note(help.trim_end());
    }
    args.view.print(&report, ui)?;
    // Hooks are silent, so this is where a person hears that they have stopped sharing.
    if config.ledger.share == Some(true)
        && let Err(stopped) = Team::of(&repo, &config)
    {
        ui.warn(&stopped);
    }
    if options.dry_run {
        // The plan is what was asked for, so -q keeps it. Stdout stays the report's.
        Ui::new(false).note(plan(&outcome));
    } else {
        ui.note(outcome.summary());
    }
    Ok(Exit::Done)
}

fn nothing_found(outcome: &RunSummary, options: &run::Options) -> String {
    let mut help = String::from("No agent session was found for this repository.\n");
    if !outcome.searched.is_empty() {
        help += "\nLooked in:\n";
    }
    for place in &outcome.searched {
        let folder = place.folder.to_string_lossy();
        let files = if place.files == 0 {
            "nothing".into()
        } else {
            count(place.files, "file")
        };
        let _ = writeln!(
            help,
            "  {:<12} {} ({files})",
            place.agent.title(),
            crate::text::terminal(&folder)
        );
    }
    if outcome.other_sessions > 0 || outcome.searched.iter().any(|place| place.files > 0) {
        help += "\nThe sessions there belong to other folders. If one of them was a checkout of this\n\
            repository: git config --add decide.path FOLDER\n";
    }
    if options.input.is_none() {
        help += "\nTo see a report on made-up data: git decide demo\n";
    }
    help
}

/// Shows in full whatever would leave the machine.
fn plan(outcome: &RunSummary) -> String {
    let mut lines = Vec::new();
    let mut asked: BTreeMap<&str, usize> = BTreeMap::new();
    for planned in &outcome.planned {
        *asked.entry(&planned.vendor).or_default() += 1;
        if planned.vendor != points::LOCAL {
            lines.push(format!(
                "To {}: {}\n  {}",
                planned.vendor, planned.question, planned.state
            ));
        }
    }
    let asked = asked
        .iter()
        .map(|(vendor, n)| format!("{vendor} {}", count(*n, "question")));
    let asked = Some(asked.collect::<Vec<_>>().join(" and ")).filter(|asked| !asked.is_empty());
    lines.push(format!(
        "Dry run: would record {} and ask {}. Nothing was written.",
        count(outcome.rows, "row"),
        asked.as_deref().unwrap_or("nothing"),
    ));
    lines.join("\n")
}
