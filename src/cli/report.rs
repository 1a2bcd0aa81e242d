//! `git decide report`.

use super::view::{Format, View};
use super::{Context, Exit};
use crate::error::{Error, Result};
use crate::query::{self, Query, Scope};
use crate::report::terminal;
use crate::review;

/// Report from the ledger alone, on a range of commits or on everything
///
/// Records nothing, and reads transcripts only for the titles of `--by session`.
/// `git decide report main..HEAD --format markdown`
/// prints the comment that a pull request for this branch would get.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Commits, as git log takes them (main..HEAD); or a pull request ('#169') or its merge commit
    range: Option<String>,

    /// Fail if any ledger row had to be skipped
    #[arg(long)]
    strict: bool,

    #[command(flatten)]
    view: View,
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    let ui = &context.ui;
    let mut scope = args.view.scope()?;
    let period = scope.period;
    let repo = context.repo()?;
    let config = context.config(Some(&repo))?;
    if let Some(name) = &args.range {
        scope.range = Scope::named(&repo, &config, name)?.range;
    }

    let is_whole_screen = args.view.format == Format::Text
        && scope.range.is_none()
        && scope.by.is_empty()
        && period.is_open();
    if is_whole_screen
        && !args.strict
        && let Some(mut report) = query::summarised(&repo, &config, terminal::TOP_ROWS)?
    {
        super::view::note_unread_agents(&mut report, &repo);
        return args.view.print(&report, ui).map(|()| Exit::Done);
    }

    // The comment must be the same here as in CI, which knows only the ledger's names.
    let is_comment =
        args.view.format == Format::Markdown && scope.range.is_some() && scope.by.is_empty();
    let mut query = Query::open(&repo, &config, scope)?;
    query.is_published = is_comment;
    let state = &query.state;
    if args.strict && !state.skipped.is_empty() {
        return Err(Error::new(
            "ledger.partial",
            format!("the totals would be partial: {}", state.skipped),
        )
        .with_hint("upgrade git-decide, or leave out --strict; `git decide doctor` tells more"));
    }
    let mut report = query.report()?;
    args.view.add_titles(&mut report, &config, ui)?;
    if !is_comment {
        super::view::note_unread_agents(&mut report, &repo);
    }
    let guardrail = review::assess_branch(&query, &report)?;
    args.view.print_judged(&report, guardrail.as_ref(), ui)?;
    if state.sessions.values().next().is_none()
        && period.is_open()
        && args.view.format == Format::Text
    {
        ui.note(
            "The ledger is empty. `git decide` records your sessions; `git decide sync` fetches \
             the team's.",
        );
    }
    Ok(Exit::Done)
}
