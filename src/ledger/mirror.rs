//! A throwaway copy of a remote's ledger, for CI. It holds the tip's trees and fetches files as
//! they are read, so a job's cost does not grow with the ledger, and the checkout is left alone.

use std::time::Duration;

use git2::Oid;
use tempfile::TempDir;

use super::partition::{PULLS, ROOT};
use super::peer::Peer;
use super::{Ledger, tree};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::git::program::Remote;
use crate::process::TimeLimit;

/// A partial clone needs its remote to have a name.
const REMOTE: &str = "ledger";
/// Time for a push that beat ours to finish.
const SETTLE: Duration = Duration::from_millis(500);

pub struct Mirror {
    repo: Repo,
    remote: Remote,
    name: String,
    _folder: TempDir,
}

impl Mirror {
    /// `remote` is a URL or an absolute path, and `reference` comes from `ledger::ref_name`.
    /// A remote with no ledger yet gives an empty one.
    pub fn fetch(remote: Remote, reference: &str) -> Result<Self> {
        let folder =
            TempDir::new().map_err(|cause| Error::writing(&std::env::temp_dir(), cause))?;
        let mut options = git2::RepositoryInitOptions::new();
        options
            .bare(true)
            .external_template(false)
            .initial_head("unborn");
        let made = git2::Repository::init_opts(folder.path(), &options)?;
        (made.config()?).set_str(&format!("remote.{REMOTE}.url"), &remote.location)?;
        let mirror = Self {
            repo: Repo::open(folder.path())?,
            remote: Remote::new(REMOTE, remote.token),
            name: reference.to_owned(),
            _folder: folder,
        };
        mirror.move_onto(mirror.peer().fetch()?, |_| true)?;
        Ok(mirror)
    }

    /// Its commits stay here until they are pushed.
    pub fn ledger(&self) -> Ledger<'_> {
        Ledger::at(&self.repo, &self.name, Some(self.peer()))
    }

    /// Pushes what was committed, on top of whatever others have pushed meanwhile.
    /// A refusal, as of a read-only token, has the code `sync.refused`.
    pub fn push(&self) -> Result<()> {
        let peer = self.peer();
        peer.publish(peer.last_seen(), |theirs| self.move_onto(theirs, |_| true))
    }

    /// Pushes only if nobody else has since our fetch. If somebody has, it returns false, and the
    /// mirror holds their rows and none of our unpushed ones on pull requests' partitions: load a
    /// new state, number the questions again, and retry. Our other rows are kept.
    pub fn push_once(&self) -> Result<bool> {
        let peer = self.peer();
        let before = peer.last_seen();
        let Some(ours) = self.ledger().tip().filter(|ours| Some(*ours) != before) else {
            return Ok(true);
        };
        let Err(refusal) = peer.push(ours)? else {
            return Ok(true);
        };
        std::thread::sleep(SETTLE.mul_f64(0.5 + fastrand::f64()));
        let pulls = format!("{ROOT}/{PULLS}/");
        self.move_onto(peer.fetch_after(refusal, before)?, |path| {
            !path.starts_with(&pulls)
        })?;
        Ok(false)
    }

    /// Puts those of our unpushed files that pass `keep` on top of `theirs`, and returns the
    /// commit that holds them.
    fn move_onto(&self, theirs: Option<Oid>, keep: impl Fn(&str) -> bool) -> Result<Option<Oid>> {
        let repo = self.repo.raw();
        let peer = self.peer();
        let mut files = tree::only_in(repo, self.ledger().tip(), peer.last_seen().as_slice())?;
        files.retain(|path, _| keep(path));
        let ours = tree::commit(repo, theirs, &files, "Record rows from CI")?;
        peer.set_ref(&self.name, ours.or(theirs))?;
        peer.remember(theirs)?;
        Ok(ours)
    }

    fn peer(&self) -> Peer<'_> {
        Peer {
            repo: &self.repo,
            remote: &self.remote,
            name: &self.name,
            time_limit: TimeLimit::default(),
            shallow: true,
        }
    }
}
