//! Sessions that were unusually dear. Each is judged against those that began before it, so
//! that later work never changes its facts.

mod explanation;
pub mod measure;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::SignedDuration;
use jiff::civil::Date;
use serde_json::Value;

pub use explanation::{option_chances, outlier_distribution, outlier_title};
pub use measure::Standing;
use measure::{MIN_PEERS, Measures};

use super::stats::median;
use super::{Cause, SessionKey, Snapshot, Usual, WINDOW_DAYS, Work, causes};
use crate::usage::{AgentId, Usd};

/// The latest this many are plenty for a median, and keep the work linear for a large team.
const MAX_PEERS: usize = 200;
/// However odd a session is, it is no news unless it cost this much over the usual one.
const MIN_TIMES_USUAL: f64 = 2.0;
const MIN_EXCESS: Usd = Usd::from_cents(25);

#[derive(Debug, Clone, PartialEq)]
pub struct Outlier {
    pub session: SessionKey,
    pub day: Date,
    pub usd: Usd,
    pub usual: Usd,
    /// Robust standard deviations from its peers, on the measure where it is farthest.
    pub score: f64,
    pub peers: usize,
    /// Largest first, adding up to `usd - usual`.
    pub causes: Vec<(Cause, Usd)>,
    pub subject: String,
    pub facts: Value,
    pub standing: Standing,
}

struct Peer<'a> {
    snapshot: &'a Snapshot,
    dollars: f64,
    measures: Measures,
}

/// The outliers among `subjects`, with the most dollars over the usual first.
pub fn outliers(subjects: &[&Snapshot], all: &[&Snapshot]) -> Vec<Outlier> {
    let priced = all.iter().filter(|snapshot| snapshot.usd() > Usd::ZERO);
    let mut peers: Vec<Peer<'_>> = priced
        .map(|&snapshot| Peer {
            snapshot,
            dollars: snapshot.usd().dollars(),
            measures: Measures::of(&snapshot.work()),
        })
        .collect();
    peers.sort_by_key(|peer| (peer.snapshot.start, &peer.snapshot.session));
    let any_agent: Vec<&Peer<'_>> = peers.iter().collect();
    let mut by_agent: BTreeMap<AgentId, Vec<&Peer<'_>>> = BTreeMap::new();
    for peer in &peers {
        let agent = peer.snapshot.session.agent;
        by_agent.entry(agent).or_default().push(peer);
    }

    let judge_among_peers = |&subject: &&Snapshot| {
        let own_agent = by_agent.get(&subject.session.agent);
        let peers = own_agent
            .map(|candidates| before(subject, candidates))
            .filter(|peers| peers.len() >= MIN_PEERS);
        judge(
            subject,
            peers.unwrap_or_else(|| before(subject, &any_agent)),
        )
    };
    let mut outliers: Vec<Outlier> = subjects.iter().filter_map(judge_among_peers).collect();
    outliers.sort_by_cached_key(|found| (Reverse(found.usd - found.usual), found.session.clone()));
    outliers
}

/// The peers of `subject` among `candidates`, which are in order of their start.
fn before<'a>(subject: &Snapshot, candidates: &'a [&'a Peer<'a>]) -> &'a [&'a Peer<'a>] {
    let window = SignedDuration::from_hours(24 * WINDOW_DAYS);
    let age = |peer: &Peer<'_>| subject.start.duration_since(peer.snapshot.start);
    let first = candidates.partition_point(|peer| age(peer) > window);
    let end = candidates.partition_point(|peer| age(peer).is_positive());
    &candidates[first.max(end.saturating_sub(MAX_PEERS))..end]
}

fn judge(subject: &Snapshot, peers: &[&Peer<'_>]) -> Option<Outlier> {
    let usd = subject.usd();
    let mut costs: Vec<f64> = peers.iter().map(|peer| peer.dollars).collect();
    let middle = median(&mut costs)?;
    if usd.dollars() < (middle * MIN_TIMES_USUAL).max(middle + MIN_EXCESS.dollars()) {
        return None;
    }
    let work = subject.work();
    let standing = Measures::of(&work).standing(peers.iter().map(|peer| &peer.measures))?;
    let works: Vec<Work> = peers.iter().map(|peer| peer.snapshot.work()).collect();
    let usual = Usual::of(&works)?;
    let causes = causes(&work, &usual);
    let SessionKey { agent, id } = &subject.session;
    Some(Outlier {
        session: subject.session.clone(),
        day: subject.day(),
        usd,
        usual: usual.usd(),
        score: standing.z.abs(),
        peers: peers.len(),
        subject: format!("{}:{agent}:{id}", standing.metric),
        facts: explanation::facts(subject, &work, usual.usd(), &causes),
        causes,
        standing,
    })
}
