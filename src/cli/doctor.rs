//! `git decide doctor`.

use super::{Context, Exit};
use crate::doctor::{self, Finding, Health};
use crate::error::Result;
use crate::text;
use crate::ui::{BAD, CAUTION, FAINT, GOOD};

/// Check the set-up, and say how to mend each fault
///
/// Looks at transcripts, folders, addresses, prices, hooks, the last background run, the ledger and
/// what is not yet synced. It uses no network, and exits with status 1 if something is broken.
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_args: Args, context: &Context) -> Result<Exit> {
    let repo = context.repo()?;
    let findings = doctor::examine(&repo, context.config(Some(&repo)), &context.ui);
    context
        .ui
        .print_styled(&findings.iter().map(lines).collect::<String>())?;
    let is_broken = findings
        .iter()
        .any(|finding| finding.health == Health::Broken);
    Ok(if is_broken { Exit::Failed } else { Exit::Done })
}

fn lines(finding: &Finding) -> String {
    let (style, label) = match finding.health {
        Health::Sound => (GOOD, "ok"),
        Health::Doubtful => (CAUTION, "warn"),
        Health::Broken => (BAD, "fail"),
    };
    let topic = finding.topic;
    let what = text::terminal(&finding.what);
    let hint = finding.hint.iter().flat_map(|hint| hint.lines());
    let hint = hint.map(|line| format!("{:19}{FAINT}{}{FAINT:#}\n", "", text::terminal(line)));
    format!("{style}{label:<6}{style:#}{topic:<13}{what}\n") + &hint.collect::<String>()
}
