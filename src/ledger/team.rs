//! Which remotes a clone shares its ledger with. Only the user's own settings choose them.

use super::{address, consent};
use crate::config::Config;
use crate::error::{Error, Result};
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
            false => known(repo, name),
        };
        let remote = find(consent::REMOTE, &location)?;
        let fork = match &settings.push_remote {
            Some(name) => Some(find(consent::PUSH_REMOTE, name)?),
            None => diversion(repo, &remote)?,
        };
        Ok(Self {
            fork: fork.filter(|fork| fork.location != remote.location),
            remote,
            shares,
        })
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

/// Where git would push in place of the repository that it fetches from, which has a ledger of its
/// own. Push URLs beside that repository are mirrors, and git sends them the same commits.
fn diversion(repo: &Repo, remote: &Remote) -> Result<Option<Remote>> {
    let (source, urls) = (
        address::source(repo, remote)?,
        address::push_urls(repo, remote)?,
    );
    if urls.iter().any(|url| address::repository(url) == source) {
        return Ok(None);
    }
    Ok(urls.first().map(|url| Remote::new(url, None)))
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

/// The remote at `location`: a name that this clone has, a URL or a path.
pub fn known(repo: &Repo, location: &str) -> Result<Remote> {
    let is_address = location.contains([':', '/', '\\']);
    if !location.contains('\0') && (is_address || repo.raw().find_remote(location).is_ok()) {
        return Ok(Remote::new(location, None));
    }
    Err(no_remote(location))
}

fn no_remote(name: &str) -> Error {
    Error::new(
        "sync.no_remote",
        format!("this clone has no remote `{name}`"),
    )
    .with_hint(
        "add it with `git remote add`, or name another: `git config decide.ledger.remote NAME`",
    )
}
