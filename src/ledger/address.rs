//! Which repositories a remote stands for, however their URLs are spelt.

use crate::error::Result;
use crate::git::Repo;
use crate::git::program::{Git, Remote};

/// Every URL that a push to `remote` reaches, as git works them out.
pub fn push_urls(repo: &Repo, remote: &Remote) -> Result<Vec<String>> {
    urls(repo, remote, &["--push", "--all"])
}

/// The repository that `remote` is fetched from.
pub fn source(repo: &Repo, remote: &Remote) -> Result<String> {
    Ok(repository(&urls(repo, remote, &[])?.concat()))
}

/// The repositories that `remote` is fetched from and pushed to, sorted.
pub fn repositories(repo: &Repo, remote: &Remote) -> Result<Vec<String>> {
    let mut all = vec![source(repo, remote)?];
    all.extend(push_urls(repo, remote)?.iter().map(|url| repository(url)));
    all.sort();
    all.dedup();
    Ok(all)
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
    let output = Git::new(repo).run(&args)?;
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
