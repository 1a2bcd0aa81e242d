//! A snapshot's sources: which names may go into the ledger, and the compact form they take there.
//!
//! A row lists its sources once, and each segment holds only their shares of what it paid for
//! context. Dollars are worked out from those on reading, so they add up to the segment's exactly.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Itemised;
use crate::analysis::{Snapshot, Work, names};
use crate::usage::{SourceId, SourceKind, Usd, apportion, day_of, shell};
use crate::{agents, digest};

/// A segment's shares add up to this.
const WHOLE: u64 = 10_000;
/// The most commands, tools and servers that a row names, and again the most files.
const MAX_NAMES: usize = 8;
/// A name is worth its bytes from this share of the session's cost.
const MIN_SHARE: f64 = 0.005;

/// How often a source came into the session's contexts, and with how many tokens in all.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "Triple", into = "Triple")]
#[schemars(with = "(String, u64, u64)")]
pub struct SourceUse {
    pub id: SourceId,
    pub uses: u64,
    pub tokens: u64,
}

type Triple = (SourceId, u64, u64);

impl From<Triple> for SourceUse {
    fn from((id, uses, tokens): Triple) -> Self {
        Self { id, uses, tokens }
    }
}

impl From<SourceUse> for Triple {
    fn from(used: SourceUse) -> Self {
        (used.id, used.uses, used.tokens)
    }
}

impl SourceUse {
    pub(super) fn none(id: SourceId) -> Self {
        Self::from((id, 0, 0))
    }
}

/// Stands for a tracked file in the ledger. No path that is shown begins with two slashes.
pub fn file_key(path: &str) -> String {
    format!("//{}", digest::sha256_hex(path, 12))
}

pub fn is_file_key(name: &str) -> bool {
    name.starts_with("//")
}

impl Snapshot {
    /// Takes from `bill` what may leave the machine. `is_shared` says which files may, as hashes.
    pub fn record_sources(&mut self, bill: &Itemised, is_shared: impl Fn(&str) -> bool) {
        for (segment, billed) in self.segments.iter_mut().zip(&bill.segments) {
            segment.work.instruction_rate = billed.instruction_rate;
        }
        self.take_sources(bill);
        self.rename_sources(|id| match id.path() {
            _ if is_public(id) => id.clone(),
            Some(path) if is_shared(path) => id.kind.named(file_key(path)),
            _ if id.is_skill() => id.kind.named(SourceId::SKILLS),
            _ => id.kind.rest(),
        });
        self.keep_dearest_names();
        self.pack_sources();
    }

    /// Puts all of `bill`'s names in place of the ledger's, in the segments that it knows.
    pub fn take_sources(&mut self, bill: &Itemised) {
        self.sources.clone_from(&bill.sources);
        let mut unread = &bill.segments[..];
        for segment in &mut self.segments {
            let (within, later) =
                unread.split_at(unread.partition_point(|it| it.end <= segment.end));
            unread = later;
            if within.last().is_some_and(|last| last.end == segment.end) {
                // A report on a period leaves out the segments of earlier days.
                let same_day = within
                    .iter()
                    .filter(|it| day_of(it.end) == day_of(segment.end));
                let paid = same_day.flat_map(|billed| &billed.paid);
                let named = |&(index, usd): &(usize, Usd)| {
                    Some((&bill.sources.get(index)?.id, weight(usd)))
                };
                segment.work.share_among(paid.filter_map(named));
            }
        }
    }

    /// Sources that get the same name are added up.
    pub fn rename_sources(&mut self, rename: impl Fn(&SourceId) -> SourceId) {
        let mut names: BTreeMap<SourceId, SourceId> = BTreeMap::new();
        let mut rename = |id| names.entry(id).or_insert_with_key(&rename).clone();
        let mut merged: BTreeMap<SourceId, SourceUse> = BTreeMap::new();
        for used in std::mem::take(&mut self.sources) {
            let sum = merged.entry(rename(used.id));
            let sum = sum.or_insert_with_key(|id| SourceUse::none(id.clone()));
            sum.uses = sum.uses.saturating_add(used.uses);
            sum.tokens = sum.tokens.saturating_add(used.tokens);
        }
        self.sources = merged.into_values().collect();
        for segment in &mut self.segments {
            for (id, usd) in std::mem::take(&mut segment.work.sources) {
                *segment.work.sources.entry(rename(id)).or_default() += usd;
            }
        }
    }

    fn keep_dearest_names(&mut self) {
        let work = self.work();
        let mut dearest = Vec::from_iter(work.sources.iter().filter(|(id, usd)| {
            id.is_named() && usd.dollars() >= MIN_SHARE * work.usd().dollars()
        }));
        dearest.sort_by_key(|(_, usd)| -**usd);
        let dearest = |are_files: bool| {
            let ids = dearest.iter().map(|(id, _)| *id);
            let rivals = ids.filter(|id| !is_always_named(id));
            rivals
                .filter(move |id| is_file_key(&id.name) == are_files)
                .take(MAX_NAMES)
        };
        let kept = Vec::from_iter(dearest(false).chain(dearest(true)));
        self.rename_sources(|id| match is_always_named(id) || kept.contains(&id) {
            true => id.clone(),
            false => id.kind.rest(),
        });
    }

    /// Writes each segment's dollars by source down as shares, of a list with no name twice.
    pub fn pack_sources(&mut self) {
        self.rename_sources(SourceId::clone);
        // A segment of unknown make-up has dollars under `other`, and no tokens to go with them.
        let other = SourceKind::Other.rest();
        let mut works = self.segments.iter().map(|segment| &segment.work);
        if works.any(|work| work.sources.contains_key(&other))
            && self.sources.iter().all(|used| used.id != other)
        {
            self.sources.push(SourceUse::none(other));
        }
        for segment in &mut self.segments {
            let paid = |used: &SourceUse| segment.work.sources.get(&used.id).copied();
            let paid = self.sources.iter().map(paid);
            let weights = Vec::from_iter(paid.map(|usd| usd.map_or(0, weight)));
            segment.sources = match weights.iter().any(|&weight| weight > 0) {
                true => apportion(WHOLE, &weights),
                false => Vec::new(),
            };
        }
        self.unpack_sources();
    }

    /// Works out each segment's dollars by source from its shares and its cost.
    pub fn unpack_sources(&mut self) {
        for segment in &mut self.segments {
            let ids = self.sources.iter().map(|used| &used.id);
            let shares = segment.sources.iter().copied();
            segment.work.share_among(ids.zip(shares));
        }
    }
}

impl Work {
    /// Shares what it paid for context by these weights. With none, all of it is `other`.
    fn share_among<'a>(&mut self, weights: impl Iterator<Item = (&'a SourceId, u64)>) {
        let (ids, weights): (Vec<_>, Vec<_>) = weights.filter(|&(_, weight)| weight > 0).unzip();
        let mut sources = BTreeMap::new();
        if ids.is_empty() {
            sources.insert(SourceKind::Other.rest(), self.usd());
        } else {
            sources.insert(SourceKind::Output.rest(), self.cost.output);
            let shares = (self.usd() - self.cost.output).split(&weights);
            for (id, usd) in ids.into_iter().zip(shares) {
                *sources.entry(id.clone()).or_default() += usd;
            }
        }
        sources.retain(|_, usd| !usd.is_zero());
        self.sources = sources.into();
    }
}

fn weight(usd: Usd) -> u64 {
    (usd.dollars() * 1e9).round() as u64
}

/// These have few names, and each is in every session, so small shares add up.
fn is_always_named(id: &SourceId) -> bool {
    matches!(id.kind, SourceKind::Opening | SourceKind::Instructions) && !is_file_key(&id.name)
}

/// Whether the name says nothing about this team's code or scripts.
fn is_public(id: &SourceId) -> bool {
    let name = &*id.name;
    match id.kind {
        SourceKind::File => false,
        SourceKind::Command => shell::is_well_known(name),
        SourceKind::Tool | SourceKind::Mcp => names::plain(name) == name,
        SourceKind::Instructions => {
            let mut well_known = agents::profiles().flat_map(|it| it.instruction_files);
            id.path().is_none() || well_known.any(|file| *file == name)
        }
        _ => true,
    }
}
