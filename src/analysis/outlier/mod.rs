//! Sessions that were unusually dear. Each is judged against those that began before it, so
//! that later work never changes its facts.

mod explanation;
pub mod measure;
mod population;

use std::cmp::Reverse;

use jiff::civil::Date;
use serde_json::Value;

pub use explanation::{option_chances, outlier_distribution, outlier_title};
pub use measure::Standing;
pub use population::{MAX_PEERS, Population, Profile};

use super::{Cause, SessionKey, Snapshot, Usual, Work, causes};
use crate::usage::Usd;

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

/// The outliers among `subjects`, with the most dollars over the usual first.
pub fn outliers(subjects: &[&Snapshot], all: &[&Snapshot]) -> Vec<Outlier> {
    let mut all = all.to_vec();
    all.sort_by_key(|session| &session.session);
    let population = Population::of(Vec::from_iter(
        all.into_iter().map(|it| (Profile::of(it), it)),
    ));
    let judge = |&subject: &&Snapshot| {
        let (standing, peers) = population.standing(&Profile::of(subject))?;
        describe(
            subject,
            standing,
            &Vec::from_iter(peers.map(|peer| peer.figures())),
        )
    };
    let mut outliers: Vec<Outlier> = subjects.iter().filter_map(judge).collect();
    outliers.sort_by_cached_key(|found| (Reverse(found.usd - found.usual), found.session.clone()));
    outliers
}

fn describe(subject: &Snapshot, standing: Standing, peers: &[Work]) -> Option<Outlier> {
    let work = subject.work();
    let usd = work.usd();
    let usual = Usual::of(peers)?;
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
