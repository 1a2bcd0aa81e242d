//! The facts of one kind: for each key, the one that counts.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use super::row::{self, Row};
use super::skipped::Flaw;
use super::{Fact, Partition};
use crate::analysis::SessionKey;

#[derive(Debug, Clone)]
pub struct Table<T> {
    slots: BTreeMap<String, Slot<T>>,
    /// The keys whose slots hold an added fact.
    added: BTreeSet<String>,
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
        }
    }
}

impl<T: Fact> Table<T> {
    pub fn get(&self, key: &str) -> Option<&T> {
        self.slots.get(key)?.current()
    }

    /// In order of key.
    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.slots.values().filter_map(Slot::current)
    }

    /// The facts whose keys start with `prefix`, in order of key.
    pub fn with_prefix<'a>(&'a self, prefix: &str) -> impl Iterator<Item = &'a T> + use<'a, T> {
        let from = (Bound::Included(prefix), Bound::Unbounded);
        let prefix = prefix.to_owned();
        (self.slots.range::<str, _>(from))
            .take_while(move |(key, _)| key.starts_with(&prefix))
            .filter_map(|(_, slot)| slot.current())
    }

    pub(super) fn store(&mut self, key: String, row: Row<T>) {
        let stored = &mut self.slots.entry(key).or_insert(Slot::EMPTY).stored;
        if stored.as_ref().is_none_or(|other| row.outranks(other)) {
            *stored = Some(row);
        }
    }

    pub(super) fn add(&mut self, fact: &T) -> Result<bool, Flaw> {
        let key = fact.key();
        let is_news = |fact: &T| self.get(&key).is_none_or(|old| replaces(fact, old));
        if !is_news(fact) {
            return Ok(false);
        }
        let fact = row::as_read_back(fact)?;
        if !is_news(&fact) {
            return Ok(false);
        }
        self.slots.entry(key.clone()).or_insert(Slot::EMPTY).added = Some(fact);
        self.added.insert(key);
        Ok(true)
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
        self.get(key).is_some()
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
            self.slots.remove(&key);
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
