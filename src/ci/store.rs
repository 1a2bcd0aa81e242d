//! The ledger that a job works on, and how its rows get back to the team.

use crate::config::Config;
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::git::program::Remote;
use crate::ledger::{self, Ledger, Mirror, SyncOptions, Team};

pub enum Store {
    /// The usual case: a throwaway copy that fetches only the files that are read.
    Mirror(Mirror),
    /// The checkout's own ledger, because an earlier step left rows in it, or no other is in reach.
    Local {
        remote: Option<Remote>,
        /// Why the team's rows are not in it.
        fault: Option<Error>,
    },
}

impl Store {
    pub fn open(repo: &Repo, config: &Config, remote: Option<Remote>) -> Result<Self> {
        let local = Ledger::open(repo, config)?;
        let fault = match (remote.clone(), local.tip()) {
            (None, _) => None,
            (Some(remote), Some(_)) => sync(&local, remote, false).err(),
            (Some(remote), None) => match Mirror::fetch(remote, ledger::ref_name(config)?) {
                Ok(mirror) => return Ok(Self::Mirror(mirror)),
                Err(fault) => Some(fault),
            },
        };
        Ok(Self::Local { remote, fault })
    }

    pub fn ledger<'a>(&'a self, repo: &'a Repo, config: &Config) -> Result<Ledger<'a>> {
        match self {
            Self::Mirror(mirror) => Ok(mirror.ledger().priced_by(config)),
            Self::Local { .. } => Ledger::open(repo, config),
        }
    }

    /// Why the team's ledger could not be read.
    pub fn fault(&self) -> Option<&Error> {
        match self {
            Self::Mirror(_) => None,
            Self::Local { fault, .. } => fault.as_ref(),
        }
    }

    /// Pushes what was committed, on top of whatever others have pushed.
    pub fn push(&self, ledger: &Ledger) -> Result<()> {
        match self {
            Self::Mirror(mirror) => mirror.push(),
            Self::Local {
                fault: Some(fault), ..
            } => Err(fault.clone()),
            Self::Local { remote: None, .. } => Ok(()),
            Self::Local {
                remote: Some(remote),
                ..
            } => sync(ledger, remote.clone(), true),
        }
    }

    /// The same, unless another writer was first and may have given out the same question numbers.
    /// Then it is false, and our rows about pull requests are to be made again.
    pub fn push_numbers(&self, ledger: &Ledger) -> Result<bool> {
        match self {
            Self::Mirror(mirror) => mirror.push_once(),
            Self::Local { .. } => self.push(ledger).map(|()| true),
        }
    }
}

fn sync(ledger: &Ledger, remote: Remote, shares: bool) -> Result<()> {
    let team = Team {
        remote,
        fork: None,
        shares,
    };
    ledger.sync(&team, &SyncOptions::default()).map(drop)
}
