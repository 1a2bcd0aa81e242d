//! `git decide explain`.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Context, Exit};
use crate::error::Result;
use crate::query::{Query, Scope};
use crate::report::explain::{self, Explanation};
use crate::review::{self, Assessment};

/// Show why a session or some commits cost what they did, or what is behind a recommendation
///
/// For a session or for commits, it names the dearest files, commands and instructions, and splits
/// the gap to the usual cost into causes. For a recommendation, it shows the saving and how sure it is.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// A session's id (or its start or end), a commit, a range, '#169', or an id such as rec-compact-earlier
    subject: String,

    /// Show the facts, distribution, gates and vendor behind each link and verdict
    #[arg(long)]
    evidence: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// The output of `git decide explain --json`.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(title = "git-decide explanation")]
pub struct Output {
    #[serde(flatten)]
    explanation: Explanation,
    /// For a range, where the team has set limits: what they make of it, with each check's values.
    guardrail: Option<Assessment>,
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    let ui = &context.ui;
    let repo = context.repo()?;
    let config = context.config(Some(&repo))?;
    let mut guardrail = None;
    let explanation = if args.subject.contains("..") {
        let query = Query::open(&repo, &config, Scope::range(&repo, args.subject.trim())?)?;
        let report = query.report()?;
        guardrail = review::assess_branch(&query, &report)?;
        explain::of_commits(&query, report)
    } else {
        explain::explain(&repo, &config, &args.subject)?
    };

    if args.json {
        ui.print_json(&Output {
            explanation,
            guardrail,
        })?;
        return Ok(Exit::Done);
    }
    ui.print_styled(&explain::render(&explanation, args.evidence, ui.width()))?;
    if let Some(guardrail) = guardrail {
        ui.print(format!("\n{guardrail:#}"))?;
    }
    Ok(Exit::Done)
}
