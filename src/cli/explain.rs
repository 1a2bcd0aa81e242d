//! `git decide explain`.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Context, Exit};
use crate::error::Result;
use crate::query::{Query, Scope};
use crate::report::explain::{self, Explanation};
use crate::review::{self, Assessment};

/// Show the facts, distribution, gates and vendor behind a verdict
///
/// For a session or for commits, it splits the gap to the usual cost into causes and shows the
/// evidence for each link. For a recommendation, it shows the saving and how sure it is.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// A session's id (or its start or end), a commit, a range, or an id such as rec-compact-earlier
    subject: String,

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
    let (ui, repo) = (&context.ui, context.repo()?);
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
    ui.print_styled(&explain::render(&explanation, ui.width()))?;
    if let Some(guardrail) = guardrail {
        ui.print(format!("\n{guardrail:#}"))?;
    }
    Ok(Exit::Done)
}
