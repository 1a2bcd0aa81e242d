//! Tells the forge: the status, the label, the comment, the reactions, the summary and the outputs.

use super::context::Context;
use super::thread::{Applied, Thread};
use super::{Ending, Occasion, When, outputs};
use crate::error::{Error, Result};
use crate::github::{Client, Draft, Published, PullRequest, REFUSED, Replaces, Runner};
use crate::query::Report;
use crate::report::markdown::{self, Extras};
use crate::review::{Label, PullReview};
use crate::text;

const UNVERIFIED: &str = "Some sessions are unverified: they come from the fork's own ledger, and \
                          count for this pull request alone.";
const FORK: &str = "This pull request is from a fork, so the job's token is read-only: nothing \
                    was posted or saved. A maintainer can comment `/decide` to get the comment.";
const DEPENDABOT: &str =
    "Dependabot started this run, so its token is read-only and no comment was posted.";
const UNCHECKED: &str =
    "The guardrail could not be checked, so its commit status is left as it was.";
const NO_STATUS: &str = "The guardrail's commit status could not be set, so a block fails the job \
                         instead. The job needs `statuses: write`.";

const NEW_LABEL: &str = "create it in the repository, or give the job `issues: write` to do so";

pub struct Reviewed {
    pub report: Report,
    /// Whether the report rests on a fork's own ledger.
    pub is_unverified: bool,
    /// Merged, with nothing new of its own: only what it is compared with may have moved.
    pub is_settled: bool,
    pub review: PullReview,
    pub applied: Vec<Applied>,
    pub receipt: String,
    pub complaints: Vec<String>,
}

pub fn deliver(
    context: &Context,
    pull: &PullRequest,
    occasion: Occasion,
    thread: Result<Thread>,
    reviewed: Reviewed,
    mut notices: Vec<String>,
) -> Result<Ending> {
    let Reviewed { report, review, .. } = &reviewed;
    notices.extend(reviewed.is_unverified.then(|| UNVERIFIED.to_owned()));
    let is_unchecked = pull.is_open() && review.status.is_some() && lacks_ledger(context, report);
    notices.extend(is_unchecked.then(|| UNCHECKED.to_owned()));
    let mut alerts = vec![review.notice.clone()];
    alerts.extend(review.urgent_questions());
    alerts.extend(reviewed.complaints.iter().cloned());
    let mut extras = Extras {
        notices,
        alerts,
        folded: vec![reviewed.receipt.clone(), review.form.clone()],
        limit_bytes: Some(Draft::LIMIT_BYTES),
    };

    let is_blocked = review.status.as_ref().is_some_and(|status| status.blocked);
    let mut has_status = false;
    let posted = if context.is_read_only {
        extras.notices.push(FORK.into());
        Ok(())
    } else {
        thread.and_then(|thread| {
            // A later run may have seen more of the cost, so this one must not lift its block.
            let yields = !is_blocked && thread.is_ahead_of(context.runner.run_id);
            if pull.is_open() && !lacks_ledger(context, report) && !yields {
                has_status = enforce(context, thread.client, pull, review, &mut extras.notices);
            }
            // Other runs are not queued behind this pull request's own, and could post beside them.
            let may_open = pull.is_open() || matches!(occasion, Occasion::Event | Occasion::Reply);
            let replaces = replaces(context, pull, &reviewed);
            comment(context, &thread, &reviewed, &extras, may_open, replaces)
        })
    };
    let posted = match posted {
        Err(error) if error.code() == REFUSED && context.runner.is_dependabot => {
            extras.notices.push(DEPENDABOT.into());
            Ok(())
        }
        posted => posted,
    };
    if occasion != Occasion::Upkeep {
        summarize(context, report, extras, Some(review))?;
    }

    if is_blocked && pull.is_open() && !has_status {
        posted.unwrap_or_else(|error| context.ui.warn(&error));
        return Ok(Ending::Blocked);
    }
    posted?;
    // Runs with no secrets could never read a private ledger, so failing them would say nothing.
    let has_secrets = !context.is_read_only && !context.runner.is_dependabot;
    match context.store.fault() {
        Some(fault) if is_unchecked && has_secrets => Err(fault.clone()),
        _ => Ok(Ending::Done),
    }
}

/// Writes the report to the job's summary, its outputs and its log.
pub fn summarize(
    context: &Context,
    report: &Report,
    extras: Extras,
    review: Option<&PullReview>,
) -> Result<()> {
    let limit_bytes = Some(Runner::SUMMARY_LIMIT_BYTES);
    let summary = markdown::render(
        report,
        &Extras {
            limit_bytes,
            ..extras
        },
    );
    context.runner.add_summary(&summary)?;
    outputs::write(context.runner, report, review)?;
    context.ui.print(summary)
}

/// With the ledger out of reach, "no data" must not replace a known cost or lift a block.
fn lacks_ledger(context: &Context, report: &Report) -> bool {
    context.store.fault().is_some() && report.sessions.is_empty()
}

/// A merged pull request's comment is a record, whose figure outlives the rows behind it.
fn replaces(context: &Context, pull: &PullRequest, reviewed: &Reviewed) -> Replaces {
    let is_merged = pull.landed_as().is_some();
    let has_lost_its_fork = pull.is_from_fork() && pull.fork_name().is_none();
    if reviewed.is_settled || lacks_ledger(context, &reviewed.report) {
        Replaces::Never
    } else if is_merged && (has_lost_its_fork || !reviewed.report.has_cost()) {
        Replaces::UnderOneHeadline
    } else {
        Replaces::Always
    }
}

/// Sets the label and the status that the guardrail wants. True if a status was set.
fn enforce(
    context: &Context,
    client: &Client,
    pull: &PullRequest,
    review: &PullReview,
    notices: &mut Vec<String>,
) -> bool {
    if let Some(Label { name, wanted }) = &review.label
        && let Err(error) = client.set_label(pull, name, *wanted)
    {
        let is_new_label = *wanted && error.code() == REFUSED;
        context.ui.warn(&match is_new_label {
            true => error.with_hint(NEW_LABEL),
            false => error,
        });
        if is_new_label {
            let name = text::markdown(name);
            notices.push(format!("The label {name} could not be added: {NEW_LABEL}."));
        }
    }
    let Some(status) = &review.status else {
        return false;
    };
    let set = client.set_status(&pull.head.sha, !status.blocked, &status.description);
    if let Err(error) = &set {
        context.ui.warn(error);
        notices.push(NO_STATUS.into());
    }
    set.is_ok()
}

fn comment(
    context: &Context,
    thread: &Thread,
    reviewed: &Reviewed,
    extras: &Extras,
    may_open: bool,
    replaces: Replaces,
) -> Result<()> {
    let ui = context.ui;
    let report = &reviewed.report;
    for reply in &reviewed.applied {
        thread
            .acknowledge(reply)
            .unwrap_or_else(|error| ui.warn(&error));
    }
    let has_news = match context.options.comment {
        When::Never => return Ok(()),
        When::Always => true,
        When::Auto => {
            shows_an_agent(report)
                || report.forecast.matters()
                || reviewed.review.needs_comment
                || !reviewed.applied.is_empty()
        }
    };
    let draft = Draft {
        content: &markdown::render(report, extras),
        run_id: context.runner.run_id,
        may_open: may_open && has_news,
        replaces,
    };
    let retired = thread.client.retire_duplicates(&thread.comments);
    retired.unwrap_or_else(|error| ui.warn(&error));
    let done = match thread
        .client
        .publish(thread.number, &thread.comments, &draft)?
    {
        Published::Created => "opened",
        Published::CreatedAs(login) => {
            ui.warn(
                &Error::new(
                    "ci.unknown_author",
                    format!("the comment was posted as {login}, and the next run will not know it"),
                )
                .with_hint(format!("set the action's input `author: {login}`")),
            );
            "opened"
        }
        Published::Updated => "updated",
        Published::Unchanged => "left as it is",
        Published::NotOpened => "not needed",
    };
    ui.note(format!("Pull request {}: comment {done}.", thread.number));
    Ok(())
}

fn shows_an_agent(report: &Report) -> bool {
    !report.sessions.is_empty() || !report.unsure_links.is_empty() || report.has_unlinked_commits()
}
