//! Which repositories a remote stands for, however their URLs are spelt.

use std::collections::BTreeSet;

use crate::error::{Error, Result};
use crate::git::Repo;
use crate::git::program::{Git, Remote};

/// A remote with its URLs, as git works them out.
pub struct Addresses {
    pub remote: Remote,
    /// The repository that it is fetched from.
    pub source: String,
    pub push_urls: Vec<String>,
}

impl Addresses {
    pub fn of(repo: &Repo, remote: Remote) -> Result<Self> {
        Ok(Self {
            source: repository(&urls(repo, &remote, &[])?.concat()),
            push_urls: push_urls(repo, &remote)?,
            remote,
        })
    }

    /// The repositories that it is fetched from and pushed to.
    pub fn repositories(&self) -> BTreeSet<String> {
        let pushed = self.push_urls.iter().map(|url| repository(url));
        pushed.chain([self.source.clone()]).collect()
    }
}

pub fn push_urls(repo: &Repo, remote: &Remote) -> Result<Vec<String>> {
    urls(repo, remote, &["--push", "--all"])
}

/// The remote at `location`: a name that this clone has, a URL or a path.
pub fn known(repo: &Repo, location: &str) -> Result<Remote> {
    let is_address = location.contains([':', '/', '\\']);
    if !location.contains('\0') && (is_address || repo.raw().find_remote(location).is_ok()) {
        return Ok(Remote::new(location, None));
    }
    Err(no_remote(location))
}

pub fn no_remote(name: &str) -> Error {
    Error::new(
        "sync.no_remote",
        format!("this clone has no remote `{name}`"),
    )
    .with_hint(
        "add it with `git remote add`, or name another: `git config decide.ledger.remote NAME`",
    )
}

/// `host/path`, which is the same over HTTPS and SSH and holds no credentials; or a local path.
pub fn repository(url: &str) -> String {
    let (scheme, authority, path) = match (url.split_once("://"), url.split_once(':')) {
        (Some(("file", path)), _) => return path.trim_end_matches('/').to_owned(),
        (Some((scheme, rest)), _) => {
            let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
            (scheme, authority, path)
        }
        // One letter before the colon is a drive.
        (None, Some((host, path))) if host.len() > 1 && !host.contains('/') => ("ssh", host, path),
        _ => return url.trim_end_matches('/').to_owned(),
    };
    let host = authority
        .rsplit_once('@')
        .map_or(authority, |(_, host)| host);
    let host = match host.rsplit_once(':') {
        Some((name, port)) if (scheme == "ssh" && port.parse::<u16>().is_ok()) || port == "443" => {
            name
        }
        _ => host,
    };
    let path = path.trim_matches('/');
    let path = path.strip_suffix(".git").unwrap_or(path);
    format!("{}/{path}", host.to_ascii_lowercase())
}

fn urls(repo: &Repo, remote: &Remote, flags: &[&str]) -> Result<Vec<String>> {
    let args = [&["remote", "get-url"], flags, &["--", &remote.location]].concat();
    let output = Git::new(repo).read(&args)?;
    Ok(match output.code {
        Some(0) => output.stdout.lines().map(str::to_owned).collect(),
        _ => vec![remote.url(repo)],
    })
}

#[cfg(test)]
mod tests {
    use super::repository;

    #[test]
    fn one_repository_has_one_name_however_it_is_reached() {
        for url in [
            "https://example.com/team/app",
            "https://ann:secret@Example.com:443/team/app.git/",
            "git@example.com:team/app.git",
            "ssh://git@example.com:2222/team/app.git",
        ] {
            assert_eq!(repository(url), "example.com/team/app", "{url}");
        }
        assert_eq!(repository("http://host:3000/app"), "host:3000/app");
        assert_eq!(repository("file:///srv/app.git/"), "/srv/app.git");
        for path in ["/srv/app.git", "./a:b", r"C:\app"] {
            assert_eq!(repository(path), path);
        }
    }
}
