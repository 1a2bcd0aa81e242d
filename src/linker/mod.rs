//! Finds the commits that sessions made, and writes the evidence down as links.

mod changes;
pub mod claim;
mod comparison;
mod cuts;
mod edits;
mod overlap;
mod own_commits;
mod places;
mod recorded;
mod revision;
mod rewrites;
mod stage;
mod warnings;
mod work_trees;

use std::collections::{BTreeSet, HashMap};

use self::comparison::Comparison;
use self::places::Places;
use self::recorded::RecordedLinks;
pub use self::revision::Loss;
pub use self::stage::from_stage;
use crate::analysis::SessionKey;
use crate::config::Config;
use crate::error::Result;
use crate::git::Repo;
use crate::link::{self, LINKER, Link, Rewrite};
use crate::ui::Ui;
use crate::usage::{Session, day_of};

/// A less likely pair gets no row, unless it has one that must be undone.
const WORTH_A_ROW: f64 = 0.1;

#[derive(Debug)]
pub struct Linked {
    pub links: Vec<Link>,
    /// The copies and squashes of those links' commits.
    pub rewrites: Vec<Rewrite>,
}

/// Links `sessions` to commits. `known` holds the ledger's links: an unchanged one is returned as
/// it is, and those of other sessions are only followed into squash merges.
pub fn find(
    repo: &Repo,
    config: &Config,
    sessions: &[Session],
    known: &[&Link],
    losses: &HashMap<SessionKey, Loss>,
    ui: &Ui,
) -> Result<Linked> {
    if sessions.is_empty() {
        return Ok(Linked {
            links: Vec::new(),
            rewrites: rewrites::squash_merges(repo, known)?,
        });
    }
    let _spinner = ui.progress("Linking sessions to commits", None);
    let mut sessions: Vec<&Session> = sessions.iter().collect();
    sessions.sort_by_key(|session| (session.agent, &session.id));
    let comparison = Comparison::new(repo, config, &Places::new(repo, config), &sessions)?;
    let changes = &comparison.changes;
    let recorded = RecordedLinks::new(&comparison, known);

    let mut pairs: BTreeSet<(usize, usize)> = recorded.links.keys().copied().collect();
    for change in 0..changes.len() {
        pairs.extend(
            comparison
                .candidates(change)
                .into_iter()
                .map(|session| (session, change)),
        );
    }
    let mut links = Vec::new();
    let mut linked = BTreeSet::new();
    for (session, change) in pairs {
        let before = recorded.links.get(&(session, change)).copied();
        let fresh = weigh(&comparison, &recorded, session, change);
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

    let mut rewrites = recorded.rewrites;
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
    }
    for (part, whole) in rewrites::squashes(&comparison, &linked) {
        let old = &changes[part].newest().keys;
        rewrites.push(Rewrite::between(old, &changes[whole].newest().keys));
    }
    rewrites.extend(
        linked
            .iter()
            .flat_map(|&change| rewrites::copies(&changes[change])),
    );
    let all: Vec<&Link> = links.iter().chain(known.iter().copied()).collect();
    rewrites.extend(rewrites::squash_merges(repo, &all)?);
    rewrites.sort_by(|a, b| (&a.old, &a.new).cmp(&(&b.old, &b.new)));
    rewrites.dedup();

    warnings::find(repo, &comparison).for_each(|warning| ui.warn(&warning));
    tracing::debug!(
        changes = changes.len(),
        links = links.len(),
        rewrites = rewrites.len(),
        "linked"
    );
    Ok(Linked { links, rewrites })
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
