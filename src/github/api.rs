//! Pull requests, permissions, commit statuses and labels.

use ::http::Method;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::client::{Call, NOT_FOUND};
use super::pull::is_path_segment;
use super::{Client, PullRequest, Sha};
use crate::error::Result;
use crate::text;

const STATUS_CONTEXT: &str = "git-decide";
const MAX_DESCRIPTION_CHARS: usize = 140;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Status {
    pub state: StatusState,
    pub description: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum StatusState {
    Success,
    Failure,
}

impl Client {
    pub fn pull(&self, number: u64) -> Result<PullRequest> {
        let call = Call::get(self.repository_url(format_args!("pulls/{number}")));
        let mut pull: PullRequest = self.send(&call)?.json()?;
        pull.number = number;
        Ok(pull)
    }

    /// The pull requests that a commit belongs to, or was merged by.
    pub fn pulls_of(&self, commit: &Sha) -> Result<Vec<PullRequest>> {
        let url = |route| self.repository_url(format_args!("commits/{commit}/{route}"));
        if let Some(pulls) = found(self.list(url("pulls")))? {
            return Ok(pulls);
        }
        // Gitea's name for it.
        let reply = found(self.send(&Call::get(url("pull"))))?;
        reply.iter().map(|reply| reply.json()).collect()
    }

    /// The pull requests that changed last, open or not.
    pub fn recent_pulls(&self) -> Result<Vec<PullRequest>> {
        let route = "pulls?state=all&sort=updated&direction=desc&per_page=30";
        self.send(&Call::get(self.repository_url(route)))?.json()
    }

    pub fn may_write(&self, login: &str) -> Result<bool> {
        #[derive(Deserialize)]
        struct Access {
            permission: String,
        }
        if !is_path_segment(login) {
            return Ok(false);
        }
        let url = self.repository_url(format_args!("collaborators/{login}/permission"));
        let Some(reply) = found(self.send(&Call::get(url)))? else {
            return Ok(false);
        };
        let Access { permission } = reply.json()?;
        // `owner` is Gitea's.
        Ok(matches!(permission.as_str(), "admin" | "write" | "owner"))
    }

    /// The latest status on a commit replaces those before it.
    pub fn set_status(&self, commit: &Sha, status: &Status) -> Result<()> {
        let body = json!({
            "state": status.state,
            "context": STATUS_CONTEXT,
            "description": text::shorten(&status.description, MAX_DESCRIPTION_CHARS),
        });
        let url = self.repository_url(format_args!("statuses/{commit}"));
        let call = Call {
            needs: "statuses: write",
            ..Call::write(Method::POST, url, body)
        };
        self.send(&call).map(drop)
    }

    pub fn add_label(&self, number: u64, label: &str) -> Result<()> {
        let url = self.repository_url(format_args!("issues/{number}/labels"));
        let call = Call::write(Method::POST, url, json!({"labels": [label]}));
        self.send(&call).map(drop)
    }
}

/// Turns "not found" into `None`.
pub(super) fn found<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.code() == NOT_FOUND => Ok(None),
        other => other.map(Some),
    }
}
