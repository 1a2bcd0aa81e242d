//! Reviews a pull request: what to say, ask, label and block.

use git2::Oid;
use jiff::civil::Date;

use super::assessment::{Assessment, Decision};
use super::case::Case;
use super::guardrail::{Action, Guardrail};
use super::history::{History, Look};
use super::questions::{Asked, Asking, Numbers, form};
use super::scope::{self, ScopeReview};
use super::trust::{Verifier, Verify};
use super::unverified;
use crate::error::Result;
use crate::ledger::{Event, Workflow};
use crate::query::{Query, Report};
use crate::text;

/// The longest description that a commit status takes.
const MAX_DESCRIPTION: usize = 140;
const UNCHECKED: &str =
    "The permission behind a reply could not be checked. Run the job again to settle it.";

pub struct Pull<'a> {
    pub number: u64,
    /// Once it is merged or closed, no gate is asked about.
    pub is_open: bool,
    /// The tip of the base branch, or its merge base with `head`.
    pub base: Oid,
    pub head: Oid,
    /// What it sets out to do, such as its base branch and title. Only a hash is kept, and a
    /// change ends its scope rulings.
    pub purpose: &'a str,
    pub today: Date,
    pub report: &'a Report,
}

#[derive(Debug)]
pub struct PullReview {
    /// The guardrail's news, to stand near the top of the comment. Often empty.
    pub notice: String,
    /// The open questions and how to reply, as Markdown. Often empty.
    pub form: String,
    pub questions: Vec<Asked>,
    /// Whether to open a comment even where there is no cost to report.
    pub needs_comment: bool,
    /// Set whenever the policy is able to block, or has blocked this head, so that a block is also
    /// lifted.
    pub status: Option<Status>,
    /// Set whenever the policy is able to label.
    pub label: Option<Label>,
    /// The checks and their values. It is `None` with no limit, policy or file threshold.
    pub assessment: Option<Assessment>,
}

impl PullReview {
    /// A line for each of the guardrail's open questions, which must be seen with the form folded.
    pub fn urgent_questions(&self) -> impl Iterator<Item = String> {
        let decisions = self.assessment.iter().flat_map(|it| &it.decisions);
        let numbers = decisions
            .filter(|it| it.asks())
            .filter_map(|it| it.question);
        let asked =
            numbers.filter_map(|number| self.questions.iter().find(|it| it.number == number));
        asked.map(Asked::in_brief)
    }

    /// Puts `why` in place of the form and hides the questions' numbers, which no reply could find.
    pub fn withhold_numbers(&mut self, why: &str) {
        self.form = why.into();
        self.unnumber(|_| true);
    }

    /// Does not ask again the questions whose answers could not be checked. A block stands
    /// meanwhile.
    pub fn await_check(&mut self, answered: &[u32]) {
        self.questions
            .retain(|asked| !answered.contains(&asked.number));
        self.form = form::markdown(&self.questions);
        if self.unnumber(|number| answered.contains(&number))
            && let Some(status) = self.status.as_mut().filter(|status| status.blocked)
        {
            status.description = UNCHECKED.into();
        }
    }

    /// Stops pointing to those open questions that are `hidden`. True if there were any.
    fn unnumber(&mut self, hidden: impl Fn(u32) -> bool) -> bool {
        let Some(assessment) = &mut self.assessment else {
            return false;
        };
        let is_hidden =
            |decision: &&mut Decision| decision.asks() && decision.question.is_some_and(&hidden);
        let mut any_hidden = false;
        for decision in assessment.decisions.iter_mut().filter(is_hidden) {
            decision.question = None;
            any_hidden = true;
        }
        if any_hidden {
            self.notice = assessment.markdown();
            let decisions: Vec<_> = assessment.decisions.iter().collect();
            self.status = self.status.as_ref().map(|_| status(&decisions));
        }
        any_hidden
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Status {
    pub blocked: bool,
    pub description: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Label {
    pub name: String,
    /// If not, it is to be taken off.
    pub wanted: bool,
}

/// Adds to the query's rows the numbers given out, the events seen and the rulings invalidated.
pub fn review_pull(query: &mut Query, pull: &Pull, verify: Verify) -> Result<PullReview> {
    let config = &query.config.review;
    let guardrail = Guardrail::of(config)?;
    let history = History::of(&query.state, pull.number);
    let mut assessment = assess(query, guardrail.as_ref(), &history, pull, verify)?;

    let Query { repo, state, .. } = query;
    let mut numbers = Numbers::of_pull(state, pull.number);
    let mut asking = Asking {
        repo,
        state,
        numbers: &mut numbers,
        today: pull.today,
        escape: text::markdown,
    };
    let mut asked = match &mut assessment {
        Some(assessment) if pull.is_open => {
            asking.about_gates(assessment, &Workflow::Pull(pull.number))
        }
        _ => Vec::new(),
    };
    let gates = asked.len();
    let links = asking.about_links(pull.report, config.max_questions, config.min_stake);
    let room = usize::from(links.len() < config.max_questions);
    asked.extend(links);
    asked.extend(asking.about_advice(pull.report, room, Some(pull.number))?);
    for question in numbers.questions() {
        state.add(question.clone());
    }

    let decisions = || {
        assessment
            .iter()
            .flat_map(|assessment| &assessment.decisions)
    };
    let can = |action| {
        guardrail
            .as_ref()
            .is_some_and(|guardrail| guardrail.can(action))
    };
    let notice = match &assessment {
        Some(assessment) if pull.is_open => assessment.markdown(),
        Some(assessment) => assessment.markdown_in_hindsight(),
        None => String::new(),
    };
    let sets_status = can(Action::Block) || history.has_blocked(&pull.head.to_string());
    Ok(PullReview {
        needs_comment: gates > 0 || !notice.is_empty(),
        notice,
        form: form::markdown(&asked),
        questions: asked,
        status: sets_status.then(|| status(&decisions().collect::<Vec<_>>())),
        label: can(Action::Label).then(|| Label {
            name: config.label.clone(),
            wanted: decisions().any(|decision| decision.takes(Action::Label)),
        }),
        assessment,
    })
}

fn assess(
    query: &mut Query,
    guardrail: Option<&Guardrail>,
    history: &History,
    pull: &Pull,
    verify: Verify,
) -> Result<Option<Assessment>> {
    let config = &query.config.review;
    if guardrail.is_none() && config.max_files.is_none() {
        return Ok(None);
    }
    let workflow = Workflow::Pull(pull.number);
    let scope = ScopeReview::of(config, pull.purpose, || {
        scope::Delivery::committed(query.repo, Some(pull.base), pull.head)
    })?;
    if let Some(scope) = &scope {
        scope.invalidate_rulings(&mut query.state, &workflow);
    }
    let state = &query.state;
    let mut verifier = Verifier::new(state, pull.number, verify);
    let rulings = verifier.gate_rulings(state)?;
    let upholds = |ruling: &_| verifier.upholds(state, ruling);
    let stricter = guardrail.map(|_| unverified::dearer_without(query, pull.report, upholds));
    let stricter = stricter.transpose()?.flatten();
    let report = stricter.as_ref().unwrap_or(pull.report);

    let case = Case {
        config,
        guardrail,
        state,
        report,
        scope,
        rulings,
    };
    let head = pull.head.to_string();
    let usd = report.usd();
    let findings = case.findings();
    let mut assessment = case.assess(&history.pushes_before(&head))?;
    unverified::note(&mut assessment, pull.report, "not in a comment here");
    let blocked = assessment.decisions.iter().any(Decision::blocks);
    let look = Look {
        head,
        usd,
        findings,
        blocked,
    };
    if guardrail.is_some()
        && let Some(happening) = history.news(look)
    {
        query.state.add(Event {
            pull: pull.number,
            happening,
        });
    }
    Ok(Some(assessment))
}

fn status(decisions: &[&Decision]) -> Status {
    let blocking = decisions.iter().find(|decision| decision.blocks());
    let undecided = || decisions.iter().find(|decision| decision.asks());
    let description = match blocking.or_else(undecided).or(decisions.first()) {
        Some(decision) => {
            let next = match (decision.question, &decision.ruling) {
                (Some(number), None) if decision.blocks() => {
                    format!(" A maintainer can answer Q{number}.")
                }
                (Some(number), None) => format!(" Not blocked, but Q{number} is open."),
                (_, Some(_)) if decision.blocks() => " A maintainer asked for changes.".into(),
                (_, Some(_)) => " A maintainer has ruled on it.".into(),
                (None, None) => String::new(),
            };
            format!("{}{next}", decision.facts)
        }
        None => "The policy has nothing against this change.".into(),
    };
    Status {
        blocked: blocking.is_some(),
        description: text::shorten(&description, MAX_DESCRIPTION).into(),
    }
}
