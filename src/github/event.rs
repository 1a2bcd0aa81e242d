//! The event that started the job, read from its payload file.

use std::path::Path;

use serde::Deserialize;

use super::pull::Repository;
use super::{Comment, PullRequest, Sha};
use crate::error::{Error, Result};
use crate::text;

#[derive(Debug)]
pub struct Event {
    pub trigger: Trigger,
    pub default_branch: Option<String>,
}

#[derive(Debug)]
pub enum Trigger {
    PullRequest {
        pull: Box<PullRequest>,
        /// Whether a fork's pull request runs with the base repository's rights.
        privileged: bool,
    },
    /// A new comment on a pull request.
    Comment { number: u64, comment: Comment },
    Push {
        branch: String,
        before: Option<Sha>,
        after: Sha,
    },
    /// A merge queue waits for the required checks on a commit of its own.
    MergeGroup { head: Sha },
    /// A schedule, or a run started by hand.
    Upkeep,
    /// Nothing to do, and why.
    Ignored(&'static str),
}

#[derive(Deserialize)]
struct Payload {
    action: Option<String>,
    number: Option<u64>,
    pull_request: Option<Box<PullRequest>>,
    issue: Option<Issue>,
    comment: Option<Comment>,
    #[serde(rename = "ref")]
    reference: Option<String>,
    before: Option<Sha>,
    after: Option<Sha>,
    repository: Option<Repository>,
    merge_group: Option<MergeGroup>,
}

#[derive(Deserialize)]
struct MergeGroup {
    head_sha: Sha,
}

#[derive(Deserialize)]
struct Issue {
    number: u64,
    pull_request: Option<serde::de::IgnoredAny>,
}

impl Trigger {
    /// Whether a fork's pull request started the job itself, which leaves it no secrets and a token
    /// that cannot write.
    pub fn is_forks_own(&self) -> bool {
        matches!(self, Self::PullRequest { pull, privileged: false } if pull.is_from_fork())
    }
}

impl Event {
    pub(super) fn read(name: &str, path: &Path) -> Result<Self> {
        let json = std::fs::read_to_string(path).map_err(|cause| Error::reading(path, cause))?;
        let invalid = |cause: &dyn std::fmt::Display| {
            Error::new(
                "github.event_invalid",
                format!("this is not a `{name}` event: {cause}"),
            )
            .with_hint("GITHUB_EVENT_PATH must name the payload of the event in GITHUB_EVENT_NAME")
        };
        let mut payload: Payload = serde_json::from_str(text::strip_bom(&json))
            .map_err(|cause| invalid(&cause).at_line(path, cause.line().max(1)))?;
        let repository = payload.repository.take();
        let trigger = payload
            .into_trigger(name)
            .map_err(|field| invalid(&format_args!("it has no `{field}`")).in_file(path))?;
        Ok(Self {
            trigger,
            default_branch: repository.and_then(|repository| repository.default_branch),
        })
    }
}

impl Payload {
    /// Fails with the name of a missing field.
    fn into_trigger(self, name: &str) -> Result<Trigger, &'static str> {
        Ok(match name {
            "pull_request" | "pull_request_target" => {
                let mut pull = self.pull_request.ok_or("pull_request")?;
                if pull.number == 0 {
                    pull.number = self.number.ok_or("number")?;
                }
                if self.action.as_deref() == Some("closed") && pull.landed_as().is_none() {
                    return Ok(Trigger::Ignored("the pull request was closed unmerged"));
                }
                let privileged = name == "pull_request_target";
                Trigger::PullRequest { pull, privileged }
            }
            "issue_comment" => {
                let issue = self.issue.ok_or("issue")?;
                let comment = self.comment.ok_or("comment")?;
                if issue.pull_request.is_none() {
                    Trigger::Ignored("the comment is not on a pull request")
                } else if self.action.is_some_and(|action| action != "created") {
                    Trigger::Ignored("only new comments count")
                } else {
                    let number = issue.number;
                    Trigger::Comment { number, comment }
                }
            }
            "push" => {
                let reference = self.reference.ok_or("ref")?;
                let after = self.after.ok_or("after")?;
                match reference.strip_prefix("refs/heads/") {
                    None => Trigger::Ignored("the push is not to a branch"),
                    Some(_) if after.is_zero() => Trigger::Ignored("the push deleted a branch"),
                    Some(branch) => Trigger::Push {
                        branch: branch.to_owned(),
                        before: self.before.filter(|before| !before.is_zero()),
                        after,
                    },
                }
            }
            "merge_group" if self.action.as_deref() == Some("destroyed") => {
                Trigger::Ignored("the merge group has left the queue")
            }
            "merge_group" => Trigger::MergeGroup {
                head: self.merge_group.ok_or("merge_group")?.head_sha,
            },
            "schedule" | "workflow_dispatch" => Trigger::Upkeep,
            _ => Trigger::Ignored(
                "git-decide runs on pull_request, issue_comment, merge_group, push, schedule and \
                 workflow_dispatch",
            ),
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn trigger(name: &str, payload: Value) -> Result<Trigger, &'static str> {
        let payload: Payload = serde_json::from_value(payload).unwrap();
        payload.into_trigger(name)
    }

    #[test]
    fn events_that_change_no_figure_are_ignored() {
        let zero = "0".repeat(40);
        let sha = "a".repeat(40);
        let comment = json!({"id": 1, "body": "/decide", "user": null});
        let pull = json!({"number": 1, "head": {"sha": sha}, "base": {"sha": sha}});
        let on_pull = json!({"number": 1, "pull_request": {}});
        let cases = [
            ("push", json!({"ref": "refs/tags/v1", "after": sha})),
            ("push", json!({"ref": "refs/heads/x", "after": zero})),
            (
                "pull_request",
                json!({"action": "closed", "pull_request": pull}),
            ),
            (
                "issue_comment",
                json!({"issue": {"number": 1}, "comment": comment}),
            ),
            (
                "issue_comment",
                json!({"action": "edited", "issue": on_pull, "comment": comment}),
            ),
            ("release", json!({})),
        ];
        for (name, payload) in cases {
            let found = trigger(name, payload.clone());
            assert!(matches!(found, Ok(Trigger::Ignored(_))), "{payload}");
        }
    }

    #[test]
    fn a_payload_of_another_event_names_what_it_lacks() {
        assert_eq!(
            trigger("pull_request", json!({})).unwrap_err(),
            "pull_request"
        );
    }
}
