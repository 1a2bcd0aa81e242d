//! Takes one pull request through the main job and the review, and saves what came of them.

use jiff::Timestamp;

use super::checkout::Commits;
use super::context::Context;
use super::deliver::{self, Reviewed};
use super::fork::Claims;
use super::merge::{self, Landing};
use super::thread::Thread;
use super::{Ending, remotes};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::github::PullRequest;
use crate::ledger::{self, Ledger, State};
use crate::query::{self, Fallback, Report, Scope};
use crate::report::markdown::Extras;
use crate::review;
use crate::usage::day_of;

/// How often a run that loses the race to push numbers its questions again.
const ATTEMPTS: usize = 12;

const NOT_NUMBERED: &str = "There are questions for a person, but this run could not save them. A \
                            maintainer should comment `/decide` first, to have them asked by a \
                            run that can.";
const NOT_SHARED: &str =
    "There are questions for a person, but they cannot be asked while `ledger.share` is off.";

/// Why a pull request is looked at.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    /// Its own event, whose payload may be out of date by now.
    Event,
    Reply,
    Push,
    /// As one of many, so it gets no summary of its own.
    Upkeep,
}

pub struct Visited {
    pub ending: Ending,
    /// The commits that its merge added.
    pub landed: Vec<String>,
}

struct Visit<'a> {
    context: &'a Context<'a>,
    repo: &'a Repo,
    ledger: &'a Ledger<'a>,
    commits: &'a Commits,
    scope: &'a Scope,
    claims: Claims,
    is_settled: bool,
}

pub fn visit(context: &Context, pull: &PullRequest, occasion: Occasion) -> Result<Visited> {
    let (checkout, landed) = (&context.checkout, pull.landed_as());
    let commits = match &landed {
        Some(landed) => merge::commits(checkout, pull, landed)?,
        None => checkout.of_open(pull)?,
    };
    let name = format!("PR {}", pull.number);
    let scope = Scope::commits(&checkout.open()?, &name, &commits.ids, Some(pull.number))?;
    let scope = scope.onto(Some(commits.base));

    let repo = checkout.open()?;
    let ledger = context.store.ledger(&repo, &context.config)?;
    let mut notices = Vec::new();
    let mut state = context.decide(&repo, &ledger, &scope, &mut notices)?;
    let own = (scope.range.as_ref()).map(|range| range.unmerged(&repo, &state));
    let own = own.as_ref().map_or(&[][..], |range| &range.commits);
    let landing = landed.map(|landed| Landing::find(checkout, pull, &landed, &commits, own));
    let landing = landing.transpose()?;
    let mut is_settled = false;
    if let Some(landing) = &landing {
        let report = Report::new(&repo, &state, &scope, &Fallback::embedded())?;
        let is_news = landing.record(&ledger, &mut state, &report.work)?;
        is_settled = occasion == Occasion::Upkeep && !is_news;
    }
    let visit = Visit {
        context,
        claims: claims(context, &repo, pull, &scope),
        repo: &repo,
        ledger: &ledger,
        commits: &commits,
        scope: &scope,
        is_settled,
    };
    Ok(Visited {
        ending: visit.conclude(state, pull, occasion, notices)?,
        landed: landing.map(Landing::into_commits).unwrap_or_default(),
    })
}

impl Visit<'_> {
    /// The forge is read only now, after the slow work, so that what is written rests on fresh
    /// facts.
    fn conclude(
        &self,
        mut state: State,
        pull: &PullRequest,
        occasion: Occasion,
        mut notices: Vec<String>,
    ) -> Result<Ending> {
        let context = self.context;
        let latest =
            (occasion == Occasion::Event).then(|| context.client().ok()?.pull(pull.number).ok());
        let latest = latest.flatten();
        let thread = context
            .client()
            .and_then(|client| Thread::fetch(client, pull.number, context.ui));
        if self.is_superseded(latest.as_ref(), thread.as_ref().ok()) {
            self.ledger.commit(&mut state)?;
            context.push(self.ledger, &mut notices);
            notices
                .push("A later run covers this pull request, so this one leaves it alone.".into());
            let extras = Extras {
                notices,
                ..Extras::default()
            };
            deliver::summarize(context, &self.report(&state)?.0, extras, None)?;
            return Ok(Ending::Done);
        }

        // Its title and labels may have changed since the event.
        let pull = latest
            .as_ref()
            .filter(|latest| latest.head.sha == pull.head.sha)
            .unwrap_or(pull);
        let reviewed = self.review_and_save(state, pull, thread.as_ref().ok(), &mut notices)?;
        deliver::deliver(context, pull, occasion, thread, reviewed, notices)
    }

    /// A question's number is shown only once it is on the remote, where the first writer wins.
    fn review_and_save(
        &self,
        mut state: State,
        pull: &PullRequest,
        thread: Option<&Thread>,
        notices: &mut Vec<String>,
    ) -> Result<Reviewed> {
        let context = self.context;
        let mut attempts = 1..ATTEMPTS;
        loop {
            let saved_numbers = state.questions.values().count();
            let reviewed = self.review(&mut state, pull, thread)?;
            let has_new_numbers = state.questions.values().count() > saved_numbers;
            let unsaved = |mut reviewed: Reviewed| {
                if has_new_numbers {
                    reviewed.outcome.withhold_numbers();
                    reviewed.outcome.form = match context.config.ledger.share {
                        Some(false) => NOT_SHARED,
                        _ => NOT_NUMBERED,
                    }
                    .into();
                }
                reviewed
            };
            if !context.may_push() {
                return Ok(unsaved(reviewed));
            }
            self.ledger.commit(&mut state)?;
            match context.store.push_numbers(self.ledger) {
                Ok(true) => return Ok(reviewed),
                Ok(false) if attempts.next().is_some() => {
                    state = State::default();
                    query::load(self.ledger, &mut state, self.scope)?;
                    continue;
                }
                Ok(false) => {
                    let busy = Error::new("ci.ledger_busy", "others kept pushing the ledger first");
                    context.not_saved(&busy.with_hint("run the job again"), notices);
                }
                Err(refusal) => context.not_saved(&refusal, notices),
            }
            return Ok(unsaved(reviewed));
        }
    }

    fn review(
        &self,
        state: &mut State,
        pull: &PullRequest,
        thread: Option<&Thread>,
    ) -> Result<Reviewed> {
        let today = day_of(Timestamp::now());
        let applied = thread.map(|thread| thread.apply_replies(self.ledger, state, today));
        let mut applied = applied.transpose()?.unwrap_or_default();
        let (report, is_unverified) = self.report(state)?;
        let purpose = serde_json::json!([pull.base.branch, pull.title]).to_string();
        let subject = review::Pull {
            number: pull.number,
            is_open: pull.is_open(),
            base: self.commits.base,
            head: self.commits.head,
            purpose: &purpose,
            today,
            report: &report,
            scope: self.scope,
            fallback: &Fallback::embedded(),
        };
        let mut verify = |id| Ok(thread.and_then(|thread| thread.comment_now(id)));
        let mut outcome = review::review_pull(
            self.repo,
            &self.context.config,
            state,
            &subject,
            &mut verify,
        )?;
        if let Some(thread) = thread {
            outcome.await_check(&thread.unchecked_answers(state));
        }
        if let Some(assessment) = &outcome.assessment {
            for reply in &mut applied {
                reply
                    .acknowledgement
                    .note_replaced(state, pull.number, assessment);
            }
        }
        Ok(Reviewed {
            receipt: thread
                .map(|thread| thread.receipt(state, &applied))
                .unwrap_or_default(),
            report,
            is_unverified,
            is_settled: self.is_settled && applied.is_empty(),
            outcome,
            applied,
        })
    }

    /// The report, and whether it rests on a fork's ledger.
    fn report(&self, state: &State) -> Result<(Report, bool)> {
        let with_claims = self.claims.laid_over(state);
        let state = with_claims.as_ref().unwrap_or(state);
        let report = Report::new(self.repo, state, self.scope, &Fallback::embedded())?;
        Ok((report, with_claims.is_some()))
    }

    /// Only another head excuses a run: on the same one, its exit status may be all that blocks.
    fn is_superseded(&self, latest: Option<&PullRequest>, thread: Option<&Thread>) -> bool {
        let Context {
            checkout, runner, ..
        } = self.context;
        let head = self.commits.head;
        let moved = latest.filter(|latest| latest.head.sha != head.into());
        moved.is_some_and(|latest| {
            checkout.is_newer(latest, head)
                || thread.is_some_and(|thread| thread.is_ahead_of(runner.run_id))
        })
    }
}

fn claims(context: &Context, repo: &Repo, pull: &PullRequest, scope: &Scope) -> Claims {
    let fork = pull
        .fork_name()
        .and_then(|name| remotes::of_fork(repo, context.runner, name));
    let fetch = |fork| Claims::fetch(fork, ledger::ref_name(&context.config)?, repo, scope);
    let claims = fork
        .map(fetch)
        .transpose()
        .inspect_err(|error| context.ui.warn(error));
    claims.ok().flatten().unwrap_or_default()
}
