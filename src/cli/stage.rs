//! `git decide stage`.

use std::path::PathBuf;

use super::{Context, Exit, prose};
use crate::config::expand_home;
use crate::error::Result;
use crate::points::json::{self, Style};
use crate::stage::{self, Settings, Stage, Tables};
use crate::vendors::{DEFAULT_MAX_CALLS, Ladder};

/// Run OpenTokenMini's decide stage on its files, with no git
///
/// Reads analysis.json, sessions.jsonl and impact.jsonl, asks what decisions.jsonl does not answer
/// yet, and writes analysis.decided.json. Flags, variables, files and hashes are those of
/// OpenTokenMini, so answers that you have paid for stay valid. See docs/stage.md.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The folder to read [default: the data folder]
    #[arg(long = "in", value_name = "DIR")]
    input: Option<PathBuf>,

    /// The folder to write, which also holds earlier answers [default: the data folder]
    #[arg(long = "out", value_name = "DIR")]
    output: Option<PathBuf>,

    /// Ask only about this agent
    #[arg(long, value_name = "ID")]
    harness: Option<String>,

    /// OpenTokenMini's config file [default: $OTM_CONFIG]
    #[arg(long, value_name = "PATH")]
    config: Option<PathBuf>,

    /// Who answers [default: as configured, else jev if it has a key, else local]
    #[arg(long, value_name = "NAME[,NAME]")]
    vendor: Option<String>,

    /// The most questions to ask [default: 1000]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    max_calls: Option<u64>,

    /// Count the questions; ask and write nothing
    #[arg(long)]
    dry_run: bool,

    /// Ask one question, with no files: a yes or no, or a choice among the options
    #[arg(long, num_args = 2.., value_names = ["STATE", "QUESTION"], conflicts_with = "dry_run")]
    #[arg(value_parser = prose::parse, allow_negative_numbers = true)]
    ask: Vec<String>,

    /// The wording of the questions
    #[arg(long, value_name = "FILE", help_heading = "Your own tables")]
    points: Option<PathBuf>,

    /// The catalog of recommendations
    #[arg(long, value_name = "FILE", help_heading = "Your own tables")]
    metrics: Option<PathBuf>,

    /// List prices by model
    #[arg(long, value_name = "FILE", help_heading = "Your own tables")]
    prices: Option<PathBuf>,
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    let config = context.config(None)?;
    let settings = Settings::load(args.config.as_deref())?;
    let vendor = args.vendor.as_deref().unwrap_or(settings.vendor(&config));
    let ladder = Ladder::new(vendor, &config)?.with_rules(stage::RULES);
    let max_calls = args
        .max_calls
        .or(config.max_calls)
        .unwrap_or(DEFAULT_MAX_CALLS);

    if let [state, question, options @ ..] = &args.ask[..] {
        stage::ask_once(&ladder, max_calls, state, question, options, &context.ui)?;
        return Ok(Exit::Done);
    }
    let folder =
        |flag: Option<PathBuf>| flag.map_or_else(|| settings.data_dir(), |it| expand_home(&it));
    let points = args.points.as_deref();
    let metrics = args.metrics.as_deref();
    let stage = Stage {
        input: folder(args.input),
        output: folder(args.output),
        harness: args.harness.as_deref(),
        settings: &settings,
        tables: Tables::load(&settings, points, metrics, args.prices.as_deref())?,
        ladder: &ladder,
    };
    let result = match args.dry_run {
        true => json::to_string(&stage.forecast()?, Style::Spaced),
        false => json::to_string(&stage.run(max_calls, &context.ui)?, Style::Spaced),
    };
    context.ui.print(result + "\n")?;
    Ok(Exit::Done)
}
