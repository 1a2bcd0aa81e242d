//! Takes one pull request through the main job and the review, and saves what came of them.

use jiff::Timestamp;

use super::checkout::Commits;
use super::context::Context;
use super::deliver::{self, Reviewed};
use super::fork::Claims;
use super::merge::{self, Landing};
use super::thread::{Applied, Thread};
use super::{Ending, Occasion};
use crate::error::{Error, Result};
use crate::github::PullRequest;
use crate::ledger::{Ledger, State};
use crate::query::{self, Query, Scope};
use crate::report::markdown::Extras;
use crate::review;
use crate::usage::day_of;

/// How often a run that loses the race to push numbers its questions again.
const ATTEMPTS: usize = 12;

const NOT_NUMBERED: &str = "There are questions for a person, but this run could not save them. A \
                            maintainer should comment `/decide` first, to have them asked by a \
                            run that can.";
const SUPERSEDED: &str = "A later run covers this pull request, so this one leaves it alone.";
const NOT_SHARED: &str =
    "There are questions for a person, but they cannot be asked while `ledger.share` is off.";

pub struct Visited {
    pub ending: Ending,
    /// The commits that its merge added.
    pub landed: Vec<String>,
}

/// One pull request as it is under review, after its rows are loaded.
struct Visit<'a> {
    context: &'a Context<'a>,
    ledger: &'a Ledger<'a>,
    commits: Commits,
    query: Query<'a>,
    claims: Claims,
    notices: Vec<String>,
}

pub fn visit(context: &Context, pull: &PullRequest, occasion: Occasion) -> Result<Visited> {
    // Fetch the commits.
    let checkout = &context.checkout;
    let commits = match pull.landed_as() {
        Some(landed) => merge::commits(checkout, pull, &landed)?,
        None => checkout.of_open(pull)?,
    };
    checkout.obtain_changes(&commits.ids);
    checkout.date_settings(&commits);
    let repo = checkout.open()?;
    let branch = pull.head.branch.clone().filter(|_| !pull.is_from_fork());
    let name = format!("PR {}", pull.number);
    let scope = Scope::commits(&repo, &name, &commits.ids, Some(pull.number))?;

    // Load their rows, and decide what is open.
    let ledger = context.store.ledger(&repo, &context.config)?;
    let mut notices = Vec::new();
    let mut query = context.decide(
        &repo,
        &ledger,
        scope.onto(Some(commits.base), branch),
        &mut notices,
    )?;
    let landing = Landing::record(checkout, pull, &commits, &ledger, &mut query)?;
    let claims = Claims::fetch(context, pull, &query, &mut notices);
    let mut visit = Visit {
        context,
        ledger: &ledger,
        commits,
        query,
        claims,
        notices,
    };

    // The forge is read after the slow work, so that what is written rests on fresh facts.
    let latest = || context.client().ok()?.pull(pull.number).ok();
    let latest = (occasion == Occasion::Event).then(latest).flatten();
    let client = context.client();
    let thread = client.and_then(|client| Thread::fetch(client, pull.number, context.ui));
    let ending = if visit.is_superseded(latest.as_ref(), thread.as_ref().ok()) {
        visit.leave_to_later_run()?
    } else {
        // Review, record and deliver. The title and labels may have changed since the event.
        let latest = latest.filter(|latest| latest.head.sha == pull.head.sha);
        let pull = latest.as_ref().unwrap_or(pull);
        let mut reviewed = visit.review_and_record(pull, thread.as_ref().ok())?;
        reviewed.is_settled =
            occasion == Occasion::Upkeep && landing.was_known && reviewed.applied.is_empty();
        deliver::deliver(context, pull, occasion, thread, reviewed, visit.notices)?
    };
    Ok(Visited {
        ending,
        landed: landing.commits,
    })
}

impl Visit<'_> {
    /// Only another head excuses a run: on the same one, its exit status may be all that blocks.
    fn is_superseded(&self, latest: Option<&PullRequest>, thread: Option<&Thread>) -> bool {
        let head = self.commits.head;
        let moved = latest.filter(|latest| latest.head.sha != head.into());
        moved.is_some_and(|latest| {
            self.context.checkout.is_newer(latest, head)
                || thread.is_some_and(|thread| thread.is_ahead_of(self.context.runner.run_id))
        })
    }

    fn leave_to_later_run(mut self) -> Result<Ending> {
        self.ledger.commit(&mut self.query.state)?;
        self.context.push(self.ledger, &mut self.notices);
        let (report, _) = self.claims.report(&self.query)?;
        self.notices.push(SUPERSEDED.into());
        let extras = Extras {
            notices: self.notices,
            ..Extras::default()
        };
        deliver::summarize(self.context, &report, extras, None)?;
        Ok(Ending::Done)
    }

    /// A question's number is shown only once it is on the remote, where the first writer wins.
    fn review_and_record(
        &mut self,
        pull: &PullRequest,
        thread: Option<&Thread>,
    ) -> Result<Reviewed> {
        let context = self.context;
        let mut attempts = 1..ATTEMPTS;
        loop {
            let saved_numbers = self.query.state.questions.values().count();
            let mut reviewed = self.review(pull, thread)?;
            let state = &mut self.query.state;
            let has_new_numbers = state.questions.values().count() > saved_numbers;
            if context.may_push() {
                self.ledger.commit(state)?;
                let refusal = match context.store.push_numbers(self.ledger) {
                    Ok(true) => return Ok(reviewed),
                    Ok(false) if attempts.next().is_some() => {
                        *state = State::default();
                        query::load(self.ledger, state, &self.query.scope)?;
                        continue;
                    }
                    Ok(false) => {
                        Error::new("ci.ledger_busy", "others kept pushing the ledger first")
                            .with_hint("run the job again")
                    }
                    Err(refusal) => refusal,
                };
                context.not_saved(&refusal, &mut self.notices);
            }
            if has_new_numbers {
                reviewed
                    .review
                    .withhold_numbers(match context.config.ledger.share {
                        Some(false) => NOT_SHARED,
                        _ => NOT_NUMBERED,
                    });
            }
            return Ok(reviewed);
        }
    }

    /// Replies are applied first, so that the report reflects their rulings.
    fn review(&mut self, pull: &PullRequest, thread: Option<&Thread>) -> Result<Reviewed> {
        let today = day_of(Timestamp::now());
        let query = &mut self.query;
        let applied =
            thread.map(|thread| thread.apply_replies(self.ledger, &mut query.state, today));
        let mut applied = applied.transpose()?.unwrap_or_default();
        let (report, is_unverified) = self.claims.report(query)?;
        let subject = review::Pull {
            number: pull.number,
            is_open: pull.is_open(),
            base: self.commits.base,
            head: self.commits.head,
            purpose: &serde_json::json!([pull.base.branch, pull.title]).to_string(),
            today,
            report: &report,
        };
        let mut verify = |id| Ok(thread.and_then(|thread| thread.comment_now(id)));
        let mut review = review::review_pull(query, &subject, &mut verify)?;
        if let Some(thread) = thread {
            review.await_check(&thread.unchecked_answers(&query.state));
        }
        if let Some(assessment) = &review.assessment {
            for Applied {
                acknowledgement, ..
            } in &mut applied
            {
                acknowledgement.note_replaced(&query.state, pull.number, assessment);
            }
        }
        let receipt = thread.map(|thread| thread.receipt(&query.state));
        let complaints = thread.map(|thread| thread.complaints(&applied));
        Ok(Reviewed {
            receipt: receipt.unwrap_or_default(),
            complaints: complaints.unwrap_or_default(),
            report,
            is_unverified,
            is_settled: false,
            review,
            applied,
        })
    }
}
