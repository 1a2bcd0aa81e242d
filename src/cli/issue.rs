//! `git decide issue`.

use std::path::PathBuf;

use super::{Context, Exit};
use crate::error::Result;
use crate::git::Repo;
use crate::issue::{self, Folder, Job, Label, Resolution, Task};
use crate::vendors::Ladder;

/// Settle the options in a markdown issue
///
/// Reads the issue's options, looks up the code that they name, and marks the winner in the file.
/// It follows the recommendation that the issue states; with none it asks you, or abstains. With
/// no ISSUE it lists the issues whose `decision_needed` is true.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// A markdown file, or an id such as FEAT-948 in the issues folder
    issue: Option<PathBuf>,

    /// Never ask: write what can be decided
    #[arg(long, requires = "issue")]
    auto: bool,

    /// Print the edits and write nothing
    #[arg(long, requires = "issue")]
    dry_run: bool,

    /// Only say whether the issue has options; exit 1 if it has none
    #[arg(long, requires = "issue")]
    validate_only: bool,

    /// Take the top score rather than abstain
    #[arg(long, requires = "issue", conflicts_with = "pick")]
    best: bool,

    /// Record your own choice, such as B or A+C
    #[arg(long, value_name = "LABEL", requires = "issue")]
    #[arg(value_delimiter = '+', value_parser = label)]
    pick: Vec<Label>,

    /// Ask this vendor rather than abstain; it is sent the issue's title, summary and options
    #[arg(long, value_name = "NAME[,NAME]", requires = "issue")]
    vendor: Option<String>,

    /// The most calls to make to the vendor
    #[arg(long, value_name = "N", requires = "vendor")]
    max_calls: Option<u64>,

    /// Print the result as JSON, and never ask
    #[arg(long)]
    json: bool,
}

fn label(text: &str) -> Result<Label, &'static str> {
    Label::parse_loosely(text).ok_or("a label is one letter or a number")
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    let ui = &context.ui;
    let here = Repo::discover()?;
    let mut config = context.config(here.as_ref())?;
    let folder = Folder::new(here.as_ref(), &config.issues.folder)?;
    let Some(issue) = args.issue else {
        let list = folder.waiting(ui)?;
        if args.json {
            ui.print_json(&list)?;
        } else if list.issues.is_empty() {
            let folder = config.issues.folder.display();
            ui.note(format!("No issue in {folder} has `decision_needed: true`."));
        } else {
            ui.print_styled(&issue::render_list(&list))?;
        }
        return Ok(Exit::Done);
    };

    let file = folder.open(&issue)?;
    let elsewhere = file.repository_other_than(here.as_ref())?;
    if elsewhere.is_some() {
        config = context.config(elsewhere.as_ref())?;
    }
    config.max_calls = args.max_calls.or(config.max_calls);
    let task = Task {
        auto: args.auto,
        dry_run: args.dry_run,
        validate_only: args.validate_only,
        best: args.best,
        pick: args.pick,
        vendor: args
            .vendor
            .map(|names| Ladder::new(&names, &config))
            .transpose()?,
        json: args.json,
    };
    let repo = elsewhere.or(here);
    let job = Job {
        task: &task,
        file: &file,
        repo: repo.as_ref(),
        config: &config,
        ui,
    };
    Ok(match job.run()? {
        Resolution::OptionsMissing => Exit::Failed,
        _ => Exit::Done,
    })
}
