//! Brings a clone's ledger and the team's to the same set of rows.
//!
//! The files that the remote lacks are committed on top of its tip, so history stays linear and
//! nothing is ever merged. Runs go on recording meanwhile: only other syncs wait.

use std::time::Duration;

use git2::Oid;

use super::outgoing::Outgoing;
use super::peer::Peer;
use super::{Ledger, Lock, Team, reference, tree};
use crate::error::{Error, Result};
use crate::git::program::Remote;
use crate::process::TimeLimit;
use crate::text;

/// What to do if the remote has lost rows since the last sync.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum OnLoss {
    /// It may have been a purge, so nothing comes back unless a person says so.
    #[default]
    Stop,
    Repair,
    Accept,
}

#[derive(Debug, Clone, Default)]
pub struct SyncOptions {
    pub on_loss: OnLoss,
    /// Fetch, but change neither ledger.
    pub dry_run: bool,
    /// Another ledger, such as a contributor's fork, whose rows are taken in first.
    pub take_from: Option<Remote>,
    pub time_limit: TimeLimit,
}

#[derive(Debug, Default)]
pub struct Synced {
    /// The number of rows that were new to this clone.
    pub received: usize,
    /// The rows that the remote lacked. They have been sent, if sharing is on and this was no
    /// dry run.
    pub outgoing: Outgoing,
}

impl Ledger<'_> {
    pub fn sync(&self, team: &Team, options: &SyncOptions) -> Result<Synced> {
        let _one_at_a_time = self.wait_for_other_syncs(options.time_limit)?;
        let peer = |remote| self.peer(remote, options.time_limit);
        let taken = options.take_from.as_ref().map(|other| peer(other).fetch());
        let taken = taken.transpose()?.flatten();
        let home = peer(&team.remote);
        let fork = team.fork.as_ref().map(peer);
        let sends = team.shares && !options.dry_run;

        let mut synced = Synced::default();
        home.publish(home.fetch()?, |theirs| {
            let ours = self.move_onto(&home, theirs, taken, options, &mut synced)?;
            Ok(ours.filter(|_| sends && fork.is_none()))
        })?;
        if let Some(fork) = fork {
            // Only our own rows go there: the team's ledger may be more private than a fork.
            let own = std::mem::take(&mut synced.outgoing);
            fork.publish(fork.fetch()?, |theirs| {
                let excluded = self.excluded(&fork, theirs, options.on_loss)?;
                synced.outgoing = self.lacking(&own, &excluded)?;
                if !sends {
                    return Ok(None);
                }
                fork.remember(theirs)?;
                self.commit_outgoing(theirs, &synced.outgoing)
            })?;
        }
        if !options.dry_run {
            super::last_sync::note(self.repo);
        }
        Ok(synced)
    }

    /// The rows that the remote lacked at the last sync, or that were recorded since. No network.
    pub fn unsynced(&self, team: &Team) -> Result<Outgoing> {
        let remotes = [&team.remote].into_iter().chain(&team.fork);
        let seen = remotes.filter_map(|remote| self.peer(remote, TimeLimit::default()).last_seen());
        let seen: Vec<Oid> = seen.collect();
        self.outgoing(tree::only_in(self.repo.raw(), self.tip(), &seen)?)
    }

    /// Makes the local ledger `theirs` plus one commit of what that lacks, and returns the commit.
    fn move_onto(
        &self,
        home: &Peer<'_>,
        theirs: Option<Oid>,
        taken: Option<Oid>,
        options: &SyncOptions,
        synced: &mut Synced,
    ) -> Result<Option<Oid>> {
        let repo = self.repo.raw();
        let excluded = self.excluded(home, theirs, options.on_loss)?;
        let mut compare = || {
            let mut incoming = tree::only_in(repo, theirs, self.tip().as_slice())?;
            let mut files = tree::only_in(repo, self.tip(), &excluded)?;
            let known = [&excluded, self.tip().as_slice()].concat();
            let taken = self.harmless_files(tree::only_in(repo, taken, &known)?)?;
            incoming.extend(taken.clone());
            files.extend(taken);
            synced.received += self.count_rows(&incoming)?;
            synced.outgoing = self.outgoing(files)?;
            Ok::<_, Error>(synced.outgoing.clone())
        };
        if options.dry_run {
            return compare().map(|_| None);
        }
        let mut ours = None;
        reference::update(self.repo, &self.name, |old| {
            ours = self.commit_outgoing(theirs, &compare()?)?;
            if let (Some(old), Some(new)) = (old, ours)
                && tree::is_same_change(repo, old, new)?
            {
                ours = Some(old);
            }
            match ours.or(theirs) {
                // The remote's ledger was deleted, and that was accepted.
                None if !excluded.is_empty() => tree::empty(repo).map(Some),
                new => Ok(new.filter(|new| Some(*new) != old)),
            }
        })?;
        home.remember(theirs)?;
        Ok(ours)
    }

    /// The commits whose files must not be sent: the remote's tip, and what it has dropped for
    /// good.
    fn excluded(&self, peer: &Peer<'_>, theirs: Option<Oid>, on_loss: OnLoss) -> Result<Vec<Oid>> {
        let repo = self.repo.raw();
        let Some(seen) = peer.last_seen().filter(|seen| Some(*seen) != theirs) else {
            return Ok(theirs.into_iter().collect());
        };
        let lost = self.count_rows(&tree::only_in(repo, Some(seen), theirs.as_slice())?)?;
        match on_loss {
            // A history that was rewritten with every row in it, as by a repair, is no loss.
            OnLoss::Stop if lost > 0 => Err(rewritten(peer, lost)),
            OnLoss::Repair => Ok(theirs.into_iter().collect()),
            _ => Ok(theirs.into_iter().chain([seen]).collect()),
        }
    }

    fn commit_outgoing(&self, parent: Option<Oid>, outgoing: &Outgoing) -> Result<Option<Oid>> {
        let message = format!("Share {}", text::count(outgoing.rows, "row"));
        tree::commit(self.repo.raw(), parent, &outgoing.files, &message)
    }

    fn peer<'a>(&'a self, remote: &'a Remote, time_limit: TimeLimit) -> Peer<'a> {
        Peer {
            repo: self.repo,
            remote,
            name: &self.name,
            time_limit,
            shallow: false,
        }
    }

    fn wait_for_other_syncs(&self, time_limit: TimeLimit) -> Result<Lock> {
        const PAUSE: Duration = Duration::from_millis(50);
        loop {
            if let Some(lock) = Lock::attempt(self.repo, "sync")? {
                return Ok(lock);
            }
            if !time_limit.allows(PAUSE) {
                return Err(Error::new("sync.busy", "another sync is still running")
                    .with_hint("try again when it has ended"));
            }
            std::thread::sleep(PAUSE);
        }
    }
}

fn rewritten(peer: &Peer<'_>, lost: usize) -> Error {
    let cause = format!(
        "the ledger's history was rewritten: it lacks {} that it had at the last sync",
        text::count(lost, "row")
    );
    Error::new("sync.rewritten", cause)
        .at(peer.remote)
        .with_hint(
            "if that was an accident, `git decide sync --repair` pushes them back\n\
             if it was a purge, `git decide sync --accept-purge` drops them here too",
        )
}
