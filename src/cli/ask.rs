//! `git decide ask`.

use std::io::{self, IsTerminal};

use serde_json::json;

use super::{Context, Exit, prose, stdin};
use crate::decide::{MAX_INPUT_BYTES, Request};
use crate::error::{Error, Result};
use crate::points::STUB;
use crate::serve::{Engine, plain};
use crate::text;
use crate::ui::Ui;
use crate::vendors::{Cache, Decided, Ladder};

/// Ask a question of your own, and get a probability for each answer
///
/// With STATE and QUESTION it asks yes or no, or a choice among the OPTIONs. With no arguments it
/// reads a request in canonical JSON, or a list of them, from stdin. Act on an answer only if its
/// outcome is `accept` or `verified`; word overlap, which is all that vendor `local` has for such
/// questions, is never accepted. See docs/engine.md.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// What the question is about; `-` reads it from stdin
    #[arg(requires = "question", value_parser = prose::parse, allow_negative_numbers = true)]
    state: Option<String>,

    /// The question
    #[arg(value_parser = prose::parse)]
    question: Option<String>,

    /// The answers to choose from [default: yes and no]
    #[arg(value_name = "OPTION", value_parser = prose::parse, allow_negative_numbers = true)]
    options: Vec<String>,

    /// Print JSON, as for a request on stdin
    #[arg(long)]
    json: bool,

    /// Print JSON with the facts behind each step
    #[arg(long)]
    trace: bool,

    /// Print what would be sent to the first remote vendor, and send nothing
    #[arg(long)]
    dry_run: bool,

    /// Ask a remote vendor anew, though its answer is in the cache
    #[arg(long)]
    again: bool,

    #[command(flatten)]
    vendors: Vendors,
}

// Shared with `serve` and `mcp`.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Vendors")]
pub struct Vendors {
    /// Who answers: one vendor, or a ladder such as local,jev [default: local]
    #[arg(long, value_name = "NAME[,NAME]")]
    vendor: Option<String>,

    /// Who gives a second opinion when the outcome is `verify`
    #[arg(long, value_name = "NAME")]
    verifier: Option<String>,

    /// The most calls to make [default: 1000 to remote vendors; no cap on local]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    max_calls: Option<u64>,
}

impl Vendors {
    pub fn engine(&self, context: &Context, again: bool) -> Result<Engine> {
        let config = context.own_config()?;
        let mut ladder = Ladder::chosen(self.vendor.as_deref(), &config)?;
        if let Some(verifier) = &self.verifier {
            ladder = ladder.with_verifier(verifier, &config)?;
        }
        Ok(Engine::new(
            ladder,
            self.max_calls.or(config.max_calls),
            Cache::of_user(again, &context.ui),
        ))
    }
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    let ui = &context.ui;
    let engine = args.vendors.engine(context, args.again)?;
    let (batch, is_list) = args.requests()?;
    if args.dry_run {
        return preview(&engine, &batch, ui);
    }
    let (decided, spent) = engine.decide_all(&batch, args.trace);
    if let Ok(decided) = &decided {
        args.print(decided, is_list, &engine.ladder, ui)?;
    }
    if spent.calls > 0 {
        ui.note(format!("Spent {spent}."));
    }
    // What was answered has been printed, but a vendor's failure still fails the command.
    let failure = decided?.into_iter().find_map(|decided| decided.failure);
    failure.map_or(Ok(Exit::Done), Err)
}

impl Args {
    fn print(&self, decided: &[Decided], is_list: bool, ladder: &Ladder, ui: &Ui) -> Result<()> {
        let responses: Vec<_> = decided.iter().map(|decided| &decided.response).collect();
        match responses[..] {
            [only] if self.state.is_some() && !self.json && !self.trace => {
                ui.print_styled(&only.answers.iter().map(plain::render).collect::<String>())?;
                if self.options.len() == 1 {
                    ui.note(
                        "With one option there is nothing to ask. Give each as an argument of its \
                         own.",
                    );
                } else if !ladder.has_remote() && !ladder.has(STUB) {
                    ui.note(
                        "This is only word overlap. For a model's answer add --vendor; see \
                         docs/vendors.md.",
                    );
                }
                Ok(())
            }
            [only] if !is_list => ui.print_json(only),
            _ => ui.print_json(&responses),
        }
    }

    /// The requests, and whether they came as a list.
    fn requests(&self) -> Result<(Vec<Request>, bool)> {
        if let (Some(state), Some(question)) = (&self.state, &self.question) {
            let piped = (state == "-")
                .then(|| stdin::read(MAX_INPUT_BYTES))
                .transpose()?;
            let piped = piped.as_deref().map(String::from_utf8_lossy);
            let state = piped.as_deref().map_or(&**state, text::strip_bom);
            return Ok((vec![Request::simple(state, question, &self.options)], false));
        }
        let input = if io::stdin().is_terminal() {
            Vec::new()
        } else {
            stdin::read(MAX_INPUT_BYTES)?
        };
        match input.iter().find(|byte| byte.is_ascii_graphic()) {
            None => Err(
                Error::new("usage.no_question", "there is nothing to ask").with_hint(
                    "try `git decide ask STATE QUESTION [OPTION...]`, or pipe in a JSON request",
                ),
            ),
            Some(b'[') => Ok((Request::batch_from_json(&input)?, true)),
            Some(_) => Ok((vec![Request::from_json(&input)?], false)),
        }
    }
}

fn preview(engine: &Engine, batch: &[Request], ui: &Ui) -> Result<Exit> {
    let mut sendings = Vec::new();
    for request in batch {
        if let Some((vendor, bodies)) = engine.ladder.preview(request, &engine.budget)? {
            sendings.extend(
                bodies
                    .into_iter()
                    .map(|body| json!({"vendor": vendor, "body": body})),
            );
        }
    }
    ui.print_json(&sendings)?;
    Ok(Exit::Done)
}
