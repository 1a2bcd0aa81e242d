//! Pull requests, permissions, commit statuses and labels.

use ::http::Method;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::{Value, json};

use super::client::{Call, REJECTED, found};
use super::pull::is_path_segment;
use super::{Client, PullRequest, Sha};
use crate::error::Result;

const STATUS_CONTEXT: &str = "git-decide";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-');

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
    pub fn set_status(&self, commit: &Sha, passes: bool, description: &str) -> Result<()> {
        let body = json!({
            "state": if passes { "success" } else { "failure" },
            "context": STATUS_CONTEXT,
            "description": without_wide_characters(description),
        });
        let url = self.repository_url(format_args!("statuses/{commit}"));
        let call = Call {
            needs: "statuses: write",
            ..Call::write(Method::POST, url, body)
        };
        self.send(&call).map(drop)
    }

    /// Puts a label on or takes it off, unless that is so already.
    pub fn set_label(&self, pull: &PullRequest, name: &str, wanted: bool) -> Result<()> {
        let labels = self.repository_url(format_args!("issues/{}/labels", pull.number));
        let remove = |label: &str| {
            let label = utf8_percent_encode(label, ESCAPED);
            let call = Call {
                body: None,
                ..Call::write(Method::DELETE, format!("{labels}/{label}"), Value::Null)
            };
            found(self.send(&call)).map(drop)
        };
        match (pull.label(name), wanted) {
            (None, true) => {
                let call = Call::write(Method::POST, labels, json!({"labels": [name]}));
                self.send(&call).map(drop)
            }
            (Some(label), false) => match (remove(&label.name), label.id) {
                // Gitea knows a label only by its id.
                (Err(error), Some(id)) if error.code() == REJECTED => remove(&id.to_string()),
                (removed, _) => removed,
            },
            _ => Ok(()),
        }
    }
}

/// GitHub rejects a description with a character that takes four bytes, as most emoji do.
fn without_wide_characters(text: &str) -> String {
    text.replace(|character: char| character.len_utf8() == 4, "\u{fffd}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_description_keeps_all_but_four_byte_characters() {
        assert_eq!(
            without_wide_characters("é 3× ⛔ 🚀𠀀"),
            "é 3× ⛔ \u{fffd}\u{fffd}"
        );
    }
}
