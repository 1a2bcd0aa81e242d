//! Ties the choice to share to the repositories that were shown, since a remote's name can come
//! to stand for another.
//!
//! The clone's git config has `decide-shared.NAME.SETTING = REPOSITORY` for each of them. A name
//! that someone put in a setting by hand has no such record, and is taken at its word.

use super::address::{Addresses, known};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::git::program::Remote;

pub const SECTION: &str = "decide-shared";
pub(super) const REMOTE: &str = "remote";
pub(super) const PUSH_REMOTE: &str = "pushRemote";

/// The keys and values that record a choice to share with the remotes that `config` names.
pub fn records(repo: &Repo, config: &Config, home: &Remote) -> Result<Vec<(String, String)>> {
    let fork = config.ledger.push_remote.as_ref();
    let fork = fork.map(|name| (PUSH_REMOTE, Remote::new(name, None)));
    let mut records = Vec::new();
    for (setting, remote) in [(REMOTE, home.clone())].into_iter().chain(fork) {
        if repo.raw().find_remote(&remote.location).is_ok() {
            let key = key(&remote.location, setting);
            let shown = Addresses::of(repo, remote)?.repositories().into_iter();
            records.extend(shown.map(|shown| (key.clone(), shown)));
        }
    }
    Ok(records)
}

/// The remote that `name` stood for when it was chosen, whatever it is called now.
pub(super) fn chosen(repo: &Repo, setting: &str, name: &str) -> Result<Addresses> {
    let mut shown = Vec::new();
    if let Ok(entries) = repo.raw().config()?.multivar(&key(name, setting), None) {
        entries.for_each(|entry| {
            shown.push(String::from_utf8_lossy(entry.value_bytes()).into_owned())
        })?;
    }
    if shown.is_empty() {
        return Addresses::of(repo, known(repo, name)?);
    }
    let names = repo.raw().remotes()?;
    let others = names.iter_bytes().flat_map(str::from_utf8);
    let names = [name].into_iter().chain(others);
    for remote in names.flat_map(|name| known(repo, name)) {
        let found = Addresses::of(repo, remote)?;
        if found.repositories().iter().all(|it| shown.contains(it)) {
            return Ok(found);
        }
    }
    let cause = format!(
        "you chose to share with {}, which is not where `{name}` leads now",
        shown.join(" and ")
    );
    Err(Error::new("sync.remote_changed", cause)
        .with_hint("nothing is sent until you choose again, with `git decide init`"))
}

fn key(name: &str, setting: &str) -> String {
    format!("{SECTION}.{name}.{setting}")
}
