//! Finds the commits that sessions made, and writes the evidence down as links.

mod branches;
mod changes;
pub mod claim;
mod comparison;
mod cuts;
mod edits;
mod footprint;
mod incremental;
mod overlap;
mod own_commits;
mod places;
mod recorded;
mod revision;
mod rewrites;
mod stage;
mod timeline;
mod waits;
mod warnings;
mod work_trees;

use std::collections::{BTreeSet, HashMap, HashSet};

use jiff::Timestamp;

use self::comparison::Comparison;
pub use self::footprint::Footprint;
pub use self::incremental::{NewCommits, SeenChanges, SeenCommits};
use self::places::Places;
use self::recorded::RecordedLinks;
pub use self::revision::Loss;
pub use self::stage::from_stage;
pub use self::timeline::Timeline;
use crate::analysis::SessionKey;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::link::{self, LINKER, Link, Rewrite};
use crate::usage::{Session, day_of};

/// A less likely pair gets no row, unless it has one that must be undone.
const WORTH_A_ROW: f64 = 0.1;

/// What there is to link.
pub struct Task<'a> {
    pub timeline: &'a Timeline,
    /// Only the changes that were written from this time on are weighed.
    pub from: Timestamp,
    /// Every session on this machine that could have a part in those.
    pub sessions: &'a [Session],
    /// Those, and the other sessions on this machine.
    pub own: &'a BTreeSet<SessionKey>,
    /// The ledger's links. An unchanged one is returned as it is, and those of sessions that are
    /// not on this machine are only followed into squash merges.
    pub known: &'a [&'a Link],
    pub losses: &'a HashMap<SessionKey, Loss>,
}

#[derive(Debug, Default)]
pub struct Linked {
    pub links: Vec<Link>,
    /// The copies and squashes of those links' commits.
    pub rewrites: Vec<Rewrite>,
    pub warnings: Vec<Error>,
}

/// Links sessions to commits.
pub fn find(repo: &Repo, config: &Config, task: &Task<'_>) -> Result<Linked> {
    let mut sessions: Vec<&Session> = task.sessions.iter().collect();
    sessions.sort_by_key(|session| (session.agent, &session.id));
    let places = Places::new(repo, config);
    let comparison = Comparison::new(repo, &places, task.timeline, &sessions);
    let first = task.timeline.first_from(task.from);
    let recorded = RecordedLinks::new(&comparison, task.known);
    let (links, linked) = links(&comparison, &recorded, task.losses, first);

    let mut rewrites = rewrites_into(&comparison, &recorded, task, linked, first);
    let all: Vec<&Link> = links.iter().chain(task.known.iter().copied()).collect();
    rewrites.extend(rewrites::squash_merges(repo, &all)?);
    rewrites.sort_by(|a, b| (&a.old, &a.new).cmp(&(&b.old, &b.new)));
    rewrites.dedup();
    tracing::debug!(
        changes = comparison.changes.len() - first,
        links = links.len(),
        rewrites = rewrites.len(),
        "linked"
    );
    Ok(Linked {
        links,
        rewrites,
        warnings: warnings::find(repo, &comparison).collect(),
    })
}

/// The links of the changes from `first` on, and the changes that have any.
fn links(
    comparison: &Comparison<'_>,
    recorded: &RecordedLinks<'_>,
    losses: &HashMap<SessionKey, Loss>,
    first: usize,
) -> (Vec<Link>, BTreeSet<usize>) {
    let mut pairs: BTreeSet<(usize, usize)> = recorded.links.keys().copied().collect();
    pairs.retain(|&(_, change)| change >= first);
    for change in first..comparison.changes.len() {
        let sessions = comparison.candidates(change).into_iter();
        pairs.extend(sessions.map(|session| (session, change)));
    }
    let mut links = Vec::new();
    let mut linked = BTreeSet::new();
    for (session, change) in pairs {
        let before = recorded.links.get(&(session, change)).copied();
        let fresh = weigh(comparison, recorded, session, change);
        let link = match before {
            Some(before) => {
                let loss = match losses.get(&fresh.session).copied() {
                    Some(Loss::Requests) => Some(Loss::Requests),
                    _ if comparison.has_unplaced_edits(session, change) => Some(Loss::Edits),
                    loss => loss,
                };
                revision::revise(before, fresh, loss)
            }
            None => fresh,
        };
        link::log_candidate(&link);
        if before.is_some() || link.p >= WORTH_A_ROW {
            linked.insert(change);
            links.push(link);
        }
    }
    (links, linked)
}

/// The rewrites that led to the changes from `first` on. `linked` are those of them with a link.
fn rewrites_into(
    comparison: &Comparison<'_>,
    recorded: &RecordedLinks<'_>,
    task: &Task<'_>,
    mut linked: BTreeSet<usize>,
    first: usize,
) -> Vec<Rewrite> {
    let changes = comparison.changes;
    let weighed = changes[first..].iter().map(|it| &it.newest().keys.sha);
    let weighed: HashSet<&String> = weighed.collect();
    let mut rewrites = recorded.rewrites.clone();
    rewrites.retain(|rewrite| weighed.contains(&rewrite.new));
    // A teammate's link must reach the copy that one of these sessions made of their commit.
    for change in &linked {
        let new = &changes[*change].newest().keys;
        let theirs = recorded
            .absent
            .get(change)
            .into_iter()
            .flat_map(|it| it.values());
        let old = theirs.filter(|link| link.commit.sha != new.sha);
        rewrites.extend(old.map(|link| Rewrite::between(&link.commit, new)));
        rewrites.extend(rewrites::copies(&changes[*change]));
    }
    let own = task
        .known
        .iter()
        .filter(|it| task.own.contains(&it.session));
    let standing: HashSet<&String> = own.map(|link| &link.commit.sha).collect();
    linked.extend((0..first).filter(|&it| standing.contains(&changes[it].newest().keys.sha)));
    for (part, whole) in rewrites::squashes(comparison, &linked, first) {
        let old = &changes[part].newest().keys;
        rewrites.push(Rewrite::between(old, &changes[whole].newest().keys));
    }
    rewrites
}

fn weigh(
    comparison: &Comparison<'_>,
    recorded: &RecordedLinks<'_>,
    session: usize,
    change: usize,
) -> Link {
    let before = recorded.links.get(&(session, change)).copied();
    let mut evidence = comparison.evidence(session, change);
    let commit = comparison.changes[change].newest();
    // Branches are merged and deleted, and a rewrite drops a commit's note, id and perhaps
    // its subject. What was seen nearer the time stands.
    evidence.committed_by_session |= recorded.made_original.contains(&(session, change));
    if let Some(Link { evidence: seen, .. }) = before {
        evidence.on_session_branch = seen.on_session_branch.or(evidence.on_session_branch);
        evidence.recorded |= seen.recorded;
        evidence.in_session_pull_request |= seen.in_session_pull_request;
    }
    // Another session keeps its part of a commit when its transcript or its folder is gone.
    let has_same_diff = |link: &&Link| link.commit.patch_id == commit.keys.patch_id;
    let absent = recorded.absent.get(&change);
    if let Some(Link { evidence: seen, .. }) = before.filter(has_same_diff) {
        if absent.is_some() || evidence.lines_from_other_sessions < seen.lines_from_other_sessions {
            evidence.keep_division_of(seen);
        }
    } else {
        let competitors = absent.into_iter().flat_map(|links| links.values().copied());
        for competitor in competitors.filter(has_same_diff) {
            evidence.subtract_claim_of(&competitor.evidence);
        }
    }
    let cuts = comparison.cuts(session, change, &recorded.lost_cuts[session]);
    let session = comparison.sessions[session];
    Link {
        session: SessionKey::of(session),
        session_day: day_of(session.start()),
        session_records: session.records,
        linker: LINKER,
        commit: commit.keys.clone(),
        files: commit.files,
        added: commit.added,
        deleted: commit.deleted,
        cut: cuts.last,
        set_aside: cuts.earlier,
        p: link::probability(&evidence),
        evidence,
    }
}
