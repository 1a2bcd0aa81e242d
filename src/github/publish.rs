//! Finds our comment among those of a pull request, and keeps it up to date.
//!
//! Anyone can paste our marker, so a comment is ours only if it starts with the marker and we
//! wrote it, or the forge names no authors. Nothing is read back from it but the number of the run
//! that wrote it.

use ::http::Method;
use serde::Serialize;
use serde_json::json;

use super::client::{Call, Client, NOT_FOUND, REFUSED, UNAVAILABLE, found, pauses};
use super::comment::{Comment, User, marked};
use crate::error::Result;

const RETIRED: &str =
    "This was a duplicate. git-decide keeps its first comment, above, up to date.";
/// Whom `GITHUB_TOKEN` posts as. It may not ask.
const ACTIONS_BOT: &str = "github-actions[bot]";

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
            ..Call::write(Method::POST, url, marked(draft.content, draft.run_id))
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
        let may_replace = match draft.replaces {
            Replaces::Always => true,
            Replaces::UnderOneHeadline => content.lines().next() == draft.content.lines().next(),
            Replaces::Never => false,
        };
        if ours.says(draft.content) || !may_replace || self.is_superseded(comments, draft.run_id)? {
            return Ok(Some(Published::Unchanged));
        }
        let edited = self.edit(ours, marked(draft.content, draft.run_id))?;
        Ok(edited.then_some(Published::Updated))
    }

    /// Runs that overlap can each open a comment. All but the first lose their marker and figures.
    pub fn retire_duplicates(&self, comments: &[Comment]) -> Result<()> {
        let candidates = || comments.iter().filter(|comment| comment.is_marked());
        if candidates().count() < 2 {
            return Ok(());
        }
        let login = self.login()?;
        for duplicate in candidates().filter(|comment| comment.is_by(login)).skip(1) {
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
        let candidates = || comments.iter().filter(|comment| comment.is_marked());
        let unattributed = || candidates().find(|comment| comment.user.is_none());
        Ok(candidates()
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

    pub(super) fn login(&self) -> Result<&str> {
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
