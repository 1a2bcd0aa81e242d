//! Splits each session's work among its commits, from ledger rows alone.
//!
//! Every segment ends up in exactly one place, so changes plus unattributed equals the total.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::Hash;

use foldhash::{HashMap, HashMapExt};
use jiff::Timestamp;

use super::follow::{Finder, Lineage};
use super::{CommitKeys, Link, Match, Rewrite};
use crate::analysis::{SessionKey, Snapshot, Work};

/// A link counts from this probability.
pub const ACCEPTED_FROM: f64 = 0.5;

/// A link and its final probability.
#[derive(Debug, Clone, Copy)]
pub struct Weighed<'a> {
    pub link: &'a Link,
    /// The probability after vendors' answers and people's rulings.
    pub p: f64,
    /// A person ruled on it, which holds for every copy of its commit.
    pub ruled: bool,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Attribution {
    /// Those with an accepted link, oldest first.
    pub changes: Vec<Change>,
    /// What each session did after its last commit. A session with nothing left is absent.
    pub unattributed: BTreeMap<SessionKey, Work>,
    lineage: Lineage,
}

/// One piece of work, however many times it was amended, rebased or picked.
#[derive(Debug, Clone, PartialEq)]
pub struct Change {
    /// Its copies, newest first. There is at least one.
    pub commits: Vec<CommitKeys>,
    pub files: u64,
    pub added: u64,
    pub deleted: u64,
    /// One for each session behind it, in order of session.
    pub shares: Vec<Share>,
}

impl Change {
    /// A change of which only the copies are known.
    pub fn of(commits: Vec<CommitKeys>) -> Self {
        Self {
            commits,
            files: 0,
            added: 0,
            deleted: 0,
            shares: Vec::new(),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Share {
    pub session: SessionKey,
    pub p: f64,
    /// The deciding link, as an index into those given to `attribute`.
    pub link: usize,
    pub work: Work,
}

impl Attribution {
    /// All that `find` depends on.
    pub fn commits_and_rewrites(&self) -> impl Hash {
        let commits = self.changes.iter().map(|change| &change.commits);
        (Vec::from_iter(commits), &self.lineage)
    }

    /// The changes that each commit holds. Two copies of one change both match it, so count
    /// each change once. Give all the commits of a range together: that shows up collisions.
    pub fn find(&self, commits: &[CommitKeys]) -> Vec<Match> {
        let copies = self.changes.iter().map(|change| change.commits.as_slice());
        Finder::new(&self.lineage, copies.collect()).find(commits)
    }
}

/// A moment up to which a session's work belongs to a change.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cut {
    time: Timestamp,
    change: usize,
    share: usize,
    weight: u64,
}

/// Links of sessions that are not in `sessions` are ignored.
pub fn attribute(
    sessions: &[&Snapshot],
    links: &[Weighed<'_>],
    rewrites: &[&Rewrite],
) -> Attribution {
    attribute_as(sessions, links, rewrites, |work| Cow::Borrowed(work))
}

/// Like `attribute`, but shares out only what `part` takes from each segment's work.
pub fn attribute_as(
    sessions: &[&Snapshot],
    links: &[Weighed<'_>],
    rewrites: &[&Rewrite],
    part: fn(&Work) -> Cow<'_, Work>,
) -> Attribution {
    let lineage = Lineage::new(rewrites);
    let mut cuts: HashMap<&SessionKey, Vec<Cut>> =
        sessions.iter().map(|s| (&s.session, Vec::new())).collect();
    let mut links_of: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, Weighed { link, .. }) in links.iter().enumerate() {
        if cuts.contains_key(&link.session) {
            links_of.entry(&link.commit.sha).or_default().push(index);
        }
    }
    // A row written in a partial clone may lack the patch id that another row has.
    let fullest = |sha: &str| {
        let rows = links_of[sha].iter().map(|&index| links[index].link);
        rows.max_by_key(|link| (&link.commit.patch_id, link.files, &link.session))
    };
    let commits: Vec<&Link> = links_of.keys().filter_map(|sha| fullest(sha)).collect();
    let mut groups = lineage.copies(&commits);
    groups.sort_by_key(|copies| copies.iter().map(|c| (c.authored, &c.sha)).min());

    let mut changes = Vec::with_capacity(groups.len());
    for copies in groups {
        let mut by_session: BTreeMap<&SessionKey, Vec<usize>> = BTreeMap::new();
        for &index in copies.iter().flat_map(|copy| &links_of[copy.sha.as_str()]) {
            let session = &links[index].link.session;
            by_session.entry(session).or_default().push(index);
        }
        let mut shares = Vec::with_capacity(by_session.len());
        for (session, rows) in by_session {
            let Some(deciding) = deciding(links, &rows).filter(|&i| links[i].p >= ACCEPTED_FROM)
            else {
                continue;
            };
            let times = rows.iter().flat_map(|&index| links[index].link.cuts());
            cuts.entry(session)
                .or_default()
                .extend(times.map(|&time| Cut {
                    time,
                    change: changes.len(),
                    share: shares.len(),
                    weight: weight(links[deciding].link),
                }));
            shares.push(Share {
                session: session.clone(),
                p: links[deciding].p,
                link: deciding,
                work: Work::default(),
            });
        }
        if let Some(newest) = fullest(&copies[0].sha).filter(|_| !shares.is_empty()) {
            changes.push(Change {
                commits: copies.into_iter().cloned().collect(),
                files: newest.files,
                added: newest.added,
                deleted: newest.deleted,
                shares,
            });
        }
    }

    let mut unattributed = BTreeMap::new();
    for snapshot in sessions {
        let cuts = cuts.remove(&snapshot.session).unwrap_or_default();
        if let Some(rest) = share_out(snapshot, cuts, part, &mut changes) {
            *unattributed.entry(snapshot.session.clone()).or_default() += &rest;
        }
    }
    Attribution {
        changes,
        unattributed,
        lineage,
    }
}

/// Picks the deciding one of a session's links to the copies of a change, newest copy first.
/// A later copy overrides an earlier one. A squash does not, since its lines were credited already.
fn deciding(links: &[Weighed<'_>], rows: &[usize]) -> Option<usize> {
    let mut rows = rows.to_vec();
    rows.sort_by_key(|&index| {
        let Weighed { link, ruled, .. } = links[index];
        (
            &link.commit.author_key,
            Reverse((ruled, link.session_records, link.linker)),
        )
    });
    rows.dedup_by_key(|index| &links[*index].link.commit.author_key);
    rows.into_iter().max_by(|&a, &b| {
        let by_ruling = links[a].ruled.cmp(&links[b].ruled);
        by_ruling.then(links[a].p.total_cmp(&links[b].p))
    })
}

/// How much of the session's writing a commit holds, against others made at the same stop.
fn weight(link: &Link) -> u64 {
    let evidence = &link.evidence;
    let lines = match evidence.session_totals {
        Some(_) => link.added.saturating_add(link.deleted),
        None => evidence.lines_from_session,
    };
    lines.max(1)
}

/// Gives the session's segments to the changes, and returns what follows the last cut.
fn share_out(
    snapshot: &Snapshot,
    mut cuts: Vec<Cut>,
    part: fn(&Work) -> Cow<'_, Work>,
    changes: &mut [Change],
) -> Option<Work> {
    cuts.sort_unstable();
    let mut before_cut: BTreeMap<usize, Work> = BTreeMap::new();
    for segment in &snapshot.segments {
        let next = cuts.partition_point(|cut| cut.time < segment.end);
        *before_cut.entry(next).or_default() += &*part(&segment.work);
    }
    let rest = before_cut.remove(&cuts.len());
    let mut first_cut = HashMap::new();
    for (index, cut) in cuts.iter().enumerate() {
        first_cut.entry(cut.change).or_insert(index);
    }
    let mut end = cuts.len();
    for (&first, work) in before_cut.iter().rev() {
        // These commits follow one another with no work between, so the work led to them all.
        let mut together = cuts[first..end].to_vec();
        // A change that has an earlier cut got its work there.
        together.retain(|cut| cut.time == cuts[first].time || first_cut[&cut.change] >= first);
        together.sort_by_key(|cut| cut.change);
        together.dedup_by_key(|cut| cut.change);
        let weights: Vec<u64> = together.iter().map(|cut| cut.weight).collect();
        for (cut, part) in together.iter().zip(work.split(&weights)) {
            changes[cut.change].shares[cut.share].work += &part;
        }
        end = first;
    }
    rest
}

#[cfg(test)]
mod tests;
