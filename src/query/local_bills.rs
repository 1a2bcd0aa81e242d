//! Keeps each session's full bill, paths included, in the clone's local state.
//!
//! It outlives the transcript. One that is lost or damaged costs only names: the figures are in
//! the ledger, and the next run writes it again while the transcript lasts.

use std::borrow::Cow;
use std::fs;
use std::path::PathBuf;

use crate::analysis::{Itemised, SessionKey, Snapshot};
use crate::digest;
use crate::error::{Error, Result};
use crate::git::Repo;

/// Give it another number when `Itemised` changes shape.
const FOLDER: &str = "sources-1";

pub struct LocalBills(PathBuf);

impl LocalBills {
    pub fn of(repo: &Repo) -> Self {
        Self(repo.state_folder().join(FOLDER))
    }

    pub fn read(&self, session: &SessionKey) -> Option<Itemised> {
        postcard::from_bytes(&fs::read(self.path(session)).ok()?).ok()
    }

    /// The session with the names of its bill, if it has one here.
    pub fn apply<'s>(&self, mut session: Cow<'s, Snapshot>) -> Cow<'s, Snapshot> {
        if let Some(bill) = self.read(&session.session) {
            session.to_mut().take_sources(&bill);
        }
        session
    }

    /// The `session_hash` of each session that has a bill, and its file.
    pub fn list(&self) -> impl Iterator<Item = (u64, PathBuf)> + use<> {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        entries.filter_map(|entry| {
            let hash = u64::from_str_radix(entry.file_name().to_str()?.get(..16)?, 16);
            Some((hash.ok()?, entry.path()))
        })
    }

    /// It does not wait for the disk, since a first run writes hundreds.
    pub fn write(&self, session: &SessionKey, bill: &Itemised) -> Result<()> {
        let path = self.path(session);
        let bytes = postcard::to_stdvec(bill).expect("every list has a known length");
        if fs::read(&path).is_ok_and(|known| known == bytes) {
            return Ok(());
        }
        let written = fs::create_dir_all(&self.0).and_then(|()| fs::write(&path, bytes));
        written.map_err(|cause| Error::writing(&path, cause))
    }

    fn path(&self, session: &SessionKey) -> PathBuf {
        self.0.join(digest::sha256_hex(session.to_string(), 24))
    }
}
