//! Counts the lines that hold each identifier, and keeps the few that are cited.

use std::collections::BTreeMap;

use aho_corasick::AhoCorasick;

use super::names::Name;
use super::{Existing, Place, Sightings};

const PLACES_SHOWN: usize = 3;
const DEFINING_WORDS: &str = "class const def define enum fn fun func function interface mod \
                              module static struct trait type";

/// By the position of the name.
pub type Tallies = BTreeMap<usize, Tally>;
/// The position of a file, and a line in it.
type Spot = (usize, usize);

#[derive(Default)]
pub struct Tally {
    definition: Option<Spot>,
    uses: Spots,
    tests: Spots,
    /// A line counts once, however often it holds the name.
    last: Option<Spot>,
}

#[derive(Default)]
struct Spots {
    count: usize,
    first: Vec<Spot>,
}

pub fn tally(
    tallies: &mut Tallies,
    matcher: &AhoCorasick,
    bytes: &[u8],
    file: usize,
    is_test: bool,
) {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let mut line = 1;
    let mut counted_to = 0;
    for found in matcher.find_iter(bytes) {
        let before = &bytes[..found.start()];
        let after = &bytes[found.end()..];
        if before.last().is_some_and(is_word) || after.first().is_some_and(is_word) {
            continue;
        }
        line += memchr::memchr_iter(b'\n', &before[counted_to..]).count();
        counted_to = before.len();
        let tally = tallies.entry(found.pattern().as_usize()).or_default();
        let spot = (file, line);
        if tally.last.replace(spot) == Some(spot) {
            continue;
        }
        if is_test {
            tally.tests.add(1, [spot]);
        } else {
            tally.uses.add(1, [spot]);
            if tally.definition.is_none() && ends_with_defining_word(before) {
                tally.definition = Some(spot);
            }
        }
    }
}

impl Spots {
    fn add(&mut self, count: usize, later: impl IntoIterator<Item = Spot>) {
        self.count += count;
        // One more than is shown, since one of them may turn out to be the definition.
        let room = PLACES_SHOWN + 1 - self.first.len();
        self.first.extend(later.into_iter().take(room));
    }
}

impl Tally {
    pub fn absorb(&mut self, later: Self) {
        self.definition = self.definition.or(later.definition);
        self.uses.add(later.uses.count, later.uses.first);
        self.tests.add(later.tests.count, later.tests.first);
    }

    pub fn finish(mut self, name: Name, sources: &[&str]) -> Option<Existing> {
        let home = self.definition.or(self.uses.first.first().copied());
        self.uses.first.retain(|spot| Some(*spot) != home);
        self.uses.count -= usize::from(home.is_some());
        let place = |(file, line): Spot| Place {
            file: sources[file].to_owned(),
            line: Some(line),
        };
        let sightings = |spots: &Spots| Sightings {
            count: spots.count,
            first: spots
                .first
                .iter()
                .copied()
                .take(PLACES_SHOWN)
                .map(place)
                .collect(),
        };
        Some(Existing {
            name: name.text().to_owned(),
            at: place(home.or(self.tests.first.first().copied())?),
            uses: sightings(&self.uses),
            tests: sightings(&self.tests),
        })
    }
}

fn ends_with_defining_word(before: &[u8]) -> bool {
    let Some(before) = before.strip_suffix(b" ") else {
        return false;
    };
    let word = before
        .rsplit(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_')
        .next();
    DEFINING_WORDS
        .split(' ')
        .any(|defining| Some(defining.as_bytes()) == word)
}
