//! Finds what a report's total leaves out: models with no price, and agents that cannot be read.

use std::collections::{BTreeMap, HashSet};

use super::{Query, Report};
use crate::agents::unread::unread_title;
use crate::analysis::Snapshot;
use crate::git::Repo;
use crate::usage::{AgentId, Tokens, Unpriced};

/// The sessions' unpriced models, most used first.
pub(super) fn unpriced(query: &Query, sessions: &[&Snapshot]) -> Vec<Unpriced> {
    describe_unpriced(query, unpriced_tokens(sessions))
}

pub(super) fn unpriced_tokens<'a>(
    sessions: &[&'a Snapshot],
) -> impl Iterator<Item = (&'a str, Tokens)> + use<'a> {
    let mut models = BTreeMap::<&str, Tokens>::new();
    let uses = sessions.iter().flat_map(|session| &session.models);
    for (model, used) in uses.filter(|(_, used)| used.usd.is_none()) {
        *models.entry(model).or_default() += used.tokens;
    }
    models.into_iter()
}

pub(super) fn describe_unpriced<'a>(
    query: &Query,
    models: impl Iterator<Item = (&'a str, Tokens)>,
) -> Vec<Unpriced> {
    let prices = query.config.prices.table().unwrap_or_default();
    let describe = |(model, tokens)| Unpriced::of(model, tokens, &prices);
    let mut models = Vec::from_iter(models.map(describe));
    models.sort_by_key(|model| std::cmp::Reverse(model.tokens));
    models
}

/// By title, the agents that we cannot read and that commits credit, with the number of commits.
pub(super) fn unread(query: &Query, report: &Report) -> BTreeMap<&'static str, usize> {
    let Some((range, facts)) = query.scope.range.as_ref().zip(report.range.as_ref()) else {
        return recently_unread(query.repo, report.sessions.iter().map(|it| it.key.agent));
    };
    let unrecorded: HashSet<&String> = facts.unrecorded.iter().collect();
    let commits = range.commits.iter();
    let commits = commits.filter(|commit| unrecorded.contains(&commit.keys.sha));
    count_unread(commits.filter_map(|it| it.agent_trailer.as_ref()))
}

/// The same for the latest commits. Agents that have `recorded` sessions are left out.
pub(super) fn recently_unread(
    repo: &Repo,
    recorded: impl Iterator<Item = AgentId>,
) -> BTreeMap<&'static str, usize> {
    let recorded: HashSet<AgentId> = recorded.collect();
    let is_recorded = |id: &str| recorded.iter().any(|agent| agent.as_str() == id);
    count_unread(
        repo.recently_credited()
            .iter()
            .filter(|id| !is_recorded(id)),
    )
}

fn count_unread<'a>(credited: impl Iterator<Item = &'a String>) -> BTreeMap<&'static str, usize> {
    let mut agents = BTreeMap::new();
    for title in credited.filter_map(|id| unread_title(id)) {
        *agents.entry(title).or_default() += 1;
    }
    agents
}
