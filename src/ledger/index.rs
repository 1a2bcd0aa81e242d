//! Says which days bear on which, so that a long ledger can be read a few days at a time.
//!
//! A session is filed under its first day, and its links under their commits' days. What each day
//! holds is kept in local state under the id of its tree, so only new days are read to find out.

use std::collections::BTreeSet;
use std::hash::Hash;

use foldhash::HashMap;
use git2::Oid;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::store::newer_formats;
use super::{Ledger, Partition, Skipped, State, tree};
use crate::analysis::{SessionKey, Snapshot};
use crate::cache;
use crate::error::Result;
use crate::link::Rewrite;

/// A batch ends once it has this many sessions.
const BATCH_SESSIONS: usize = 5000;

/// The first eight bytes of the SHA-256 of a session's key.
pub fn session_hash(session: &SessionKey) -> u64 {
    let digest = Sha256::digest(session.to_string());
    u64::from_be_bytes(*digest.first_chunk().expect("it has 32 bytes"))
}

#[derive(Default)]
pub struct Index {
    /// Oldest first.
    pub days: Vec<IndexedDay>,
    pub skipped: Skipped,
    pub retracted: usize,
    pub rewrites: Vec<Rewrite>,
    /// Each merged pull request, with its commits and what they became.
    pub merged: Vec<(u64, Vec<String>)>,
    prices: u64,
}

pub struct IndexedDay {
    pub day: Date,
    tree: Oid,
    /// Sorted. A session that has rows on several days belongs to the first.
    pub sessions: Vec<u64>,
    /// The days that have a row about one of them, by their place in the index.
    needs: BTreeSet<usize>,
}

/// What one day's rows say.
#[derive(Serialize, Deserialize)]
struct Contents {
    #[serde(with = "cache::packed")]
    sessions: Vec<u64>,
    /// The sessions that its links and retractions name.
    #[serde(with = "cache::packed")]
    mentions: Vec<u64>,
    /// As JSON, since it has a field that comes and goes.
    skipped: String,
    retracted: usize,
    rewrites: Vec<Rewrite>,
    merged: Vec<(u64, Vec<String>)>,
}

impl Contents {
    fn of(state: &State) -> Self {
        let hashes = |keys: BTreeSet<&SessionKey>| {
            Vec::from_iter(BTreeSet::from_iter(keys.into_iter().map(session_hash)))
        };
        let linked = state.links.values().map(|link| &link.session);
        let retracted = state.retractions.values().map(|it| &it.session);
        let merged = state.merged.values();
        Self {
            sessions: hashes(state.sessions.values().map(|it| &it.session).collect()),
            mentions: hashes(linked.chain(retracted).collect()),
            skipped: serde_json::to_string(&state.skipped).unwrap_or_default(),
            retracted: state.retracted(),
            rewrites: state.rewrites.values().cloned().collect(),
            merged: Vec::from_iter(merged.map(|it| (it.pull, it.shas().cloned().collect()))),
        }
    }
}

impl Ledger<'_> {
    pub fn index(&self) -> Result<Index> {
        let root = self.root()?;
        let mut newer = State::default();
        newer.absorb(root.iter().flat_map(newer_formats));
        let mut index = Index {
            skipped: newer.skipped,
            prices: cache::key(format!("{:?}", self.prices)),
            ..Index::default()
        };
        let mut homes = HashMap::default();
        let mut mentions = Vec::new();
        for day in self.days()? {
            let partition = Partition::Day(day);
            let folder = tree::subtree(self.repo.raw(), root.as_ref(), &partition.folder())?;
            let Some(tree) = folder.map(|it| it.id()) else {
                continue;
            };
            let entry = self.repo.cached(&format!("{day}.index"), tree);
            let mut contents = entry.get_or(|| -> Result<_> {
                let mut state = State::default();
                self.read(&mut state, &self.files_on(root.as_ref(), partition)?)?;
                Ok(Contents::of(&state))
            })?;
            let place = index.days.len();
            contents.mentions.extend(&contents.sessions);
            (contents.sessions).retain(|&it| *homes.entry(it).or_insert(place) == place);
            mentions.push(contents.mentions);
            index.skipped += serde_json::from_str(&contents.skipped).unwrap_or_default();
            index.retracted += contents.retracted;
            index.rewrites.extend(contents.rewrites);
            index.merged.extend(contents.merged);
            index.days.push(IndexedDay {
                day,
                tree,
                sessions: contents.sessions,
                needs: BTreeSet::from([place]),
            });
        }
        for (place, sessions) in mentions.iter().enumerate() {
            for &home in sessions.iter().filter_map(|it| homes.get(it)) {
                index.days[home].needs.insert(place);
            }
        }
        Ok(index)
    }
}

impl Index {
    /// All that the figures of a day's sessions depend on.
    pub fn inputs(&self, day: &IndexedDay) -> impl Hash + use<> {
        let trees = day.needs.iter().map(|&place| self.days[place].tree);
        (Vec::from_iter(trees), day.sessions.len(), self.prices)
    }

    /// Reads every row about the sessions of these days.
    pub fn load(&self, ledger: &Ledger, days: &[&IndexedDay]) -> Result<State> {
        let places = days.iter().flat_map(|day| &day.needs);
        let mut state = State::default();
        ledger.load(
            &mut state,
            places.map(|&it| Partition::Day(self.days[it].day)),
        )?;
        Ok(state)
    }
}

impl IndexedDay {
    /// Divides days into runs that are small enough to be loaded together.
    pub fn batches<'a>(days: impl IntoIterator<Item = &'a Self>) -> Vec<Vec<&'a Self>> {
        let mut batches: Vec<Vec<&Self>> = Vec::new();
        for day in days {
            let size = |batch: &[&Self]| batch.iter().map(|it| it.sessions.len()).sum::<usize>();
            match batches.last_mut() {
                Some(batch) if size(batch) < BATCH_SESSIONS => batch.push(day),
                _ => batches.push(vec![day]),
            }
        }
        batches
    }

    /// For each of `days`, its sessions among those of `state`, in order of key.
    pub fn sessions_in<'s>(days: &[&Self], state: &'s State) -> Vec<Vec<&'s Snapshot>> {
        let homes = days.iter().enumerate();
        let homes = homes.flat_map(|(place, day)| day.sessions.iter().map(move |&it| (it, place)));
        let homes: HashMap<u64, usize> = homes.collect();
        let mut sessions = vec![Vec::new(); days.len()];
        for session in state.sessions.values() {
            if let Some(&place) = homes.get(&session_hash(&session.session)) {
                sessions[place].push(session);
            }
        }
        sessions
    }
}
