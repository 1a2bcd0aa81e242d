//! One line of the ledger: `{"v":1,"kind":…,"key":…}` and the fields of its fact.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::Fact;
use super::skipped::Flaw;

pub(super) const VERSION: u64 = 1;
/// The most that we write to one file, and so the longest row.
pub(super) const MAX_BYTES: usize = 1_000_000;
const MAX_KEY_BYTES: usize = 1024;

/// The fields that every row has, in every version.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(super) struct Envelope<'a> {
    /// The version of the row's format.
    pub v: u64,
    #[serde(borrow)]
    pub kind: Cow<'a, str>,
    /// Rows of one kind and key are sightings of one thing, and only one of them counts.
    #[serde(borrow)]
    pub key: Cow<'a, str>,
    /// Raised when a row replaces another of the same rank.
    #[serde(default, skip_serializing_if = "is_first")]
    pub rev: u32,
}

fn is_first(revision: &u32) -> bool {
    *revision == 0
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Line<'a, T> {
    #[serde(flatten)]
    envelope: Envelope<'a>,
    #[serde(flatten)]
    fact: &'a T,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Row<T> {
    pub fact: Box<T>,
    pub revision: u32,
    pub hash: u128,
}

impl<T: Fact> Row<T> {
    pub fn decode(envelope: &Envelope<'_>, line: &str) -> Result<Self, Flaw> {
        let mut fact: Box<T> = serde_json::from_str(line).map_err(|_| Flaw::Malformed)?;
        if fact.key() != envelope.key {
            return Err(Flaw::Malformed);
        }
        if !(fact.partition().is_plausible() && fact.is_plausible()) {
            return Err(Flaw::Absurd);
        }
        fact.unpack();
        Ok(Self {
            fact,
            revision: envelope.rev,
            hash: xxh3_128(line.as_bytes()),
        })
    }

    pub fn outranks(&self, other: &Self) -> bool {
        let ours = (self.fact.rank(), self.revision, other.hash);
        ours > (other.fact.rank(), other.revision, self.hash)
    }
}

impl<'a> Envelope<'a> {
    pub fn of(line: &'a str) -> Result<Self, Flaw> {
        #[derive(Deserialize)]
        struct Version {
            v: u64,
        }

        if line.len() >= MAX_BYTES {
            return Err(Flaw::Oversized);
        }
        // Serde would also take an array for a struct.
        if !line.starts_with('{') {
            return Err(Flaw::Malformed);
        }
        match serde_json::from_str::<Self>(line) {
            Ok(envelope) if envelope.key.len() > MAX_KEY_BYTES => Err(Flaw::Oversized),
            Ok(envelope) => Ok(envelope),
            Err(_) => match serde_json::from_str(line) {
                Ok(Version { v }) if v > VERSION => Err(Flaw::Newer),
                _ => Err(Flaw::Malformed),
            },
        }
    }
}

pub(super) fn encode<T: Fact>(fact: &T, revision: u32) -> Result<String, Flaw> {
    let envelope = Envelope {
        v: VERSION,
        kind: T::KIND.into(),
        key: fact.key().into(),
        rev: revision,
    };
    serde_json::to_string(&Line { envelope, fact }).map_err(|_| Flaw::Malformed)
}

/// A fact as a later run will read it back, so that the two compare as equal.
pub(super) fn as_read_back<T: Fact>(fact: &T) -> Result<Box<T>, Flaw> {
    let longest = encode(fact, u32::MAX)?;
    Ok(Row::decode(&Envelope::of(&longest)?, &longest)?.fact)
}

/// The rows of a file, whatever an editor did to its line ends.
pub(super) fn lines(file: &[u8]) -> impl Iterator<Item = &[u8]> {
    let file = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file);
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', file).chain([file.len()]);
    ends.map(move |end| file[std::mem::replace(&mut start, end + 1)..end].trim_ascii())
        .filter(|line| !line.is_empty())
}
