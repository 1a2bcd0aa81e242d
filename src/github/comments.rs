//! A pull request's comments, and the one among them that is ours.
//!
//! Anyone can paste our marker, so a comment is ours only if it starts with the marker and we
//! wrote it, or the forge names no authors. Nothing is read back from it but the number of the run
//! that wrote it.

use ::http::Method;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Client;
use super::api::found;
use super::client::{Call, NOT_FOUND, REFUSED, UNAVAILABLE, pauses};
use super::pull::present;
use crate::error::Result;

const MARKER: &str = "<!-- git-decide -->";
const RUN_OPENS: &str = "<!-- run ";
const RUN_CLOSES: &str = " -->";
const RETIRED: &str =
    "This was a duplicate. git-decide keeps its first comment, above, up to date.";
/// Whom `GITHUB_TOKEN` posts as. It may not ask.
const ACTIONS_BOT: &str = "github-actions[bot]";

#[derive(Debug, Clone, Deserialize)]
pub struct Comment {
    pub id: u64,
    body: Option<String>,
    /// `Some(None)` for a deleted account, and `None` if the forge names no authors.
    #[serde(default, deserialize_with = "present")]
    user: Option<Option<User>>,
    created_at: Option<Timestamp>,
    updated_at: Option<Timestamp>,
}

#[derive(Debug, Clone, Deserialize)]
struct User {
    login: String,
    #[serde(rename = "type")]
    kind: Option<String>,
}

impl Comment {
    pub fn text(&self) -> &str {
        self.body.as_deref().unwrap_or_default()
    }

    /// The person whose words these surely are: no bot, and nobody if it was edited, since anyone
    /// with write permission may have done that.
    pub fn speaker(&self) -> Option<&str> {
        let user = self.author()?;
        let is_bot = user.kind.as_deref() == Some("Bot") || user.login.ends_with("[bot]");
        let is_edited = self.updated_at != self.created_at;
        (!is_bot && !is_edited && !self.is_marked()).then_some(&user.login)
    }

    fn author(&self) -> Option<&User> {
        self.user.as_ref()?.as_ref()
    }

    fn is_marked(&self) -> bool {
        self.text().starts_with(MARKER)
    }

    fn is_by(&self, login: &str) -> bool {
        self.author()
            .is_some_and(|user| user.login.eq_ignore_ascii_case(login))
    }

    /// The run that wrote one of our comments, and what it said.
    fn run_and_content(&self) -> (Option<u64>, &str) {
        let rest = self.text().strip_prefix(MARKER).unwrap_or_default().trim();
        let stamped = rest.strip_prefix(RUN_OPENS);
        match stamped.and_then(|stamped| stamped.split_once(RUN_CLOSES)) {
            Some((run, content)) => (run.parse().ok(), content.trim()),
            None => (None, rest),
        }
    }
}

/// What our comment should say.
pub struct Draft<'a> {
    pub content: &'a str,
    pub run_id: Option<u64>,
    /// Whether to open a comment if we have none yet.
    pub may_open: bool,
    pub replaces: Replaces,
}

/// Whether a draft takes the place of the comment that we have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Replaces {
    Always,
    /// Only if both begin with the same line.
    UnderOneHeadline,
    Never,
}

impl Draft<'_> {
    /// GitHub refuses more than 65,536 characters.
    pub const LIMIT_BYTES: usize = 59_900;

    fn body(&self) -> serde_json::Value {
        let stamp = self
            .run_id
            .map(|run| format!("{RUN_OPENS}{run}{RUN_CLOSES}\n"));
        json!({"body": format!("{MARKER}\n{}{}", stamp.unwrap_or_default(), self.content)})
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Published {
    Created,
    /// Created, but under a login that the next run will not know for ours.
    CreatedAs(String),
    Updated,
    Unchanged,
    NotOpened,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub enum Reaction {
    #[serde(rename = "+1")]
    ThumbsUp,
    #[serde(rename = "confused")]
    Confused,
}

impl Client {
    /// All comments of a pull request, oldest first.
    pub fn comments(&self, number: u64) -> Result<Vec<Comment>> {
        let route = format!("issues/{number}/comments?per_page=100");
        let mut comments: Vec<Comment> = self.list(self.repository_url(route))?;
        comments.sort_by_key(|comment| comment.id);
        comments.dedup_by_key(|comment| comment.id);
        Ok(comments)
    }

    pub fn react(&self, comment: u64, reaction: Reaction) -> Result<()> {
        let url = self.repository_url(format_args!("issues/comments/{comment}/reactions"));
        let call = Call::write(Method::POST, url, json!({"content": reaction}));
        self.send(&call).map(drop)
    }

    /// Whether a run later than `run_id` wrote our comment.
    pub fn is_superseded(&self, comments: &[Comment], run_id: Option<u64>) -> Result<bool> {
        let writer = self
            .ours(comments)?
            .and_then(|ours| ours.run_and_content().0);
        Ok(writer.zip(run_id).is_some_and(|(writer, us)| writer > us))
    }

    /// Makes our one comment say what `draft` says. `comments` are those of the pull request.
    pub fn publish(&self, number: u64, comments: &[Comment], draft: &Draft) -> Result<Published> {
        if let Some(published) = self.update(comments, draft)? {
            return Ok(published);
        }
        if !draft.may_open {
            return Ok(Published::NotOpened);
        }
        let url = self.repository_url(format_args!("issues/{number}/comments"));
        let call = Call {
            repeatable: false,
            ..Call::write(Method::POST, url, draft.body())
        };
        let mut pauses = pauses();
        loop {
            let error = match self.send(&call) {
                Ok(reply) => return Ok(self.created(reply.json().ok())),
                Err(error) if error.code() == UNAVAILABLE => error,
                Err(error) => return Err(error),
            };
            // The comment may have been made all the same, so look before posting again.
            let pause = pauses.next();
            std::thread::sleep(pause.unwrap_or_default());
            match self.update(&self.comments(number)?, draft)? {
                Some(Published::Unchanged) => return Ok(Published::Created),
                Some(published) => return Ok(published),
                None if pause.is_none() => return Err(error),
                None => {}
            }
        }
    }

    /// `None` if we have no comment, or it has just been deleted.
    fn update(&self, comments: &[Comment], draft: &Draft) -> Result<Option<Published>> {
        let Some(ours) = self.ours(comments)? else {
            return Ok(None);
        };
        let (_, content) = ours.run_and_content();
        let is_same = content.replace("\r\n", "\n") == draft.content.trim();
        let may_replace = match draft.replaces {
            Replaces::Always => true,
            Replaces::UnderOneHeadline => content.lines().next() == draft.content.lines().next(),
            Replaces::Never => false,
        };
        if is_same || !may_replace || self.is_superseded(comments, draft.run_id)? {
            return Ok(Some(Published::Unchanged));
        }
        let edited = self.edit(ours, draft.body())?;
        Ok(edited.then_some(Published::Updated))
    }

    /// Runs that overlap can each open a comment. All but the first lose their marker and figures.
    pub fn retire_duplicates(&self, comments: &[Comment]) -> Result<()> {
        let marked = || comments.iter().filter(|comment| comment.is_marked());
        if marked().count() < 2 {
            return Ok(());
        }
        let login = self.login()?;
        for duplicate in marked().filter(|comment| comment.is_by(login)).skip(1) {
            self.edit(duplicate, json!({"body": RETIRED}))?;
        }
        Ok(())
    }

    /// False if it has just been deleted.
    fn edit(&self, comment: &Comment, body: serde_json::Value) -> Result<bool> {
        let url = self.repository_url(format_args!("issues/comments/{}", comment.id));
        let call = Call::write(Method::PATCH, url, body);
        Ok(found(self.send(&call))?.is_some())
    }

    fn ours<'a>(&self, comments: &'a [Comment]) -> Result<Option<&'a Comment>> {
        if !comments.iter().any(Comment::is_marked) {
            return Ok(None);
        }
        let login = self.login()?;
        let marked = || comments.iter().filter(|comment| comment.is_marked());
        let unattributed = || marked().find(|comment| comment.user.is_none());
        Ok(marked()
            .find(|comment| comment.is_by(login))
            .or_else(unattributed))
    }

    fn created(&self, comment: Option<Comment>) -> Published {
        let is_unexpected = |author: &str| match self.login.get() {
            None if author == ACTIONS_BOT => false,
            _ => self
                .login()
                .is_ok_and(|login| !login.eq_ignore_ascii_case(author)),
        };
        match comment.and_then(|comment| comment.user.flatten()) {
            Some(User { login, .. }) if is_unexpected(&login) => Published::CreatedAs(login),
            _ => Published::Created,
        }
    }

    fn login(&self) -> Result<&str> {
        if let Some(login) = self.login.get() {
            return Ok(login);
        }
        let user = match self.send(&Call::get(self.url("user"))) {
            Ok(reply) => reply.json::<User>().ok(),
            Err(error) if [REFUSED, NOT_FOUND].contains(&error.code()) => None,
            Err(error) => return Err(error),
        };
        let login = user.map_or_else(|| ACTIONS_BOT.to_owned(), |user| user.login);
        Ok(self.login.get_or_init(|| login))
    }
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
        let (same, later) = ("2026-03-02T10:00:00+01:00", "2026-03-02T09:00:01Z");
        assert_eq!(comment("ann", "/decide", same).speaker(), Some("ann"));
        assert_eq!(comment("ann", "/decide", later).speaker(), None);
        assert_eq!(comment("ci[bot]", "/decide", same).speaker(), None);
        assert_eq!(comment("ann", MARKER, same).speaker(), None);
    }

    #[test]
    fn the_run_is_no_part_of_the_content() {
        for run_id in [None, Some(7)] {
            let draft = Draft {
                content: "### Cost\n",
                run_id,
                may_open: true,
                replaces: Replaces::Always,
            };
            let body = draft.body();
            let posted = comment(
                "ann",
                body["body"].as_str().unwrap(),
                "2026-03-02T09:00:00Z",
            );
            assert_eq!(posted.run_and_content(), (run_id, "### Cost"));
        }
    }
}
