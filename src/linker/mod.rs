//! Finds the commits that sessions made, and writes the evidence down as links.

mod blind_spots;
mod changes;
pub mod claim;
mod comparison;
mod cuts;
mod edits;
mod overlap;
mod own_commits;
mod past;
mod places;
mod rewrites;
mod stage;
mod work_trees;

use std::collections::BTreeSet;

use serde_json::json;

use self::comparison::Comparison;
use self::past::Past;
use self::places::{Place, Places};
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

/// `known` holds the ledger's links. One that still stands is returned as it is, and one whose
/// commit is gone is left alone. Those of other sessions are only followed into squash merges.
pub fn find(
    repo: &Repo,
    config: &Config,
    sessions: &[Session],
    known: &[&Link],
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
    let past = Past::new(&comparison, known);

    let mut pairs: BTreeSet<(usize, usize)> = past.links.keys().copied().collect();
    for change in 0..changes.len() {
        pairs.extend(
            comparison
                .suspects(change)
                .into_iter()
                .map(|session| (session, change)),
        );
    }
    let mut links = Vec::new();
    let mut linked = BTreeSet::new();
    for (session, change) in pairs {
        let before = past.links.get(&(session, change)).copied();
        let fresh = weigh(&comparison, &past, session, change);
        let link = renewed(fresh, before);
        // `scripts/fit_links.py` reads these lines.
        tracing::debug!(
            "candidate {}",
            json!([link.session.id, link.commit.sha, link.p, link.evidence])
        );
        if before.is_some() || link.p >= WORTH_A_ROW {
            linked.insert(change);
            links.push(link);
        }
    }

    let mut rewrites = past.rewrites;
    for (part, whole) in rewrites::squashes(&comparison, &linked) {
        let (old, new) = (changes[part].newest(), changes[whole].newest());
        rewrites.push(Rewrite::between(&old.keys, &new.keys));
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

    blind_spots::find(repo, &comparison).for_each(|warning| ui.warn(&warning));
    tracing::debug!(
        changes = changes.len(),
        links = links.len(),
        rewrites = rewrites.len(),
        "linked"
    );
    Ok(Linked { links, rewrites })
}

fn weigh(comparison: &Comparison<'_>, past: &Past<'_>, session: usize, change: usize) -> Link {
    let before = past.links.get(&(session, change)).copied();
    let mut evidence = comparison.evidence(session, change);
    let commit = comparison.changes[change].newest();
    // Branches are merged and deleted, and a rewrite drops a commit's note, id and perhaps
    // its subject. What was seen nearer the time stands.
    evidence.committed_by_session |= past.made_original.contains(&(session, change));
    if let Some(Link { evidence: seen, .. }) = before {
        evidence.on_session_branch = seen.on_session_branch.or(evidence.on_session_branch);
        evidence.recorded |= seen.recorded;
        evidence.in_session_pull_request |= seen.in_session_pull_request;
    }
    // A rival keeps its part of a commit when its transcript expires.
    if let Some(rivals) = past.absent.get(&change) {
        let has_same_diff = |link: &Link| link.commit.patch_id == commit.keys.patch_id;
        match before {
            Some(before) if has_same_diff(before) => evidence.divide_as(&before.evidence),
            _ => (rivals.values().filter(|rival| has_same_diff(rival)))
                .for_each(|rival| evidence.yield_to(&rival.evidence)),
        }
    }
    let cuts = comparison.cuts(session, change, &past.lost_cuts[session]);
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

/// The row to keep: the old one if nothing is new, so that a growing session adds no rows.
fn renewed(fresh: Link, before: Option<&Link>) -> Link {
    let Some(before) = before.filter(|before| before.commit.sha == fresh.commit.sha) else {
        return fresh;
    };
    let restated = Link {
        session_records: before.session_records,
        ..fresh.clone()
    };
    let sees_less = fresh.commit.patch_id.is_none() && before.commit.patch_id.is_some();
    if restated == *before || sees_less {
        return before.clone();
    }
    fresh
}
