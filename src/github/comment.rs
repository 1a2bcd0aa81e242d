//! A comment on a pull request, and the marker that ours starts with.

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use serde_json::json;

use super::pull::present;

const MARKER: &str = "<!-- git-decide -->";
const RUN_OPENS: &str = "<!-- run ";
const RUN_CLOSES: &str = " -->";
/// GitHub can stamp the two times of a new comment a second apart.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_secs(2);

#[derive(Debug, Clone, Deserialize)]
pub struct Comment {
    pub id: u64,
    body: Option<String>,
    /// `Some(None)` for a deleted account, and `None` if the forge names no authors.
    #[serde(default, deserialize_with = "present")]
    pub(super) user: Option<Option<User>>,
    created_at: Option<Timestamp>,
    updated_at: Option<Timestamp>,
}

#[derive(Debug, Clone, Deserialize)]
pub(super) struct User {
    pub(super) login: String,
    #[serde(rename = "type")]
    kind: Option<String>,
}

impl Comment {
    pub fn text(&self) -> &str {
        self.body.as_deref().unwrap_or_default()
    }

    /// The person who wrote it. A bot is none, and an edited comment has none, since anyone with
    /// write permission may have edited it.
    pub fn speaker(&self) -> Option<&str> {
        let user = self.author()?;
        let is_bot = user.kind.as_deref() == Some("Bot") || user.login.ends_with("[bot]");
        let is_edited = match (self.created_at, self.updated_at) {
            (Some(created), Some(updated)) => updated.duration_since(created).abs() > CLOCK_SLACK,
            (created, updated) => created != updated,
        };
        (!is_bot && !is_edited && !self.is_marked()).then_some(&user.login)
    }

    fn author(&self) -> Option<&User> {
        self.user.as_ref()?.as_ref()
    }

    pub(super) fn is_marked(&self) -> bool {
        self.text().starts_with(MARKER)
    }

    pub(super) fn is_by(&self, login: &str) -> bool {
        self.author()
            .is_some_and(|user| user.login.eq_ignore_ascii_case(login))
    }

    pub(super) fn says(&self, content: &str) -> bool {
        self.run_and_content().1.replace("\r\n", "\n") == content.trim()
    }

    /// The run that wrote one of our comments, and what it said.
    pub(super) fn run_and_content(&self) -> (Option<u64>, &str) {
        let rest = self.text().strip_prefix(MARKER).unwrap_or_default().trim();
        let stamped = rest.strip_prefix(RUN_OPENS);
        match stamped.and_then(|stamped| stamped.split_once(RUN_CLOSES)) {
            Some((run, content)) => (run.parse().ok(), content.trim()),
            None => (None, rest),
        }
    }
}

/// The body of a request that posts or edits our comment.
pub(super) fn marked(content: &str, run_id: Option<u64>) -> serde_json::Value {
    let stamp = run_id.map(|run| format!("{RUN_OPENS}{run}{RUN_CLOSES}\n"));
    json!({"body": format!("{MARKER}\n{}{content}", stamp.unwrap_or_default())})
}

#[cfg(test)]
mod tests {
    use super::*;

    fn comment(login: &str, body: &str, updated_at: &str) -> Comment {
        let comment = json!({
            "id": 1, "body": body, "user": {"login": login},
            "created_at": "2026-03-02T09:00:00Z", "updated_at": updated_at,
        });
        serde_json::from_value(comment).unwrap()
    }

    #[test]
    fn only_a_persons_unedited_comment_has_a_speaker() {
        let same = "2026-03-02T10:00:00+01:00";
        let later = "2026-03-02T09:00:03Z";
        assert_eq!(comment("ann", "/decide", same).speaker(), Some("ann"));
        let next_second = comment("ann", "/decide", "2026-03-02T09:00:01Z");
        assert_eq!(next_second.speaker(), Some("ann"));
        assert_eq!(comment("ann", "/decide", later).speaker(), None);
        assert_eq!(comment("ci[bot]", "/decide", same).speaker(), None);
        assert_eq!(comment("ann", MARKER, same).speaker(), None);
    }

    #[test]
    fn the_run_is_no_part_of_the_content() {
        for run_id in [None, Some(7)] {
            let body = marked("### Cost\n", run_id);
            let posted = comment(
                "ann",
                body["body"].as_str().unwrap(),
                "2026-03-02T09:00:00Z",
            );
            assert_eq!(posted.run_and_content(), (run_id, "### Cost"));
        }
    }
}
