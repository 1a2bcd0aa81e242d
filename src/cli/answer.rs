//! `git decide answer`.

use super::{Context, Exit};
use crate::error::{Error, Result};
use crate::review::{Acknowledgement, TerminalReview};
use crate::ui::Ui;
use crate::usage::day_of;

/// Answer questions, or take an answer back
///
/// The numbers are those that `git decide questions` showed in this clone, not those of a pull
/// request. Each answer becomes a ruling in the ledger, where it outranks every vendor. A ruling
/// given here never lifts a block on a pull request.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Such as "Q1: A; Q2: A+C" or "Q1: revoke"
    #[arg(required = true)]
    reply: Vec<String>,
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    let repo = context.repo()?;
    let config = context.config(Some(&repo))?;
    let terminal = TerminalReview {
        repo: &repo,
        config: &config,
        today: day_of(jiff::Timestamp::now()),
    };
    let acknowledgement = terminal.answer(&args.reply.join(" "))?;
    if acknowledgement == Acknowledgement::default() {
        return Err(unclear("the reply is empty"));
    }
    acknowledge(context.ui, &acknowledgement)
}

pub(super) fn acknowledge(ui: Ui, acknowledgement: &Acknowledgement) -> Result<Exit> {
    for line in &acknowledgement.recorded {
        ui.print(format!("Recorded {line}\n"))?;
    }
    acknowledgement
        .unclear
        .iter()
        .for_each(|why| ui.error(&unclear(why)));
    Ok(if acknowledgement.unclear.is_empty() {
        Exit::Done
    } else {
        Exit::Failed
    })
}

fn unclear(why: &str) -> Error {
    Error::new("review.unclear_reply", why)
        .with_hint("`git decide questions --all` lists the questions and their options")
}
