//! The questions of a run, in the order that the budget is spent on them: the pull request at
//! hand, then links, then the most dollars at stake.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use jiff::{SignedDuration, Timestamp};

use crate::analysis::{self, SessionKey, Snapshot};
use crate::git::Repo;
use crate::ledger::State;
use crate::link::Link;
use crate::points::Item;
use crate::query::{self, Scope, questions};
use crate::usage::{AgentId, Usd};

/// A session's facts change while it runs, so a paid answer about it would not last.
const IDLE_AFTER: SignedDuration = SignedDuration::from_mins(30);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    LinkAtHand,
    OutlierAtHand,
    Link,
    Other,
}

/// `own` are the sessions that this run took in.
pub fn items(
    repo: &Repo,
    state: &State,
    scope: Option<&Scope>,
    own: &BTreeSet<SessionKey>,
    agent: Option<AgentId>,
    now: Timestamp,
) -> Vec<Item> {
    let at_hand = AtHand::new(repo, state, scope);
    let sessions_at_hand: HashSet<_> = state
        .links
        .values()
        .filter(|link| at_hand.holds(link))
        .map(|link| &link.session)
        .collect();
    let wanted = |key: &SessionKey| agent.is_none_or(|agent| agent == key.agent);
    let session = |key: &SessionKey| state.sessions.get(&key.to_string());
    let mut agenda: Vec<(Urgency, Usd, Item)> = Vec::new();
    let mut add = |urgency, stake, about: Option<&Snapshot>, mut item: Item| {
        item.embedded_only =
            about.is_some_and(|session| now.duration_since(session.end).abs() < IDLE_AFTER);
        agenda.push((urgency, stake, item));
    };

    // With nothing to report, as in a hook, teammates' links are left to their own runs.
    let is_due = |link: &&Link| scope.is_some() || own.contains(&link.session);
    let links = state.links.values().filter(is_due);
    for link in links.filter(|link| wanted(&link.session)) {
        if let Some(session) = session(&link.session).filter(|_| state.link_ruling(link).is_none())
        {
            let urgency = if at_hand.holds(link) {
                Urgency::LinkAtHand
            } else {
                Urgency::Link
            };
            let item = questions::about_link(link);
            if !state.has_left_out(&item.state_sha) {
                add(urgency, session.usd(), Some(session), item);
            }
        }
    }

    // Other sessions were loaded only to compare with, and the days before them were not.
    let covered = |session: &&Snapshot| match scope {
        _ if own.contains(&session.session) => true,
        Some(Scope { range: Some(_), .. }) => sessions_at_hand.contains(&session.session),
        Some(scope) => scope.period.overlaps(session),
        None => false,
    };
    let all: Vec<&Snapshot> = state.sessions.values().collect();
    let subjects: Vec<_> = all
        .iter()
        .copied()
        .filter(covered)
        .filter(|s| wanted(&s.session))
        .collect();
    for outlier in analysis::outliers(&subjects, &all) {
        let is_at_hand = sessions_at_hand.contains(&outlier.session);
        let urgency = if is_at_hand {
            Urgency::OutlierAtHand
        } else {
            Urgency::Other
        };
        let item = questions::about_outlier(&outlier);
        add(
            urgency,
            outlier.usd - outlier.usual,
            session(&outlier.session),
            item,
        );
    }

    for advice in query::team_advice(state) {
        let settled = state
            .advice_ruling(&advice.subject)
            .is_some_and(|ruling| ruling.silences(advice.saving.high));
        if !settled
            && agent.is_none_or(|agent| agent == advice.agent)
            && !query::is_set(repo, &advice)
        {
            add(
                Urgency::Other,
                advice.saving.high,
                None,
                questions::about_advice(&advice),
            );
        }
    }

    agenda.sort_by(|a, b| (&a.0, Reverse(a.1)).cmp(&(&b.0, Reverse(b.1))));
    agenda.into_iter().map(|(_, _, item)| item).collect()
}

/// The commits of the range or, with none, of the branch that is checked out, by every key.
struct AtHand(HashSet<String>);

impl AtHand {
    fn new(repo: &Repo, state: &State, scope: Option<&Scope>) -> Self {
        let mut keys: HashSet<String> = match scope.and_then(|scope| scope.range.as_ref()) {
            Some(range) => (range.commits.iter().map(|commit| commit.keys.clone()))
                .flat_map(|keys| [Some(keys.sha), Some(keys.author_key), keys.patch_id])
                .flatten()
                .collect(),
            None => (repo.default_branch().into_iter())
                .flat_map(|(_, tip)| repo.range(&format!("{tip}..HEAD")).unwrap_or_default())
                .map(|id| id.to_string())
                .collect(),
        };
        loop {
            let earlier = state
                .rewrites
                .values()
                .filter(|rewrite| keys.contains(&rewrite.new));
            let earlier: Vec<_> = earlier.map(|rewrite| rewrite.old.clone()).collect();
            let known = keys.len();
            keys.extend(earlier);
            if keys.len() == known {
                return Self(keys);
            }
        }
    }

    fn holds(&self, Link { commit, .. }: &Link) -> bool {
        let keys = [
            Some(&commit.sha),
            Some(&commit.author_key),
            commit.patch_id.as_ref(),
        ];
        keys.into_iter().flatten().any(|key| self.0.contains(key))
    }
}
