//! Finds the sources that take more of some work's cost than they do of the team's.
//!
//! Dear work is dearer in everything, so it is shares that are compared, and not dollars.

use std::collections::BTreeMap;

use crate::analysis::Work;
use crate::analysis::stats::ratio;
use crate::usage::{SourceId, SourceKind, Usd};

/// A share is unusual from this multiple of the usual one, and this much above it.
const MIN_MULTIPLE: f64 = 1.5;
const MIN_EXCESS: f64 = 0.05;
/// Work of which more than this is `other` is no yardstick.
const MAX_UNEXPLAINED: f64 = 0.5;

#[derive(Debug, Clone, PartialEq)]
pub struct UnusualSource {
    /// With no name, it stands for the whole kind.
    pub id: SourceId,
    pub usd: Usd,
    pub share: f64,
    pub usual_share: f64,
}

/// Largest excess first. `team` is all recent work, which may or may not hold `work`.
pub fn unusual_sources(work: &Work, team: &Work) -> Vec<UnusualSource> {
    let (Some(own), Some(usual)) = (shares(work), shares(team)) else {
        return Vec::new();
    };
    let compare = |(id, (usd, share)): (SourceId, (Usd, f64))| UnusualSource {
        usual_share: usual.get(&id).map_or(0.0, |&(_, share)| share),
        id,
        usd,
        share,
    };
    let mut found = Vec::from_iter(
        own.into_iter()
            .map(compare)
            .filter(|it| it.share >= it.usual_share * MIN_MULTIPLE && it.excess() >= MIN_EXCESS),
    );
    // A kind is no news beside a name that accounts for most of its excess.
    let named = Vec::from_iter(found.iter().filter(|it| it.id.is_named()).cloned());
    found.retain(|it| {
        let explains =
            |name: &UnusualSource| name.id.kind == it.id.kind && name.excess() >= it.excess() / 2.0;
        it.id.is_named() || !named.iter().any(explains)
    });
    found.sort_by(|a, b| b.excess().total_cmp(&a.excess()));
    found
}

impl UnusualSource {
    fn excess(&self) -> f64 {
        self.share - self.usual_share
    }
}

/// The dollars of each name and of each whole kind, and their share of what is itemised.
fn shares(work: &Work) -> Option<BTreeMap<SourceId, (Usd, f64)>> {
    let mut sums: BTreeMap<SourceId, Usd> = BTreeMap::new();
    let itemised = || (work.sources.iter()).filter(|(id, _)| id.kind != SourceKind::Other);
    for (id, &usd) in itemised() {
        *sums.entry(id.kind.rest()).or_default() += usd;
        // The opening is named after its agent, which would make each rare agent unusual.
        if id.is_named() && id.kind != SourceKind::Opening {
            sums.insert(id.clone(), usd);
        }
    }
    let whole = itemised().map(|(_, &usd)| usd).sum::<Usd>().dollars();
    ratio(whole, work.usd().dollars()).filter(|&known| known >= 1.0 - MAX_UNEXPLAINED)?;
    let with_share = |(id, usd): (SourceId, Usd)| (id, (usd, usd.dollars() / whole));
    Some(sums.into_iter().map(with_share).collect())
}
