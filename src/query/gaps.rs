//! Finds what a report's total leaves out: models with no price, and agents that cannot be read.

use std::collections::{BTreeMap, HashSet};

use super::{Query, Report};
use crate::agents::unread::unread_title;
use crate::analysis::Snapshot;
use crate::usage::{Tokens, Unpriced};

/// The sessions' unpriced models, most used first.
pub(super) fn unpriced(query: &Query, sessions: &[&Snapshot]) -> Vec<Unpriced> {
    let mut models = BTreeMap::<&str, Tokens>::new();
    let uses = sessions.iter().flat_map(|session| &session.models);
    for (model, used) in uses.filter(|(_, used)| used.usd.is_none()) {
        *models.entry(model).or_default() += used.tokens;
    }
    let prices = query.config.prices.table().unwrap_or_default();
    let describe = |(model, tokens)| Unpriced::of(model, tokens, &prices);
    let mut models = Vec::from_iter(models.into_iter().map(describe));
    models.sort_by_key(|model| std::cmp::Reverse(model.tokens));
    models
}

/// By title, the agents that we cannot read and that commits credit, with the number of commits.
pub(super) fn unread(query: &Query, report: &Report) -> BTreeMap<&'static str, usize> {
    let credited: Vec<String> = match (&query.scope.range, &report.range) {
        (Some(range), Some(facts)) => {
            let unrecorded: HashSet<&String> = facts.unrecorded.iter().collect();
            let commits = range.commits.iter();
            let commits = commits.filter(|commit| unrecorded.contains(&commit.keys.sha));
            commits.filter_map(|it| it.agent_trailer.clone()).collect()
        }
        _ => {
            let mut credited = query.repo.recently_credited();
            let is_recorded =
                |id: &str| report.sessions.iter().any(|it| it.key.agent.as_str() == id);
            credited.retain(|id| unread_title(id).is_some() && !is_recorded(id));
            credited
        }
    };
    let mut agents = BTreeMap::new();
    for title in credited.iter().filter_map(|id| unread_title(id)) {
        *agents.entry(title).or_default() += 1;
    }
    agents
}
