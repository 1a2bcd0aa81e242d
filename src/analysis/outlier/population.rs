//! Tells which sessions stand out, from a few numbers for each.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::measure::{MIN_PEERS, Measures, Standing};
use crate::analysis::stats::median;
use crate::analysis::{Snapshot, WINDOW_DAYS};
use crate::usage::{AgentId, Usd};

/// The latest this many are plenty for a median, and keep the work linear for a large team.
pub const MAX_PEERS: usize = 200;
/// However odd a session is, it is no news unless it cost this much over the usual one.
const MIN_TIMES_USUAL: f64 = 2.0;
const MIN_EXCESS: Usd = Usd::from_cents(25);

#[derive(Serialize, Deserialize)]
pub struct Profile {
    pub agent: AgentId,
    start: Timestamp,
    pub usd: Usd,
    measures: Measures,
}

impl Profile {
    pub fn of(session: &Snapshot) -> Self {
        let work = session.figures();
        Self {
            agent: session.session.agent,
            start: session.start,
            usd: work.usd(),
            measures: Measures::of(&work),
        }
    }
}

/// The sessions that cost anything, each with whatever its caller knows it by.
pub struct Population<T> {
    /// In order of start.
    members: Vec<(Profile, T)>,
    /// Places in `members`, for each agent and for all of them.
    by_agent: BTreeMap<Option<AgentId>, Vec<usize>>,
}

impl<T> Population<T> {
    /// Those that began at the same time must be in order of key.
    pub fn of(mut members: Vec<(Profile, T)>) -> Self {
        members.retain(|(profile, _)| profile.usd > Usd::ZERO);
        members.sort_by_key(|(profile, _)| profile.start);
        let mut by_agent: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (place, (profile, _)) in members.iter().enumerate() {
            for agent in [None, Some(profile.agent)] {
                by_agent.entry(agent).or_default().push(place);
            }
        }
        Self { members, by_agent }
    }

    pub fn members(&self) -> impl Iterator<Item = &(Profile, T)> {
        self.members.iter()
    }

    /// Where `subject` stands among its peers, and those peers, if it is an outlier.
    pub fn standing(
        &self,
        subject: &Profile,
    ) -> Option<(Standing, impl Iterator<Item = &T> + use<'_, T>)> {
        let own_agent = self.before(subject, Some(subject.agent));
        let peers = match own_agent.len() >= MIN_PEERS {
            true => own_agent,
            false => self.before(subject, None),
        };
        let peers = peers.iter().map(|&place| &self.members[place]);
        let mut costs = Vec::from_iter(peers.clone().map(|(peer, _)| peer.usd.dollars()));
        let middle = median(&mut costs)?;
        if subject.usd.dollars() < (middle * MIN_TIMES_USUAL).max(middle + MIN_EXCESS.dollars()) {
            return None;
        }
        let standing =
            (subject.measures).standing(peers.clone().map(|(peer, _)| &peer.measures))?;
        Some((standing, peers.map(|(_, known_by)| known_by)))
    }

    fn before(&self, subject: &Profile, agent: Option<AgentId>) -> &[usize] {
        let candidates = self.by_agent.get(&agent).map_or(&[][..], Vec::as_slice);
        let window = SignedDuration::from_hours(24 * WINDOW_DAYS);
        let age = |&place: &usize| subject.start.duration_since(self.members[place].0.start);
        let first = candidates.partition_point(|peer| age(peer) > window);
        let end = candidates.partition_point(|peer| age(peer).is_positive());
        &candidates[first.max(end.saturating_sub(MAX_PEERS))..end]
    }
}
