//! A pull request, as events and the API describe it.

use std::fmt;

use jiff::Timestamp;
use serde::Deserialize;

/// A full commit id. Being only hex digits, it is safe in a URL and as an argument to git.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Sha(String);

impl Sha {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Events give all zeros where there is no commit.
    pub fn is_zero(&self) -> bool {
        self.0.bytes().all(|digit| digit == b'0')
    }
}

impl TryFrom<String> for Sha {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_hex = text.bytes().all(|digit| digit.is_ascii_hexdigit());
        match text.len() {
            40 | 64 if is_hex => Ok(Self(text.to_ascii_lowercase())),
            _ => Err("expected a full commit id"),
        }
    }
}

impl From<git2::Oid> for Sha {
    fn from(id: git2::Oid) -> Self {
        Self(id.to_string())
    }
}

impl fmt::Display for Sha {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Debug, Clone, Deserialize)]
pub struct PullRequest {
    /// Events may give the number only beside the pull request.
    #[serde(default)]
    pub number: u64,
    pub title: Option<String>,
    state: Option<String>,
    labels: Option<Vec<Label>>,
    pub head: Side<Sha>,
    /// Its branch is enough to go by.
    pub base: Side<Option<Sha>>,
    pub merged_at: Option<Timestamp>,
    merged: Option<bool>,
    /// Before the merge this is a throwaway commit, or empty.
    merge_commit_sha: Option<String>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Side<Commit> {
    pub sha: Commit,
    #[serde(rename = "ref")]
    pub branch: Option<String>,
    /// `Some(None)` once a fork has been deleted.
    #[serde(default, deserialize_with = "present")]
    repo: Option<Option<Repository>>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Repository {
    id: Option<u64>,
    full_name: Option<String>,
    pub default_branch: Option<String>,
}

#[derive(Debug, Clone, Deserialize)]
pub(super) struct Label {
    pub id: Option<u64>,
    pub name: String,
}

impl PullRequest {
    pub fn is_open(&self) -> bool {
        self.state.as_deref() != Some("closed") && self.landed_as().is_none()
    }

    pub(super) fn label(&self, name: &str) -> Option<&Label> {
        let mut labels = self.labels.iter().flatten();
        labels.find(|label| label.name.eq_ignore_ascii_case(name))
    }

    pub fn is_from_fork(&self) -> bool {
        match (&self.head.repo, &self.base.repo) {
            (Some(None), _) => true,
            (Some(Some(head)), Some(Some(base))) => match (head.id, base.id) {
                (Some(head), Some(base)) => head != base,
                _ => head.full_name != base.full_name,
            },
            _ => false,
        }
    }

    /// `owner/name` of the fork, if it still exists.
    pub fn fork_name(&self) -> Option<&str> {
        let name = self.head.repo.as_ref()?.as_ref()?.full_name.as_deref()?;
        (self.is_from_fork() && is_repository_name(name)).then_some(name)
    }

    /// Once merged: the merge commit, the squash commit or the last rebased commit.
    pub fn landed_as(&self) -> Option<Sha> {
        let merged = self.merged.unwrap_or(self.merged_at.is_some());
        let sha = self.merge_commit_sha.clone().filter(|_| merged)?;
        sha.try_into().ok()
    }
}

/// Whether `name` is `owner/name` and nothing that would change the meaning of a URL.
pub(super) fn is_repository_name(name: &str) -> bool {
    name.split_once('/')
        .is_some_and(|(owner, name)| is_path_segment(owner) && is_path_segment(name))
}

pub(super) fn is_path_segment(text: &str) -> bool {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    !matches!(text, "" | "." | "..") && text.bytes().all(allowed)
}

/// Tells a null from a missing field.
pub(super) fn present<'de, D: serde::Deserializer<'de>, T: Deserialize<'de>>(
    field: D,
) -> Result<Option<Option<T>>, D::Error> {
    Option::deserialize(field).map(Some)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn pull(head_repo: Value, more: Value) -> PullRequest {
        let sha = "a".repeat(40);
        let mut pull = json!({
            "head": {"sha": sha, "repo": head_repo},
            "base": {"sha": sha, "repo": {"id": 1, "full_name": "o/r"}},
        });
        let fields = pull.as_object_mut().unwrap();
        fields.extend(more.as_object().unwrap().clone());
        serde_json::from_value(pull).unwrap()
    }

    #[test]
    fn a_fork_is_another_repository_or_a_deleted_one() {
        assert!(!pull(json!({"id": 1}), json!({})).is_from_fork());
        assert!(pull(json!(null), json!({})).is_from_fork());
        let fork = |name| pull(json!({"id": 2, "full_name": name}), json!({}));
        assert_eq!(fork("guest/r").fork_name(), Some("guest/r"));
        assert_eq!(fork("../r").fork_name(), None);
    }

    #[test]
    fn the_test_merge_is_not_what_landed() {
        let sha = "b".repeat(40);
        let landed = |more| pull(json!({"id": 1}), more).landed_as();
        assert!(landed(json!({"merged": false, "merge_commit_sha": sha})).is_none());
        assert!(landed(json!({"merged": true, "merge_commit_sha": sha})).is_some());
        let listed = json!({"merged_at": "2026-03-02T09:00:00Z", "merge_commit_sha": sha});
        assert!(landed(listed).is_some());
    }

    #[test]
    fn only_a_full_hex_id_is_a_commit() {
        for text in ["", "main", "--upload-pack=x", "abc123"] {
            assert!(Sha::try_from(text.to_owned()).is_err(), "{text}");
        }
    }
}
