//! The repository's name, and the addresses of its pull requests.

use crate::git::Repo;
use crate::ledger;

#[derive(Debug, Default)]
pub struct Repository {
    /// `owner/name` if `origin` is on a forge, and otherwise the folder's name.
    pub name: String,
    host: Option<String>,
}

impl Repository {
    pub(super) fn of(repo: &Repo) -> Self {
        let origin = ledger::known_remote(repo, "origin").map(|remote| remote.url(repo));
        let url = origin
            .ok()
            .filter(|url| url.contains(':') && !url.starts_with("file:"));
        let address = url
            .map(|url| ledger::repository_address(&url))
            .unwrap_or_default();
        let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_.:/~".contains(it);
        match address.split_once('/') {
            Some((host, name)) if host.contains('.') && address.chars().all(is_plain) => Self {
                name: name.to_owned(),
                host: Some(host.to_owned()),
            },
            _ => {
                let folder = repo.work_tree().unwrap_or(repo.raw().path()).file_name();
                Self {
                    name: folder.unwrap_or_default().to_string_lossy().into_owned(),
                    host: None,
                }
            }
        }
    }

    pub fn pull_url(&self, number: u64) -> Option<String> {
        let host = self.host.as_ref()?;
        let pulls = match host {
            _ if host.contains("github") => "pull",
            _ if host.contains("gitlab") => "-/merge_requests",
            _ if host.contains("bitbucket") => "pull-requests",
            // GitHub Enterprise, Gitea and Forgejo all redirect this to the pull request.
            _ => "issues",
        };
        Some(format!("https://{host}/{}/{pulls}/{number}", self.name))
    }
}
