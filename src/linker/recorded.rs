//! The ledger's links, matched to the changes that the repository has now.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::Timestamp;

use super::comparison::Comparison;
use super::rewrites;
use crate::analysis::SessionKey;
use crate::link::{ACCEPTED_FROM, Link, Rewrite};

pub struct RecordedLinks<'a> {
    /// By session and change: the link to the newest copy that has one.
    pub links: BTreeMap<(usize, usize), &'a Link>,
    /// The pairs whose session committed a copy that has since been rewritten. It is read from
    /// that copy's row, which stays, so every run comes to the same answer.
    pub made_original: BTreeSet<(usize, usize)>,
    /// The rewrites of linked commits that no branch holds any more.
    pub rewrites: Vec<Rewrite>,
    /// By session: the cuts of its accepted links to such commits.
    pub lost_cuts: Vec<Vec<Timestamp>>,
    /// By change: the accepted links of sessions whose transcripts are not at hand.
    pub absent: HashMap<usize, BTreeMap<&'a SessionKey, &'a Link>>,
}

impl<'a> RecordedLinks<'a> {
    pub fn new(comparison: &Comparison<'_>, known: &[&'a Link]) -> Self {
        let changes = comparison.changes;
        let sessions: HashMap<SessionKey, usize> = comparison
            .sessions
            .iter()
            .map(|session| SessionKey::of(session))
            .zip(0..)
            .collect();
        let mut copies = HashMap::new();
        for (index, change) in changes.iter().enumerate() {
            let ranked = change.copies.iter().enumerate();
            copies.extend(ranked.map(|(rank, copy)| (copy.keys.sha.as_str(), (index, rank))));
        }
        let mut absent: HashMap<usize, BTreeMap<_, _>> = HashMap::new();
        for &link in known {
            if link.p >= ACCEPTED_FROM && !sessions.contains_key(&link.session) {
                let by_id = copies.get(link.commit.sha.as_str());
                let change = by_id.map(|&(change, _)| change);
                let is_same = |&change: &usize| {
                    changes[change].newest().keys.author_key == link.commit.author_key
                };
                let change = change.or_else(|| rewrites::same_keys(changes, link).filter(is_same));
                if let Some(change) = change {
                    absent
                        .entry(change)
                        .or_default()
                        .insert(&link.session, link);
                }
            }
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

        let mut links = BTreeMap::new();
        let mut rewrites = Vec::new();
        let mut lost = Vec::new();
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
        let mut lost_cuts = vec![Vec::new(); sessions.len()];
        for (session, link) in known {
            let id = link.commit.sha.parse().ok();
            let is_there = id.is_some_and(|id| comparison.history.get(id).is_some());
            if !is_there && link.p >= ACCEPTED_FROM {
                lost_cuts[session].push(link.cut);
            }
            if let Some(&(change, _)) = copies.get(link.commit.sha.as_str()) {
                keep(session, change, link);
            } else if is_there {
                // The commit is still on a branch, but is not among the user's.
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
            lost_cuts,
            absent,
        }
    }
}
