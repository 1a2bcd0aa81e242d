//! The team's advice, with what has become of it.

use std::collections::BTreeMap;

use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

use super::questions::{self, Fallback};
use super::sources::SourceNames;
use super::{Period, Query, Recommendation, Scope, load, settings};
use crate::analysis::{self, Advice, CommitOutcome, Harm, Plan, WINDOW_DAYS, Work};
use crate::error::Result;
use crate::git::Repo;
use crate::ledger::{AdviceChoice, Ledger, State};
use crate::points::Verdict;
use crate::usage::{AgentId, day_of};

/// Whether the repository's settings follow `advice` already.
pub fn is_set(repo: &Repo, advice: &Advice) -> bool {
    settings::find(repo, advice, true).is_some()
}

/// Reads the days since the earliest setting was made, and the window before it.
pub(super) fn load_since_applied(
    repo: &Repo,
    ledger: &Ledger,
    state: &mut State,
    scope: &Scope,
) -> Result<()> {
    let ends = scope.range.as_ref().and_then(|range| range.ends(repo));
    let span = |advice: Advice| {
        let undone = || settings::at(repo, &advice, ends?[0]);
        let made = settings::find(repo, &advice, scope.range.is_none()).or_else(undone)?;
        Some(day_of(made.since).min(advice.day)..=advice.day)
    };
    let spans = Vec::from_iter(load::team_advice(state).into_iter().filter_map(span));
    load::load_around(ledger, state, spans)
}

/// Advice rests on the whole team's sessions; it is shown for the agents that the report covers.
pub(super) fn recommendations(
    query: &Query<'_>,
    state: &State,
    names: &SourceNames<'_>,
    by_agent: &BTreeMap<AgentId, Work>,
    commits_of: &dyn Fn(AgentId) -> Vec<(Timestamp, CommitOutcome)>,
) -> Vec<Recommendation> {
    let Query {
        repo,
        scope,
        fallback,
        ..
    } = query;
    let all = Vec::from_iter(state.sessions.values());
    // A past period gets the advice of its own last days, which no run will ask a vendor about.
    let until = scope.period.until;
    let is_past = until.is_some_and(|until| Some(until) < load::newest_day(state));
    let embedded = Fallback::embedded();
    let fallback = if is_past { &embedded } else { fallback };
    let recent = load::last_sessions_of(state, scope.period).into_iter();
    let named = Vec::from_iter(recent.map(|session| names.apply(session)));
    let team_advice = analysis::advice(&Vec::from_iter(named.iter().map(AsRef::as_ref)));
    let tip = scope.range.as_ref().and_then(|range| range.tip);
    let follow = |advice: Advice| {
        let work = by_agent.get(&advice.agent)?;
        let ruling = state.advice_ruling(&advice.subject);
        let adopted = ruling
            .as_ref()
            .filter(|it| it.choice == AdviceChoice::Adopted);
        // A run that a reply starts has the default branch checked out, and not the range.
        let in_range = || settings::at(repo, &advice, tip.filter(|_| scope.as_of().is_none())?);
        let made = settings::find(repo, &advice, scope.range.is_none()).or_else(in_range);
        let progress = match (&made, adopted) {
            (Some(made), _) => advice.progress_of_setting(&all, &made.level, made.since),
            (None, Some(ruling)) if !advice.is_setting => {
                let midnight = Offset::UTC.to_timestamp(ruling.day.at(23, 59, 59, 0));
                midnight
                    .ok()
                    .map(|since| advice.progress_of_habit(&all, since))
            }
            _ => None,
        };
        // A range has too few of the team's commits to compare.
        let watched = progress.as_ref().filter(|_| scope.range.is_none());
        let question = questions::about_advice(&advice);
        // No run asks about names that the ledger lacks.
        let on_the_spot = || {
            advice
                .names_source
                .then(|| Fallback::embedded().answer(state, &question))?
        };
        let answer = fallback.answer(state, &question).or_else(on_the_spot);
        Some(Recommendation {
            saving_here: advice.saving_in(work).map(|it| it.within(work.usd())),
            answer,
            effect: adopted.map(|it| analysis::before_and_after(&all, advice.agent, it.day)),
            harm: watched.map(|progress| harm(&commits_of(advice.agent), progress.since)),
            made,
            progress,
            ruling,
            advice,
        })
    };
    let mut recommendations = Vec::from_iter(team_advice.into_iter().filter_map(follow));
    recommendations.sort_by_key(|recommendation| {
        let rank = match recommendation.verdict() {
            Some(Verdict::Suggest) => 0,
            Some(Verdict::Unsure) => 1,
            None => 2,
            Some(Verdict::Skip) => 3,
        };
        let saving = recommendation.advice.saving;
        (rank, -saving.low, -saving.high)
    });
    recommendations
}

/// All that is suggested, replayed together.
pub(super) fn plan(
    state: &State,
    period: Period,
    recommendations: &[Recommendation],
) -> Option<Plan> {
    let is_suggested = |one: &&Recommendation| one.verdict() == Some(Verdict::Suggest);
    let changes = recommendations
        .iter()
        .filter(is_suggested)
        .map(|one| &one.advice);
    let recent = load::last_sessions_of(state, period);
    analysis::plan(
        &Vec::from_iter(recent.iter().map(AsRef::as_ref)),
        &Vec::from_iter(changes),
    )
}

/// Compares an agent's commits in the windows on either side of a change.
fn harm(commits: &[(Timestamp, CommitOutcome)], since: Timestamp) -> Harm {
    let window = SignedDuration::from_hours(24 * WINDOW_DAYS);
    let side = |is_after: bool| {
        let on_side = commits.iter().filter(|(authored, _)| {
            let age = authored.duration_since(since);
            age.abs() <= window && age.is_positive() == is_after
        });
        Vec::from_iter(on_side.map(|&(_, outcome)| outcome))
    };
    Harm::between(&side(false), &side(true))
}
