//! What a set of rows amounts to. Their order, repetition and batching never change it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use xxhash_rust::xxh3::xxh3_128;

use super::row::{Envelope, Row, VERSION};
use super::rows::{Continued, Event, IssueDecision, Merged, Question, Retract, Ruling};
use super::skipped::Flaw;
use super::table::AnyTable;
use super::{Fact, Partition, Skipped, Table};
use crate::analysis::{SessionKey, Snapshot};
use crate::link::{Link, Rewrite};
use crate::points::Answer;
use crate::usage::Prices;

/// A fact that has a table in `State`.
pub trait Tabled: Fact {
    fn table(state: &mut State) -> &mut Table<Self>;
}

/// Declares each kind of row: its table in `State`, and how a line finds its way there.
macro_rules! tables {
    ($($table:ident: $fact:ident,)*) => {
        /// Retracted sessions and their links are in no table.
        #[derive(Debug, Clone, Default)]
        pub struct State {
            $(pub $table: Table<$fact>,)*
            pub skipped: Skipped,
            /// Hashes of the skipped rows, so that a repeated one counts once.
            skipped_rows: HashSet<u128>,
            skipped_keys: BTreeSet<String>,
            /// If it is set, it takes the place of the answers for which `only_repeats_link` holds.
            repeated_links: Option<HashSet<u128>>,
            pub(super) loaded: BTreeSet<Partition>,
        }

        pub(super) enum AnyRow {
            $($fact(Row<$fact>),)*
        }

        impl AnyRow {
            fn decode(envelope: &Envelope<'_>, line: &str) -> Result<Self, Flaw> {
                match (envelope.v, &*envelope.kind) {
                    $((VERSION, $fact::KIND) => Row::decode(envelope, line).map(Self::$fact),)*
                    (0, _) => Err(Flaw::Malformed),
                    _ => Err(Flaw::Newer),
                }
            }

            /// The session whose retraction hides this row.
            pub(super) fn session(&self) -> Option<&SessionKey> {
                match self {
                    $(Self::$fact(row) => row.fact.session(),)*
                }
            }
        }

        impl State {
            /// Each kind of row, and its schema.
            #[cfg(test)]
            pub fn schemas() -> Vec<(&'static str, schemars::Schema)> {
                vec![$(($fact::KIND, schemars::schema_for!(super::row::Line<'static, $fact>)),)*]
            }

            fn tables(&self) -> Vec<&dyn AnyTable> {
                vec![$(&self.$table,)*]
            }

            fn tables_mut(&mut self) -> Vec<&mut dyn AnyTable> {
                vec![$(&mut self.$table,)*]
            }

            fn store(&mut self, key: String, row: AnyRow) {
                match row {
                    $(AnyRow::$fact(row) => self.$table.store(key, row),)*
                }
            }
        }

        $(impl Tabled for $fact {
            fn table(state: &mut State) -> &mut Table<Self> {
                &mut state.$table
            }
        })*
    };
}

tables! {
    sessions: Snapshot,
    continued: Continued,
    links: Link,
    rewrites: Rewrite,
    answers: Answer,
    merged: Merged,
    questions: Question,
    events: Event,
    rulings: Ruling,
    issues: IssueDecision,
    retractions: Retract,
}

/// A line, read but not yet laid into a state. Reading is the slow part, and needs no state.
pub(super) enum Reading {
    Row(String, AnyRow),
    Skipped {
        flaw: Flaw,
        hash: u128,
        key: Option<String>,
    },
}

impl Reading {
    pub fn of(line: &[u8]) -> Self {
        let Ok(text) = std::str::from_utf8(line) else {
            return Self::skipped(Flaw::Malformed, line, None);
        };
        let envelope = match Envelope::of(text) {
            Ok(envelope) => envelope,
            Err(flaw) => return Self::skipped(flaw, line, None),
        };
        let row = AnyRow::decode(&envelope, text);
        let key = envelope.key.into_owned();
        match row {
            Ok(row) => Self::Row(key, row),
            Err(flaw) => Self::skipped(flaw, line, Some(key)),
        }
    }

    /// With a price for what had none when it was recorded. The stored row stays as it is.
    pub fn priced(mut self, prices: &Prices) -> Self {
        if let Self::Row(_, AnyRow::Snapshot(row)) = &mut self {
            row.fact.price_unpriced(prices);
        }
        self
    }

    pub fn oversized_file(id: git2::Oid) -> Self {
        Self::skipped(Flaw::Oversized, id.as_bytes(), None)
    }

    /// `identity` tells this from any other thing that is skipped.
    pub fn skipped(flaw: Flaw, identity: &[u8], key: Option<String>) -> Self {
        let hash = xxh3_128(identity);
        Self::Skipped { flaw, hash, key }
    }
}

impl State {
    /// A state that keeps only a note of each link that vendor `local` has settled. Those are most
    /// of a ledger's answers, and a job needs to know only that there is nothing to ask.
    pub fn for_job() -> Self {
        Self {
            repeated_links: Some(HashSet::new()),
            ..Self::default()
        }
    }

    /// Whether `for_job` has left out the answer to a question about a link.
    pub fn has_left_out(&self, state_sha: &str) -> bool {
        let notes = self.repeated_links.as_ref();
        notes.is_some_and(|it| it.contains(&xxh3_128(state_sha.as_bytes())))
    }

    /// Lays a new fact into the state and queues it for `Ledger::commit`, if it changes anything:
    /// an identical, outranked or retracted one is dropped. One that no reader would accept is
    /// counted in `skipped`.
    pub fn add<T: Tabled>(&mut self, fact: T) -> bool {
        if self.is_retracted(fact.session()) {
            return false;
        }
        match T::table(self).add(&fact) {
            Ok(changed) => {
                if T::KIND == Retract::KIND {
                    self.hide_retracted();
                }
                if changed && T::KIND == Snapshot::KIND {
                    self.count_estimated();
                }
                changed
            }
            Err(flaw) => {
                let key = fact.key();
                tracing::debug!(kind = T::KIND, ?key, ?flaw, "cannot record a row");
                self.absorb([Reading::skipped(flaw, key.as_bytes(), Some(key.clone()))]);
                false
            }
        }
    }

    /// The number of rows that wait for `Ledger::commit`.
    pub fn pending(&self) -> usize {
        self.pending_partitions().len()
    }

    /// The number of retracted sessions on the loaded partitions.
    pub fn retracted(&self) -> usize {
        self.retractions.values().count()
    }

    /// Such an answer stays in its table, since it names no agent that could hide it.
    pub fn is_about_retracted(&self, answer: &Answer) -> bool {
        let mut retractions = self.retractions.values();
        retractions.any(|retraction| answer.is_about(&retraction.session.id))
    }

    pub(super) fn is_retracted(&self, session: Option<&SessionKey>) -> bool {
        self.retractions.values().next().is_some()
            && session.is_some_and(|session| self.retractions.has(&session.to_string()))
    }

    pub(super) fn absorb(&mut self, readings: impl IntoIterator<Item = Reading>) {
        for reading in readings {
            match reading {
                Reading::Row(key, row) => {
                    if let AnyRow::Retract(retraction) = &row {
                        self.hide(&retraction.fact.session);
                    }
                    if let (AnyRow::Answer(answer), Some(notes)) = (&row, &mut self.repeated_links)
                        && answer.fact.only_repeats_link()
                    {
                        notes.insert(xxh3_128(answer.fact.state_sha.as_bytes()));
                    } else if !self.is_retracted(row.session()) {
                        self.store(key, row);
                    }
                }
                Reading::Skipped { flaw, hash, key } => {
                    if self.skipped_rows.insert(hash) {
                        self.skipped.count(flaw);
                        self.skipped_keys.extend(key);
                    }
                }
            }
        }
        let tables = self.tables();
        let is_known = |key: &&String| tables.iter().any(|table| table.has(key));
        self.skipped.stale = self.skipped_keys.iter().filter(is_known).cloned().collect();
        self.count_estimated();
    }

    fn count_estimated(&mut self) {
        let diverged = self.sessions.diverged();
        self.skipped.diverged = diverged.filter(|it| it.coverage.is_estimated).count() as u64;
    }

    pub(super) fn pending_partitions(&self) -> Vec<Partition> {
        self.tables()
            .into_iter()
            .flat_map(AnyTable::pending)
            .collect()
    }

    /// The queued rows of each partition, sorted.
    pub(super) fn pending_lines(&self) -> BTreeMap<Partition, BTreeSet<String>> {
        let mut partitions = BTreeMap::<_, BTreeSet<_>>::new();
        for (partition, line) in self.tables().into_iter().flat_map(AnyTable::pending_lines) {
            partitions.entry(partition).or_default().insert(line);
        }
        partitions
    }

    /// Empties the queue, whose `lines` are now in the ledger.
    pub(super) fn settle<'a>(&mut self, lines: impl Iterator<Item = &'a String>) {
        self.tables_mut()
            .into_iter()
            .for_each(AnyTable::forget_added);
        self.absorb(lines.map(|line| Reading::of(line.as_bytes())));
    }

    fn hide_retracted(&mut self) {
        for retraction in self.retractions.values().cloned().collect::<Vec<_>>() {
            self.hide(&retraction.session);
        }
    }

    fn hide(&mut self, session: &SessionKey) {
        for table in self.tables_mut() {
            table.hide(session);
        }
    }
}
