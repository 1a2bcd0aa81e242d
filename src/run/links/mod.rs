//! Finds the commits that sessions made, and writes the evidence down as links.

mod blind_spots;
mod changes;
mod comparison;
mod edits;
mod overlap;
mod own_commits;
mod places;
mod rewrites;
mod stage;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::json;

pub(super) use self::comparison::Comparison;
pub(super) use self::places::{Place, Places};
pub use self::stage::from_stage;
use crate::analysis::SessionKey;
use crate::config::Config;
use crate::error::Result;
use crate::git::Repo;
use crate::link::{self, ACCEPTED_FROM, LINKER, Link, Rewrite};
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
    sessions.sort_by_key(|session| (session.harness, &session.id));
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
        let made_original = past.made_original.contains(&(session, change));
        let fresh = weigh(&comparison, session, change, before, made_original);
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

/// The ledger's links, matched to the changes that the repository has now.
struct Past<'a> {
    /// By session and change: the link to the newest copy that has one.
    links: BTreeMap<(usize, usize), &'a Link>,
    /// The pairs whose session committed a copy that has since been rewritten. It is read from
    /// that copy's row, which stays, so every run comes to the same answer.
    made_original: BTreeSet<(usize, usize)>,
    /// From commits that no branch holds any more.
    rewrites: Vec<Rewrite>,
}

impl<'a> Past<'a> {
    fn new(comparison: &Comparison<'_>, known: &[&'a Link]) -> Self {
        let changes = &comparison.changes;
        let sessions: HashMap<SessionKey, usize> = comparison
            .sessions
            .iter()
            .map(|s| key(s))
            .zip(0..)
            .collect();
        let mut copies = HashMap::new();
        for (index, change) in changes.iter().enumerate() {
            let ranked = change.copies.iter().enumerate();
            copies.extend(ranked.map(|(rank, copy)| (copy.keys.sha.as_str(), (index, rank))));
        }
        let mut known: Vec<(usize, &Link)> = known
            .iter()
            .filter_map(|&link| Some((*sessions.get(&link.session)?, link)))
            .collect();
        known.sort_by_key(|(_, link)| {
            let sha = link.commit.sha.as_str();
            (
                copies.get(sha).copied(),
                link.session_records,
                link.cut,
                sha,
            )
        });

        let (mut links, mut rewrites, mut lost) = (BTreeMap::new(), Vec::new(), Vec::new());
        let mut made_original = BTreeSet::new();
        let mut keep = |session: usize, change: usize, link: &'a Link| {
            links.insert((session, change), link);
            let newest = changes[change].newest();
            let rewritten =
                link.commit.sha != newest.keys.sha || newest.committed != newest.keys.authored;
            if rewritten && link.evidence.committed_by_session {
                made_original.insert((session, change));
            }
        };
        for (session, link) in known {
            let id = link.commit.sha.parse().ok();
            if let Some(&(change, _)) = copies.get(link.commit.sha.as_str()) {
                keep(session, change, link);
            } else if id.is_some_and(|id| comparison.history.get(id).is_some()) {
                // It is still there, and is someone else's.
            } else if let Some(change) = rewrites::same_keys(changes, link) {
                keep(session, change, link);
                rewrites.push(Rewrite::between(
                    &link.commit,
                    &changes[change].newest().keys,
                ));
            } else if link.p >= ACCEPTED_FROM {
                lost.push((session, link));
            }
        }
        for (session, link) in lost {
            let held_before = |change| {
                let before: Option<&&Link> = links.get(&(session, change));
                before.map_or(0, |link| link.evidence.lines_from_session)
            };
            if let Some(change) = rewrites::same_lines(comparison, session, link, held_before) {
                rewrites.push(Rewrite::between(
                    &link.commit,
                    &changes[change].newest().keys,
                ));
            }
        }
        Self {
            links,
            made_original,
            rewrites,
        }
    }
}

fn key(session: &Session) -> SessionKey {
    SessionKey {
        harness: session.harness,
        id: session.id.clone(),
    }
}

fn weigh(
    comparison: &Comparison<'_>,
    session: usize,
    change: usize,
    before: Option<&Link>,
    made_original: bool,
) -> Link {
    let mut evidence = comparison.evidence(session, change);
    let commit = comparison.changes[change].newest();
    // Branches are merged and deleted, and a rewrite drops a commit's note, id and perhaps
    // its subject. What was seen nearer the time stands.
    evidence.committed_by_session |= made_original;
    if let Some(Link { evidence: seen, .. }) = before {
        evidence.on_session_branch = seen.on_session_branch.or(evidence.on_session_branch);
        evidence.recorded |= seen.recorded;
        evidence.in_session_pull_request |= seen.in_session_pull_request;
    }
    let cut = comparison.cut(session, change);
    let set_aside = comparison.set_aside(session, change, cut);
    let session = comparison.sessions[session];
    Link {
        session: key(session),
        session_day: day_of(session.start()),
        session_records: session.records,
        linker: LINKER,
        commit: commit.keys.clone(),
        files: commit.files,
        added: commit.added,
        deleted: commit.deleted,
        cut,
        set_aside,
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
