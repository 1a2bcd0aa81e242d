//! `git decide questions`.

use super::{Context, Exit};
use crate::error::Result;
use crate::review::{Asked, Select, TerminalReview, form};
use crate::ui::Ui;
use crate::usage::day_of;

/// Show what only a person can decide, and ask it
///
/// Asks about links that could go either way, advice worth adopting, and a branch that has passed
/// its limit or its scope. At a terminal it prompts, and Esc skips a question. Otherwise it prints
/// the questions, for `git decide answer`. It reads the ledger, so run `git decide` first.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// List every open question, and the rulings in force, without prompting
    #[arg(long)]
    all: bool,

    /// Print JSON, with the evidence checks behind each recommendation
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    let ui = context.ui;
    let repo = context.repo()?;
    let config = context.config(Some(&repo))?;
    let terminal = TerminalReview {
        repo: &repo,
        config: &config,
        today: day_of(jiff::Timestamp::now()),
    };
    let agenda = terminal.agenda(args.all)?;
    if args.json {
        ui.print_json(&agenda)?;
        return Ok(Exit::Done);
    }
    if agenda.questions.is_empty() {
        ui.print("No questions are open.\n")?;
    } else if ui.is_interactive() && !args.all {
        for asked in &agenda.questions {
            if let Some(reply) = prompt(ui, asked)? {
                super::answer::acknowledge(ui, &terminal.answer(&reply)?)?;
            }
        }
    } else {
        ui.print(form::text(&agenda.questions))?;
    }
    if let Some(first) = agenda.rulings.first() {
        let rulings: String = agenda
            .rulings
            .iter()
            .map(|settled| format!("  {settled}\n"))
            .collect();
        let revoke = format!("git decide answer \"Q{}: revoke\"", first.number);
        ui.print(format!(
            "\nRulings in force:\n{rulings}\nTo take one back: {revoke}\n"
        ))?;
    }
    Ok(Exit::Done)
}

/// The reply that the person picked, if any.
fn prompt(ui: Ui, asked: &Asked) -> Result<Option<String>> {
    ui.print(format!(
        "\n{}\n{}, because {}\n",
        asked.facts,
        asked.recommendation(),
        asked.reason
    ))?;
    let options = asked
        .options
        .iter()
        .map(|offer| format!("{}: {}", offer.approach, offer.effect));
    let options: Vec<String> = options.collect();
    let picked = match asked.select {
        Select::Single => ui.select(&asked.heading(), &options)?.into_iter().collect(),
        Select::Multi => ui
            .select_many(&asked.heading(), &options)?
            .unwrap_or_default(),
    };
    let letters = picked.iter().filter_map(|&index| asked.options.get(index));
    let letters: Vec<String> = letters.map(|offer| offer.letter.into()).collect();
    Ok((!letters.is_empty()).then(|| format!("Q{}: {}", asked.number, letters.join("+"))))
}
