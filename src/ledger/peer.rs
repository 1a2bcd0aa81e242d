//! A remote's copy of the ledger: fetching its tip, and pushing on top of it, never with force.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use git2::Oid;

use super::reference::{self, REMOTE_REFS};
use super::{address, tree};
use crate::digest::sha256_hex;
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::git::program::{Git, QUIET_FETCH, Remote};
use crate::process::TimeLimit;

/// One writer succeeds in each round, so this many at once all get through.
const MAX_RETRIES: usize = 30;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(8);

/// Use it only while no other git-decide is talking to remotes from this repository.
pub(super) struct Peer<'a> {
    pub repo: &'a Repo,
    pub remote: &'a Remote,
    /// The ledger's ref.
    pub name: &'a str,
    pub time_limit: TimeLimit,
    /// Fetch only the tip's trees. Never in a user's clone, which would stay shallow.
    pub shallow: bool,
}

impl Peer<'_> {
    /// The remote's tip as of the last exchange.
    pub fn last_seen(&self) -> Option<Oid> {
        self.repo.resolve(&self.own_ref("seen"))
    }

    pub fn remember(&self, tip: Option<Oid>) -> Result<()> {
        self.set_ref(&self.own_ref("seen"), tip)
    }

    /// A mirror lacks the files of what it fetched, and no other process writes to it.
    pub fn set_ref(&self, name: &str, tip: Option<Oid>) -> Result<()> {
        match tip {
            _ if tip == self.repo.resolve(name) => Ok(()),
            None => self.repo.delete_ref(name),
            Some(tip) if self.shallow => self.repo.swap_ref(name, self.repo.resolve(name), tip),
            Some(_) => reference::update(self.repo, name, |_| Ok(tip)).map(drop),
        }
    }

    /// The remote's tip. `None`: it has no ledger yet.
    pub fn fetch(&self) -> Result<Option<Oid>> {
        let location = &self.remote.location;
        let target = self.own_ref("fetched");
        reference::clear_abandoned_lock(self.repo.raw(), &target);
        let refspec = format!("+{}:{target}", self.name);
        let extent: &[&str] = match self.shallow {
            true => &["--depth=1", "--filter=blob:none"],
            false => &["--no-filter"],
        };
        let args = [
            &QUIET_FETCH[..],
            extent,
            &["--refmap=", "--", location, &refspec],
        ]
        .concat();
        if self.git().run(&args)?.code != Some(0) {
            // A fetch fails in the same way whether the ref or the whole remote is missing.
            let listing = self.git().run(&["ls-remote", "--", location, self.name])?;
            let listing = listing.success().map_err(|error| error.at(self.remote))?;
            if !(listing.lines()).any(|line| line.split('\t').nth(1) == Some(self.name)) {
                return Ok(None);
            }
            (self.git().run(&args)?.success()).map_err(|error| self.blame_damage(error))?;
        }
        let lost = || tree::unwritable(git2::Error::from_str("the fetch left no ref"));
        let tip = self.repo.resolve(&target).ok_or_else(lost)?;
        let place = format!("{} on {}", self.name, self.remote);
        reference::check_tip(self.repo.raw(), self.name, tip).map_err(|error| error.at(place))?;
        Ok(Some(tip))
    }

    /// The remote answers, so a fetch that still fails may have met damage in this clone.
    fn blame_damage(&self, error: Error) -> Error {
        let check =
            Git::new(self.repo).run(&["rev-list", "--objects", "--quiet", "--glob=refs/decide"]);
        match check {
            Ok(output) if !self.shallow && output.code != Some(0) => tree::damaged(error),
            _ => error.at(self.remote),
        }
    }

    /// Fetches those of `files` that are not here yet, in one request.
    pub fn fetch_files(&self, files: &[Oid]) -> Result<()> {
        self.git().fetch_objects(self.remote, files)
    }

    /// Pushes what `build` makes of the remote's tip, and builds again whenever another writer
    /// was first. `None` from `build` means that there is nothing to push.
    pub fn publish(
        &self,
        mut theirs: Option<Oid>,
        mut build: impl FnMut(Option<Oid>) -> Result<Option<Oid>>,
    ) -> Result<()> {
        let mut pauses = ExponentialBuilder::new()
            .with_min_delay(FIRST_PAUSE)
            .with_max_delay(LONGEST_PAUSE)
            .with_max_times(MAX_RETRIES)
            .build()
            .map(|pause| pause.mul_f64(0.5 + fastrand::f64()));
        while let Some(ours) = build(theirs)? {
            let Err(refusal) = self.push(ours)? else {
                break;
            };
            let Some(pause) = pauses.next().filter(|pause| self.time_limit.allows(*pause)) else {
                return Err(refusal);
            };
            std::thread::sleep(pause);
            theirs = self.fetch_after(refusal, theirs)?;
        }
        Ok(())
    }

    /// The inner error is a refusal, which may be no more than a lost race.
    pub fn push(&self, commit: Oid) -> Result<Result<()>> {
        let refspec = format!("{commit}:{}", self.name);
        let output = self.git().run(&[
            "push",
            "--porcelain",
            // Our own pre-push hook would start another sync.
            "--no-verify",
            "--no-follow-tags",
            "--recurse-submodules=no",
            "--",
            &self.remote.location,
            &refspec,
        ])?;
        if output.code == Some(0) {
            return self.remember(Some(commit)).map(Ok);
        }
        let cause = format!("cannot push {}: {}", self.name, output.complaint());
        Ok(Err(Error::new("sync.refused", cause)
            .at(self.remote)
            .with_hint(
                "check that you may push to this ref; if you can push only to a fork, name it with\n\
                 `git config decide.ledger.pushRemote FORK`",
            )))
    }

    /// Servers word a lost race in many ways, so it is told by whether the tip has moved.
    pub fn fetch_after(&self, refusal: Error, before: Option<Oid>) -> Result<Option<Oid>> {
        match self.fetch()? {
            now if now == before => Err(refusal),
            now => Ok(now),
        }
    }

    fn git(&self) -> Git<'_> {
        Git::new(self.repo)
            .to(self.remote)
            .time_limit(self.time_limit)
    }

    /// By repository, since a remote's name can come to stand for another.
    fn own_ref(&self, role: &str) -> String {
        let repository = address::repository(&self.remote.url(self.repo));
        let id = sha256_hex(format!("{repository} {}", self.name), 12);
        format!("{REMOTE_REFS}/{id}/{role}")
    }
}
