//! Works out which pull requests or commits an event is about.

use git2::Oid;

use super::context::Context;
use super::deliver::summarize;
use super::merge::first_parents;
use super::pull::visit;
use super::thread::Writers;
use super::{Ending, Occasion, Options, failure, team_issue};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::github::{Client, Comment, PullRequest, REFUSED, Runner, Sha, Trigger};
use crate::ledger::{self, Ledger, State};
use crate::query::{self, Period, Report, Scope};
use crate::report::markdown::Extras;
use crate::review::Command;
use crate::ui::Ui;

/// How many commits of one push are asked about. A merge queue lands several pull requests at once.
const MAX_LOOKUPS: usize = 20;

pub fn run(runner: &Runner, repo: &Repo, options: Options, ui: &Ui) -> Result<Ending> {
    handle(runner, repo, options, ui).map_err(|error| failure::tell(runner, error, ui))
}

fn handle(runner: &Runner, repo: &Repo, options: Options, ui: &Ui) -> Result<Ending> {
    let client = Client::new(runner, options.api_timeout, options.author.clone());
    let context = || Context::new(runner, repo, &options, &client, ui);
    let ignore = |why| {
        ui.note(format!("Nothing to do: {why}."));
        Ok(Ending::Done)
    };
    let on_pull = |pull: &PullRequest, occasion| {
        let context = context()?;
        Ok(visit(&context, &context.caught_up(pull), occasion)?.ending)
    };
    match &runner.event.trigger {
        Trigger::Ignored(why) => ignore(*why),
        Trigger::PullRequest { pull, .. } => on_pull(pull, Occasion::Event),
        Trigger::Comment { number, comment } => {
            let client = client.as_ref().map_err(Error::clone)?;
            match called_for(client, *number, comment, ui)? {
                Ok(pull) => on_pull(&pull, Occasion::Reply),
                Err(why) => ignore(why),
            }
        }
        Trigger::Push {
            branch,
            before,
            after,
        } => {
            let context = context()?;
            if ledger::ref_name(&context.config)? == format!("refs/heads/{branch}") {
                return ignore("the push is to the ledger");
            }
            on_push(&context, branch, before.as_ref(), after)
        }
        Trigger::MergeGroup { head } => {
            pass_queue(client.as_ref().map_err(Error::clone)?, head, ui)
        }
        Trigger::Upkeep => upkeep(&context()?),
    }
}

/// Where our status is required, each pull request has passed it to enter the queue.
fn pass_queue(client: &Client, head: &Sha, ui: &Ui) -> Result<Ending> {
    match client.set_status(head, true, "Checked on the pull request") {
        // A team without the permission has no status to require, and may require the job itself.
        Err(refusal) if refusal.code() == REFUSED => ui.warn(&refusal),
        set => set.map(|()| ui.note("Merge queue: status set."))?,
    }
    Ok(Ending::Done)
}

/// The pull request that a comment starts a run for, or why it starts none.
fn called_for(
    client: &Client,
    number: u64,
    comment: &Comment,
    ui: &Ui,
) -> Result<Result<PullRequest, &'static str>> {
    let Some(login) = comment
        .speaker()
        .filter(|_| Command::find(comment.text()).is_some())
    else {
        return Ok(Err("the comment is no person's `/decide`"));
    };
    let pull = client.pull(number)?;
    // On the team's own branches a stranger's run goes ahead, since it may have displaced a queued
    // one. It does only what any run would do.
    if pull.is_from_fork() && !Writers::new(client, ui).include(login) {
        return Ok(Err(
            "only someone with write permission can start a run for a fork",
        ));
    }
    Ok(Ok(pull))
}

fn on_push(context: &Context, branch: &str, before: Option<&Sha>, after: &Sha) -> Result<Ending> {
    let checkout = &context.checkout;
    let tip = checkout.obtain(after)?;
    let trunk = context.trunk.as_ref();
    let other_trunk = trunk
        .filter(|(name, _)| name != branch)
        .map(|(_, tip)| *tip);
    let base = match other_trunk {
        Some(trunk) => Some(trunk),
        None => before.and_then(|before| checkout.obtain(before).ok()),
    };
    let pushed = base
        .map(|base| checkout.between(&[base], tip))
        .transpose()?;
    let pushed = pushed.map_or(vec![tip], |commits| commits.ids);

    let lookups = if other_trunk.is_some() {
        1
    } else {
        MAX_LOOKUPS
    };
    let mut line = first_parents(&checkout.open()?, tip, lookups);
    line.retain(|commit| pushed.contains(commit));
    let mut endings = Vec::new();
    let mut covered = Vec::new();
    for commit in line {
        if covered.contains(&commit.to_string()) {
            continue;
        }
        for pull in pulls_ending_at(context, commit) {
            let visited = visit(context, &pull, Occasion::Push)?;
            covered.extend(visited.landed);
            endings.push(visited.ending);
        }
    }
    match endings.into_iter().max() {
        Some(ending) => Ok(ending),
        None => {
            let scope = Scope::commits(&checkout.open()?, branch, &pushed, None)?;
            report_on(context, scope).map(|_| Ending::Done)
        }
    }
}

/// The pull requests that were merged as `commit`, and the team's own open ones whose head it is.
fn pulls_ending_at(context: &Context, commit: Oid) -> Vec<PullRequest> {
    let sha = Sha::from(commit);
    let pulls = context.client().and_then(|client| client.pulls_of(&sha));
    let mut pulls = pulls
        .inspect_err(|error| context.ui.warn(error))
        .unwrap_or_default();
    pulls.retain(|pull| match pull.landed_as() {
        Some(landed) => landed == sha,
        None => pull.is_open() && pull.head.sha == sha && !pull.is_from_fork(),
    });
    pulls
}

/// Catches up on merges that no run saw and on sessions that were synced late, then reports on the
/// team's last 30 days, in the summary and the pinned issue.
fn upkeep(context: &Context) -> Result<Ending> {
    let pulls = context.client().and_then(Client::recent_pulls);
    let pulls = pulls
        .inspect_err(|error| context.ui.warn(error))
        .unwrap_or_default();
    let merged = pulls.iter().filter(|pull| pull.landed_as().is_some());
    let open = pulls
        .iter()
        .filter(|pull| pull.is_open() && !pull.is_from_fork());
    for pull in merged.chain(open) {
        if let Err(error) = visit(context, pull, Occasion::Upkeep) {
            context
                .ui
                .warn(&error.at(format_args!("pull request {}", pull.number)));
        }
    }

    if let Some((_, tip)) = context.trunk {
        context.checkout.obtain_history(tip);
    }
    let repo = context.checkout.open()?;
    let period = last_days(&context.store.ledger(&repo, &context.config)?)?;
    team_issue::keep(context, &report_on(context, Scope::period(period))?);
    Ok(Ending::Done)
}

/// They end with the newest session, and not with a merge that came long after it. A younger
/// ledger is reported whole, since its trend then compares weeks and needs no month before.
fn last_days(ledger: &Ledger) -> Result<Period> {
    let mut state = State::default();
    query::load_recent(ledger, &mut state)?;
    let first = query::recent_days(&state, None).map(|days| *days.start());
    let oldest = ledger.days()?.into_iter().min();
    Ok(Period {
        since: first.filter(|_| oldest < first),
        until: None,
    })
}

/// The main job with no pull request: the report goes to the summary.
fn report_on(context: &Context, scope: Scope) -> Result<Report> {
    let repo = context.checkout.open()?;
    let ledger = context.store.ledger(&repo, &context.config)?;
    let mut extras = Extras::default();
    let query = context.decide(&repo, &ledger, scope, &mut extras.notices)?;
    context.push(&ledger, &mut extras.notices);
    let report = query.report()?;
    summarize(context, &report, extras, None)?;
    Ok(report)
}
