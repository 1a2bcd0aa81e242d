//! Which remotes a clone shares its ledger with. Only the user's own settings choose them.

use super::address::{self, Addresses, known, no_remote};
use super::consent;
use crate::config::Config;
use crate::error::Result;
use crate::git::Repo;
use crate::git::program::{Remote, without_credentials};

const USUAL_REMOTE: &str = "origin";

#[derive(Debug, Clone)]
pub struct Team {
    /// Holds the team's ledger.
    pub remote: Remote,
    /// Receives our rows in its place, for someone who cannot push there.
    pub fork: Option<Remote>,
    /// Whether the user has chosen to send rows at all.
    pub shares: bool,
}

impl Team {
    pub fn of(repo: &Repo, config: &Config) -> Result<Self> {
        let settings = &config.ledger;
        let location = match &settings.remote {
            Some(location) => location.clone(),
            None => usual_remote(repo)?,
        };
        let shares = settings.share == Some(true);
        let find = |setting, name: &str| match shares {
            true => consent::chosen(repo, setting, name),
            false => Addresses::of(repo, known(repo, name)?),
        };
        let home = find(consent::REMOTE, &location)?;
        let fork = match &settings.push_remote {
            Some(name) => Some(find(consent::PUSH_REMOTE, name)?.remote),
            None => diversion(&home),
        };
        Ok(Self {
            fork: fork.filter(|fork| fork.location != home.remote.location),
            remote: home.remote,
            shares,
        })
    }

    /// Whether the user has chosen to send rows to the repository at `url`.
    pub fn shares_with(&self, repo: &Repo, url: &str) -> bool {
        let remotes = [&self.remote].into_iter().chain(&self.fork).cloned();
        let mut chosen = remotes.flat_map(|remote| Addresses::of(repo, remote));
        self.shares && chosen.any(|it| it.repositories().contains(&address::repository(url)))
    }

    /// Where our rows go, for a person: `origin (https://example.com/team/app)`.
    pub fn destination(&self, repo: &Repo) -> String {
        let remote = self.fork.as_ref().unwrap_or(&self.remote);
        let urls = address::push_urls(repo, remote).unwrap_or_else(|_| vec![remote.url(repo)]);
        match urls.join(" and ") {
            urls if urls == remote.location => remote.to_string(),
            urls => format!("{remote} ({})", without_credentials(&urls)),
        }
    }
}

/// The push URL, if git pushes to another repository than it fetches from. That one has a ledger
/// of its own. Further push URLs beside the source are only mirrors.
fn diversion(home: &Addresses) -> Option<Remote> {
    let is_source = |url: &String| address::repository(url) == home.source;
    let first = home.push_urls.first()?;
    (!home.push_urls.iter().any(is_source)).then(|| Remote::new(first, None))
}

/// `origin`, or the only remote.
fn usual_remote(repo: &Repo) -> Result<String> {
    let names = repo.raw().remotes()?;
    let names: Vec<_> = names.iter_bytes().map(String::from_utf8_lossy).collect();
    match &names[..] {
        [only] => Ok(only.to_string()),
        _ if names.iter().any(|name| name == USUAL_REMOTE) => Ok(USUAL_REMOTE.to_owned()),
        _ => Err(no_remote(USUAL_REMOTE)),
    }
}
