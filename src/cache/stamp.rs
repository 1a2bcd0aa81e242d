//! Tells from a file's metadata alone that it has not changed.

use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stamp {
    length: u64,
    modified: u128,
    inode: u64,
    /// Unlike `modified`, no program can set it back.
    changed: (i64, i64),
    /// A hash of the stamps of the other files that are read with it.
    companions: u64,
}

impl Stamp {
    pub fn of(path: &Path, companions: &[PathBuf]) -> io::Result<Self> {
        let mut stamp = Self::from(path.metadata()?);
        let present = companions.iter().filter_map(|path| path.metadata().ok());
        // Merely opening a database leaves an empty log beside it.
        for metadata in present.filter(|it| it.is_dir() || it.len() > 0) {
            let bytes = postcard::to_stdvec(&Self::from(metadata)).map_err(io::Error::other)?;
            stamp.companions = xxh3_64_with_seed(&bytes, stamp.companions);
        }
        Ok(stamp)
    }

    /// Whether this could be the file of `earlier` with more at its end.
    pub fn may_extend(&self, earlier: &Self) -> bool {
        self.length > earlier.length
            && self.inode == earlier.inode
            && self.companions == earlier.companions
    }
}

impl From<Metadata> for Stamp {
    fn from(metadata: Metadata) -> Self {
        #[cfg(unix)]
        let (inode, changed) = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ino(), (metadata.ctime(), metadata.ctime_nsec()))
        };
        #[cfg(not(unix))]
        let (inode, changed) = (0, (0, 0));
        let modified = metadata.modified().unwrap_or(UNIX_EPOCH);
        Self {
            length: metadata.len(),
            modified: modified
                .duration_since(UNIX_EPOCH)
                .unwrap_or_default()
                .as_nanos(),
            inode,
            changed,
            companions: 0,
        }
    }
}
