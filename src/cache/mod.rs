//! Files that hold what a run worked out, so that the next need not.
//!
//! An entry is read only under the key that it was written with, and by the same build of the
//! program. One that is damaged or half written reads as absent, so there is no lock, any entry may
//! be deleted, and no failure here is an error.

pub mod packed;
mod stamp;

use std::hash::Hash;
use std::io::Write;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64_with_seed};

pub use self::stamp::Stamp;

/// Two builds of one version may work things out differently.
static BUILD: LazyLock<Option<(u64, SystemTime)>> = LazyLock::new(|| {
    let program = std::env::current_exe().ok()?.metadata().ok()?;
    Some((program.len(), program.modified().ok()?))
});

/// A hash that is the same in every run of one build.
pub fn key(value: impl Hash) -> u64 {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.digest()
}

pub struct Entry {
    path: PathBuf,
    key: u64,
}

impl Entry {
    /// `inputs` must cover all that the value depends on.
    pub fn new(path: PathBuf, inputs: impl Hash) -> Self {
        Self {
            path,
            key: key((env!("CARGO_PKG_VERSION"), *BUILD, inputs)),
        }
    }

    pub fn read<T: DeserializeOwned>(&self) -> Option<T> {
        let bytes = std::fs::read(&self.path).ok()?;
        let (value, checksum) = bytes.split_last_chunk()?;
        let is_sound = xxh3_64_with_seed(value, self.key) == u64::from_le_bytes(*checksum);
        is_sound.then(|| postcard::from_bytes(value).ok())?
    }

    /// It makes only the entry's own folder. So a dry run leaves no trace where nothing was ever
    /// recorded, and a background run never brings back a deleted repository.
    pub fn write(&self, value: &impl Serialize) {
        let write = || {
            let mut bytes = postcard::to_stdvec(value).map_err(std::io::Error::other)?;
            bytes.extend(xxh3_64_with_seed(&bytes, self.key).to_le_bytes());
            let folder = self.path.parent().unwrap_or(&self.path);
            let mut draft = tempfile::NamedTempFile::new_in(folder).or_else(|_| {
                std::fs::create_dir(folder)?;
                tempfile::NamedTempFile::new_in(folder)
            })?;
            draft.write_all(&bytes)?;
            // Some file systems wait for the disk when a file is renamed over another.
            let _ = std::fs::remove_file(&self.path);
            draft.persist(&self.path)?;
            std::io::Result::Ok(())
        };
        if let Err(cause) = write() {
            tracing::debug!("cannot write {}: {cause}", self.path.display());
        }
    }

    pub fn get_or<T: Serialize + DeserializeOwned, E>(
        &self,
        compute: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        (self.read()).map_or_else(|| compute().inspect(|value| self.write(value)), Ok)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_is_absent_under_another_key_or_when_damaged() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("cache/entry");
        let entry = Entry::new(path.clone(), "one");
        entry.write(&"value");
        assert_eq!(entry.read::<String>().as_deref(), Some("value"));
        assert_eq!(Entry::new(path.clone(), "other").read::<String>(), None);

        let whole = std::fs::read(&path).unwrap();
        for index in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[index] ^= 1;
            for damaged in [&flipped[..], &whole[..index]] {
                std::fs::write(&path, damaged).unwrap();
                assert_eq!(entry.read::<String>(), None);
            }
        }
    }
}
