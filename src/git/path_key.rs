//! A path as a hash.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// Stands for a path. Two paths may have the same key, so it only rules things out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PathKey(#[serde(with = "postcard::fixint::le")] u64);

impl PathKey {
    /// Sorted.
    pub(super) fn all<'a>(paths: impl Iterator<Item = &'a String>) -> Vec<Self> {
        let mut keys = Vec::from_iter(paths.map(|path| Self(xxh3_64(path.as_bytes()))));
        keys.sort_unstable();
        keys
    }
}
