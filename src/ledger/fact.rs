//! What a type must say about itself to be kept in the ledger.

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Partition;
use crate::analysis::SessionKey;

/// The payload of one kind of row. Its fields share an object with the row's own, so none may be
/// called `v`, `kind`, `key` or `rev`.
pub trait Fact: Serialize + DeserializeOwned + JsonSchema + PartialEq + Send {
    const KIND: &'static str;

    /// Whether a different fact of the same key and rank replaces this one. If not, it is dropped.
    const REVISABLE: bool;

    type Rank: Ord;

    fn key(&self) -> String;

    fn partition(&self) -> Partition;

    /// Of rows with one key the highest rank counts, then the highest revision, then the row hash.
    fn rank(&self) -> Self::Rank;

    /// Whether an honest writer could have come to these figures.
    fn is_plausible(&self) -> bool;

    /// Works out, once it has been read, whatever the row holds only in a compact form.
    fn unpack(&mut self) {}

    /// The session whose retraction hides this fact.
    fn session(&self) -> Option<&SessionKey> {
        None
    }

    /// If this row is a further part of another fact, the key of that fact.
    fn part_of(&self) -> Option<String> {
        None
    }

    /// Whether this row holds something that `winner`, which outranks it, lacks.
    fn adds_to(&self, _winner: &Self) -> bool {
        false
    }

    /// The whole fact, from this row, its parts, and the outranked rows that add to any of them.
    fn join(&self, _parts: &[&Self], _outranked: &[&Self]) -> Option<Self> {
        None
    }
}
