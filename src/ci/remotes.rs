//! The remotes that a job talks to, and which of them get a token.
//!
//! All follow from the checkout's `origin` and the job's settings; an event never names a host.

use std::path::Path;

use reqwest::Url;

use crate::config::Config;
use crate::error::Result;
use crate::git::Repo;
use crate::git::program::Remote;
use crate::github::Runner;
use crate::http::Secret;
use crate::ledger;

pub const ORIGIN: &str = "origin";
const LEDGER_TOKEN: &str = "GIT_DECIDE_LEDGER_TOKEN";

/// Where the checkout came from, if it says.
pub fn origin(repo: &Repo, runner: &Runner) -> Option<Remote> {
    let named = ledger::known_remote(repo, ORIGIN).ok()?;
    Some(by_address(repo, runner, &named))
}

pub fn of_ledger(repo: &Repo, runner: &Runner, config: &Config) -> Result<Option<Remote>> {
    let Some(location) = &config.ledger.remote else {
        return Ok(origin(repo, runner));
    };
    let mut remote = by_address(repo, runner, &ledger::known_remote(repo, location)?);
    remote.token = Secret::from_env(LEDGER_TOKEN).or(remote.token);
    Ok(Some(remote))
}

/// The repository `owner/name` on the same server as `origin`.
pub fn of_fork(repo: &Repo, runner: &Runner, name: &str) -> Option<Remote> {
    let origin = origin(repo, runner)?;
    let (server, suffix) = origin.location.rsplit_once(&runner.repository)?;
    let location = format!("{server}{name}{suffix}");
    matches!(suffix, "" | ".git").then(|| Remote::new(location, origin.token.clone()))
}

/// By an address that holds in any folder, and with the job's token if it is on the job's server.
fn by_address(repo: &Repo, runner: &Runner, remote: &Remote) -> Remote {
    let mut address = remote.url(repo);
    if !address.contains(':') {
        let path = repo.work_tree().unwrap_or(Path::new("")).join(&address);
        address = path.to_string_lossy().into_owned();
    }
    let server = |url: &str| Url::parse(url).ok().map(|url| url.origin());
    let is_ours = server(&address).is_some_and(|theirs| {
        let ours = [&runner.server_url, &runner.api_url];
        ours.iter().any(|url| server(url).as_ref() == Some(&theirs))
    });
    Remote::new(address, runner.token.clone().filter(|_| is_ours))
}
