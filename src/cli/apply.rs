//! `git decide apply`.

use super::{Context, Exit};
use crate::applied;
use crate::apply::{self, Applying, Choice};
use crate::error::Result;
use crate::git::Repo;
use crate::points::Verdict;
use crate::query::{Recommendation, Report, Scope};
use crate::report::{advice, words};
use crate::run::{self, Options};
use crate::ui::Ui;

/// Write a recommended setting into the agent's project settings
///
/// It shows the diff and leaves the commit to you. Everything else in the file stays as it is.
/// With no ADVICE it lists what can be applied and, on a terminal, asks. Later reports say
/// whether the setting took, and what it has saved.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Such as rec-cheaper-subagents, or rec-cheaper-subagents/codex for one agent
    advice: Option<String>,

    /// Show the diff, and write nothing
    #[arg(long)]
    dry_run: bool,

    /// Take ADVICE back, or with none, all that was applied in this work tree
    #[arg(long, conflicts_with = "dry_run")]
    undo: bool,
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    let ui = context.ui;
    let repo = context.repo()?;
    let config = context.config(Some(&repo))?;
    // Values are fitted to every session so far, recorded or not. Nothing is asked or stored.
    let options = Options {
        dry_run: true,
        ..Options::default()
    };
    let (_, report) = run::record_and_report(&repo, &config, &options, &Scope::default(), &ui)?;
    let names = match &args.advice {
        Some(name) => vec![name.clone()],
        None if args.undo => applied_here(&repo, ui)?,
        None => pick(&report, args.dry_run, ui)?,
    };
    let mut exit = Exit::Done;
    for name in names {
        for choice in apply::choices(&repo, &report, &name)? {
            // One agent's broken file does not hold up another's.
            if let Err(error) = carry_out(&repo, &name, &choice, &args, ui) {
                ui.error(&error);
                exit = Exit::Failed;
            }
        }
    }
    Ok(exit)
}

/// `name` is the advice as the person gave it, which may name the agent.
fn carry_out(repo: &Repo, name: &str, choice: &Choice, args: &Args, ui: Ui) -> Result<()> {
    let applying = match args.undo {
        true => apply::undo(repo, choice)?,
        false => choice.prepare(repo)?,
    };
    let change = match applying {
        Applying::Change(change) => change,
        Applying::Nothing(why) => return ui.print(why + "\n"),
    };
    if !args.dry_run {
        change.write(repo)?;
    }
    let path = change.path();
    let trade = choice.listed.trade;
    let outcome = match (args.undo, args.dry_run) {
        (true, _) => format!("Took {} back from {path}.", choice.listed.id),
        (_, true) => format!("{trade}\nNothing was written."),
        _ => format!(
            "{trade}\nCommit {path} to give it to the team; it holds from the next session.\n\
             To take it back: git decide apply {name} --undo"
        ),
    };
    ui.print(format!("{}\n{outcome}\n", change.diff()?))?;
    change.warnings.iter().for_each(|warning| ui.warn(warning));
    Ok(())
}

/// Newest first.
fn applied_here(repo: &Repo, ui: Ui) -> Result<Vec<String>> {
    let root = repo.work_tree().and_then(|root| root.canonicalize().ok());
    let record = applied::load(&repo.state_folder()).into_iter().rev();
    let here = record.filter(|one| root.as_ref().is_some_and(|root| one.file.starts_with(root)));
    let subjects = Vec::from_iter(here.map(|one| one.subject));
    if subjects.is_empty() {
        ui.print("Nothing was applied here. Name the advice to remove its setting.\n")?;
    }
    Ok(subjects)
}

/// Lists the settings that may pay, and returns those that the person picks.
fn pick(report: &Report, dry_run: bool, ui: Ui) -> Result<Vec<String>> {
    let may_pay = |one: &&Recommendation| one.verdict() != Some(Verdict::Skip);
    let all = report.recommendations.iter().filter(may_pay);
    let open = Vec::from_iter(all.filter(|one| one.advice.is_setting));
    if open.is_empty() {
        ui.print("No setting that is still open would save enough to matter.\n")?;
        return Ok(Vec::new());
    }
    let line = |one: &&Recommendation| {
        format!(
            "{}: {} a month, {}",
            words::advice_title(report, one),
            words::saving(one.advice.saving, one.advice.ceiling),
            words::verdict(one)
        )
    };
    if ui.is_interactive() && !dry_run {
        let picked = ui.select_many("Apply which?", &Vec::from_iter(open.iter().map(line)))?;
        let subject = |index: usize| open[index].advice.subject.clone();
        return Ok(picked.into_iter().flatten().map(subject).collect());
    }
    for one in &open {
        let command = advice::command(report, one);
        ui.print(format!(
            "{}\n  {}\n  {command}\n",
            line(one),
            one.advice.action
        ))?;
    }
    Ok(Vec::new())
}
