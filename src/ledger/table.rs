//! The facts of one kind: for each key, the one that counts.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::sync::OnceLock;

use super::row::{self, Row};
use super::skipped::Flaw;
use super::{Fact, Partition};
use crate::analysis::SessionKey;

#[derive(Debug, Clone)]
pub struct Table<T> {
    slots: BTreeMap<String, Slot<T>>,
    /// The keys whose slots hold an added fact.
    added: BTreeSet<String>,
    /// The facts that are spread over several rows, by the key of their first.
    spread: BTreeMap<String, Spread<T>>,
}

#[derive(Debug, Clone)]
struct Spread<T> {
    /// The keys of the further parts.
    parts: BTreeSet<String>,
    outranked: Vec<Row<T>>,
    /// It is joined when it is first read, and forgotten when one of its rows changes.
    whole: OnceLock<Option<T>>,
}

/// An added fact is kept apart from the stored one until it is committed, so that it comes to the
/// same whether its partition is loaded before or after.
#[derive(Debug, Clone)]
struct Slot<T> {
    stored: Option<Row<T>>,
    added: Option<Box<T>>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self {
            slots: BTreeMap::new(),
            added: BTreeSet::new(),
            spread: BTreeMap::new(),
        }
    }
}

impl<T: Fact> Table<T> {
    pub fn get(&self, key: &str) -> Option<&T> {
        self.whole(key, self.slots.get(key)?)
    }

    /// The rows that count for a fact: the first, and then its further parts in order of key.
    pub fn rows_of(&self, key: &str) -> Vec<&T> {
        let parts = self.spread.get(key).into_iter().flat_map(|it| &it.parts);
        let keys = [key].into_iter().chain(parts.map(String::as_str));
        keys.filter_map(|key| self.row(key)).collect()
    }

    /// The facts that rest on an outranked row as well.
    pub(super) fn diverged(&self) -> impl Iterator<Item = &T> {
        let spread = self.spread.iter();
        let diverged = spread.filter(|(_, spread)| !spread.outranked.is_empty());
        diverged.filter_map(|(key, _)| self.get(key))
    }

    /// In order of key.
    pub fn values(&self) -> impl Iterator<Item = &T> {
        (self.slots.iter()).filter_map(|(key, slot)| self.whole(key, slot))
    }

    /// The facts whose keys start with `prefix`, in order of key.
    pub fn with_prefix<'a>(&'a self, prefix: &str) -> impl Iterator<Item = &'a T> + use<'a, T> {
        let from = (Bound::Included(prefix), Bound::Unbounded);
        let prefix = prefix.to_owned();
        (self.slots.range::<str, _>(from))
            .take_while(move |(key, _)| key.starts_with(&prefix))
            .filter_map(|(key, slot)| self.whole(key, slot))
    }

    /// A hash of the stored row that counts for a key.
    pub fn hash_of(&self, key: &str) -> Option<u128> {
        Some(self.slots.get(key)?.stored.as_ref()?.hash)
    }

    /// The same for the chosen rows whose keys start with `prefix`.
    pub fn hash_with_prefix(&self, prefix: &str, is_chosen: impl Fn(&T) -> bool) -> u128 {
        let from = (Bound::Included(prefix), Bound::Unbounded);
        (self.slots.range::<str, _>(from))
            .take_while(|(key, _)| key.starts_with(prefix))
            .filter_map(|(_, slot)| slot.stored.as_ref())
            .filter(|row| is_chosen(&row.fact))
            .fold(0, |hash, row| hash ^ row.hash)
    }

    pub(super) fn store(&mut self, key: String, row: Row<T>) {
        let part_of = row.fact.part_of();
        let slot = self.slots.entry(key.clone()).or_insert(Slot::EMPTY);
        let outranked = match slot.stored.as_ref().is_none_or(|other| row.outranks(other)) {
            true => slot.stored.replace(row),
            false => Some(row),
        };
        let winner = slot.stored();
        let outranked = outranked.filter(|row| winner.is_some_and(|it| row.fact.adds_to(it)));
        self.note_change(&key, part_of, outranked);
    }

    pub(super) fn add(&mut self, fact: &T) -> Result<bool, Flaw> {
        let key = fact.key();
        let is_news = |fact: &T| self.row(&key).is_none_or(|old| replaces(fact, old));
        if !is_news(fact) {
            return Ok(false);
        }
        let fact = row::as_read_back(fact)?;
        if !is_news(&fact) {
            return Ok(false);
        }
        self.note_change(&key, fact.part_of(), None);
        self.slots.entry(key.clone()).or_insert(Slot::EMPTY).added = Some(fact);
        self.added.insert(key);
        Ok(true)
    }

    fn row(&self, key: &str) -> Option<&T> {
        self.slots.get(key)?.current()
    }

    /// Returns `None` for a further part, which counts under its first row's key.
    fn whole<'a>(&'a self, key: &str, slot: &'a Slot<T>) -> Option<&'a T> {
        let first = slot.current().filter(|row| row.part_of().is_none())?;
        let Some(spread) = self.spread.get(key) else {
            return Some(first);
        };
        let join = || {
            let outranked: Vec<&T> = spread.outranked.iter().map(|row| &*row.fact).collect();
            first.join(&self.rows_of(key)[1..], &outranked)
        };
        spread.whole.get_or_init(join).as_ref().or(Some(first))
    }

    fn note_change(&mut self, key: &str, part_of: Option<String>, outranked: Option<Row<T>>) {
        if part_of.is_none() && outranked.is_none() && !self.spread.contains_key(key) {
            return;
        }
        let part = part_of.as_ref().map(|_| key.to_owned());
        let spread = self.spread.entry(part_of.unwrap_or_else(|| key.to_owned()));
        let spread = spread.or_insert_with(|| Spread {
            parts: BTreeSet::new(),
            outranked: Vec::new(),
            whole: OnceLock::new(),
        });
        spread.parts.extend(part);
        if let Some(row) = outranked {
            let place = spread
                .outranked
                .partition_point(|other| other.outranks(&row));
            spread.outranked.insert(place, row);
        }
        spread.whole.take();
    }
}

/// What `State` does to every table, whatever its kind.
pub(super) trait AnyTable {
    fn has(&self, key: &str) -> bool;

    /// The partition of each fact that is waiting to be written.
    fn pending(&self) -> Vec<Partition>;

    fn pending_lines(&self) -> Vec<(Partition, String)>;

    fn forget_added(&mut self);

    fn hide(&mut self, session: &SessionKey);
}

impl<T: Fact> AnyTable for Table<T> {
    fn has(&self, key: &str) -> bool {
        self.row(key).is_some()
    }

    fn pending(&self) -> Vec<Partition> {
        let facts = (self.added.iter()).filter_map(|key| self.slots.get(key)?.pending());
        facts.map(Fact::partition).collect()
    }

    fn pending_lines(&self) -> Vec<(Partition, String)> {
        let line = |key| {
            let slot: &Slot<T> = self.slots.get(key)?;
            let fact = slot.pending()?;
            let tied = (slot.stored.as_ref()).filter(|row| row.fact.rank() == fact.rank());
            let revision = tied.map_or(0, |row| row.revision.saturating_add(1));
            // `add` has encoded it once already.
            Some((fact.partition(), row::encode(fact, revision).ok()?))
        };
        self.added.iter().filter_map(line).collect()
    }

    fn forget_added(&mut self) {
        for key in std::mem::take(&mut self.added) {
            if let Some(slot) = self.slots.get_mut(&key) {
                slot.added = None;
            }
        }
    }

    fn hide(&mut self, session: &SessionKey) {
        let about_it = self.with_prefix(&session.to_string());
        let keys: Vec<String> = about_it
            .filter(|fact| fact.session() == Some(session))
            .map(Fact::key)
            .collect();
        for key in keys {
            let parts = self.spread.remove(&key).map(|spread| spread.parts);
            for key in parts.into_iter().flatten().chain([key]) {
                self.slots.remove(&key);
            }
        }
    }
}

impl<T: Fact> Slot<T> {
    const EMPTY: Self = Self {
        stored: None,
        added: None,
    };

    fn stored(&self) -> Option<&T> {
        self.stored.as_ref().map(|row| &*row.fact)
    }

    fn pending(&self) -> Option<&T> {
        let added = self.added.as_deref()?;
        (self.stored().is_none_or(|old| replaces(added, old))).then_some(added)
    }

    fn current(&self) -> Option<&T> {
        self.pending().or_else(|| self.stored())
    }
}

fn replaces<T: Fact>(new: &T, old: &T) -> bool {
    let ours = new.rank();
    let theirs = old.rank();
    ours > theirs || (T::REVISABLE && ours == theirs && new != old)
}
