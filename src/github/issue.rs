//! Keeps the team's one pinned issue up to date. As with a comment, it is ours only if it starts
//! with our marker and we wrote it.

use ::http::Method;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::client::{Call, Client, REJECTED};
use super::comment::{Comment, marked};
use crate::error::{Error, Result};
use crate::text;

const PIN: &str = "mutation($id: ID!) { pinIssue(input: {issueId: $id}) { issue { number } } }";

#[derive(Debug, Deserialize)]
pub struct Issue {
    pub number: u64,
    state: Option<String>,
    /// GitHub's name for it in GraphQL. Gitea has none.
    node_id: Option<String>,
    pull_request: Option<IgnoredAny>,
    #[serde(flatten)]
    text: Comment,
}

impl Issue {
    pub fn is_closed(&self) -> bool {
        self.state.as_deref() == Some("closed")
    }

    pub fn says(&self, content: &str) -> bool {
        self.text.says(content)
    }
}

impl Client {
    /// An open one if there is one, and the oldest of several.
    pub fn our_issue(&self) -> Result<Option<Issue>> {
        let login = self.login()?;
        let by = utf8_percent_encode(login, NON_ALPHANUMERIC);
        // `created_by` is Gitea's word for `creator`.
        let route = format!("issues?state=all&creator={by}&created_by={by}&per_page=100");
        let mut issues: Vec<Issue> = self.list(self.repository_url(route))?;
        issues
            .retain(|it| it.pull_request.is_none() && it.text.is_marked() && it.text.is_by(login));
        Ok(issues
            .into_iter()
            .min_by_key(|it| (it.is_closed(), it.number)))
    }

    /// It is not sent twice: the next run finds an issue whose reply was lost.
    pub fn open_issue(&self, title: &str, content: &str) -> Result<Issue> {
        let mut body = marked(content, None);
        body["title"] = title.into();
        let call = Call {
            repeatable: false,
            ..write(Method::POST, self.repository_url("issues"), body)
        };
        self.send(&call)?.json()
    }

    pub fn edit_issue(&self, issue: &Issue, content: &str) -> Result<()> {
        let url = self.repository_url(format_args!("issues/{}", issue.number));
        self.send(&write(Method::PATCH, url, marked(content, None)))
            .map(drop)
    }

    /// GitHub pins only through GraphQL, which reports a refusal in a successful reply.
    pub fn pin(&self, issue: &Issue) -> Result<()> {
        let Some(id) = &issue.node_id else {
            let url = self.repository_url(format_args!("issues/{}/pin", issue.number));
            return self.send(&write(Method::POST, url, json!({}))).map(drop);
        };
        let url = self
            .url("graphql")
            .replace("/api/v3/graphql", "/api/graphql");
        let query = json!({"query": PIN, "variables": {"id": id}});
        let reply: Value = self.send(&write(Method::POST, url, query))?.json()?;
        match reply["errors"][0]["message"].as_str() {
            Some(why) => Err(Error::new(REJECTED, text::shorten(why, 200))),
            None => Ok(()),
        }
    }
}

fn write(method: Method, url: String, body: Value) -> Call<'static> {
    Call {
        needs: "issues: write",
        ..Call::write(method, url, body)
    }
}
