//! Sends requests through octocrab, which also reads the pages of a list.
//!
//! Its retries are off: they repeat a POST, never pause after a server fault, and wait for a rate
//! limit however long it lasts.

use std::cell::{Cell, OnceCell};
use std::time::Duration;

use ::http::header::{ACCEPT, AUTHORIZATION, USER_AGENT};
use ::http::{HeaderValue, Method, Request, Response, Uri};
use backon::{BackoffBuilder, ExponentialBuilder};
use octocrab::service::middleware::retry::RetryConfig;
use octocrab::{FromResponse, OctoBody, Octocrab, Page};
use reqwest::Url;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Runner;
use super::retry::Fault;
use crate::error::{Error, Result};
use crate::{http, text};

/// The code of a request that the token may not make.
pub const REFUSED: &str = "github.refused";
pub const NOT_FOUND: &str = "github.not_found";
pub(super) const REJECTED: &str = "github.rejected";
pub(super) const UNAVAILABLE: &str = "github.unavailable";

const RETRIES: usize = 3;
const MAX_PAGES: usize = 100;
/// The most that one run waits for rate limits, in all.
const MAX_WAIT: Duration = Duration::from_secs(150);

pub struct Client {
    octocrab: Octocrab,
    runtime: tokio::runtime::Runtime,
    api: Url,
    repository: String,
    authorization: HeaderValue,
    wait_left: Cell<Duration>,
    /// Whom the token posts as, once known.
    pub(super) login: OnceCell<String>,
}

/// One request, and the permission to name if it is refused.
pub(super) struct Call<'a> {
    pub method: Method,
    pub url: String,
    pub body: Option<Value>,
    pub needs: &'a str,
    /// Whether sending it twice does no more than sending it once.
    pub repeatable: bool,
}

impl Call<'static> {
    pub fn get(url: String) -> Self {
        Self {
            method: Method::GET,
            url,
            body: None,
            needs: "pull-requests: read",
            repeatable: true,
        }
    }

    pub fn write(method: Method, url: String, body: Value) -> Self {
        Self {
            method,
            url,
            body: Some(body),
            needs: "pull-requests: write",
            repeatable: true,
        }
    }
}

pub(super) struct Reply(Response<String>);

impl Reply {
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(self.0.body()).map_err(bad_reply)
    }
}

impl Client {
    /// `author` is the login that the token posts as, for tokens that cannot ask.
    pub fn new(runner: &Runner, timeout: Duration, author: Option<String>) -> Result<Self> {
        let bad_url = |cause: &dyn std::fmt::Display| {
            Error::new(
                "github.setting",
                format!("it is not a web address: {cause}"),
            )
            .at("GITHUB_API_URL")
            .with_hint("write it as https://HOST/api/v3")
        };
        let api = Url::parse(&runner.api_url).map_err(|cause| bad_url(&cause))?;
        let runtime = http::runtime()?;
        let octocrab = {
            let _inside = runtime.enter();
            let transport = http::client(timeout)?;
            Octocrab::builder()
                .add_retry_config(RetryConfig::None)
                .base_uri(api.origin().ascii_serialization())
                .and_then(|builder| builder.build_with_reqwest(transport))
                .map_err(|cause| bad_url(&root_cause(&cause)))?
        };
        Ok(Self {
            octocrab,
            runtime,
            api,
            repository: runner.repository.clone(),
            authorization: authorization(runner)?,
            wait_left: Cell::new(MAX_WAIT),
            login: author.map(OnceCell::from).unwrap_or_default(),
        })
    }

    pub(super) fn url(&self, route: &str) -> String {
        format!("{}/{route}", self.api.as_str().trim_end_matches('/'))
    }

    pub(super) fn repository_url(&self, route: impl std::fmt::Display) -> String {
        self.url(&format!("repos/{}/{route}", self.repository))
    }

    pub(super) fn send(&self, call: &Call) -> Result<Reply> {
        let mut pauses = pauses();
        loop {
            let (fault, error) = match self.send_once(call) {
                Ok(reply) if reply.0.status().is_success() => return Ok(reply),
                Ok(reply) => explain(call, &reply),
                Err(cause) => (Fault::Uncertain, unavailable(call, &root_cause(&cause))),
            };
            let pause = match (fault, pauses.next()) {
                (Fault::Uncertain, Some(pause)) if call.repeatable => pause,
                (Fault::RateLimit(wait), Some(_)) if wait <= self.wait_left.get() => {
                    self.wait_left.set(self.wait_left.get() - wait);
                    wait
                }
                _ => return Err(error),
            };
            tracing::debug!(%error, ?pause, "trying again");
            std::thread::sleep(pause);
        }
    }

    /// Every item of a paged list. A list cut short is an error: it could hide our comment.
    pub(super) fn list<T: DeserializeOwned>(&self, first_page: String) -> Result<Vec<T>> {
        let mut items = Vec::new();
        let mut call = Call::get(first_page);
        for _ in 0..MAX_PAGES {
            let page = Page::<T>::from_response(self.send(&call)?.0.map(OctoBody::from));
            let page = self.runtime.block_on(page);
            let page = page.map_err(|cause| bad_reply(root_cause(&cause)))?;
            items.extend(page.items);
            match page.next.and_then(|next| on_origin(&self.api, &next)) {
                Some(next) => call.url = next.into(),
                None => return Ok(items),
            }
        }
        Err(Error::new(
            "github.too_many_pages",
            format!("{} has more than {MAX_PAGES} pages", describe(&call)),
        )
        .with_hint("carry on in a new pull request"))
    }

    fn send_once(&self, call: &Call) -> octocrab::Result<Reply> {
        let request = Request::builder()
            .method(call.method.clone())
            .uri(&call.url)
            .header(ACCEPT, "application/vnd.github+json, application/json")
            .header(
                USER_AGENT,
                concat!("git-decide/", env!("CARGO_PKG_VERSION")),
            )
            .header(AUTHORIZATION, self.authorization.clone());
        let request = self.octocrab.build_request(request, call.body.as_ref())?;
        self.runtime.block_on(async {
            let response = self.octocrab.execute(request).await?;
            tracing::debug!(status = %response.status(), "{}", describe(call));
            let mut reply = Response::new(String::new());
            *reply.status_mut() = response.status();
            *reply.headers_mut() = response.headers().clone();
            *reply.body_mut() = self.octocrab.body_to_string(response).await?;
            Ok(Reply(reply))
        })
    }
}

/// Turns "not found" into `None`.
pub(super) fn found<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.code() == NOT_FOUND => Ok(None),
        other => other.map(Some),
    }
}

/// The pause before each retry.
pub(super) fn pauses() -> impl Iterator<Item = Duration> {
    ExponentialBuilder::new()
        .with_min_delay(Duration::from_millis(400))
        .with_max_times(RETRIES)
        .with_jitter()
        .build()
}

fn authorization(runner: &Runner) -> Result<HeaderValue> {
    let unusable = |cause| {
        Error::new("github.token", cause)
            .at("GITHUB_TOKEN")
            .with_hint("give the step `env: { GITHUB_TOKEN: ${{ github.token }} }`")
    };
    let token = runner
        .token
        .as_ref()
        .ok_or_else(|| unusable("it is not set"))?;
    let mut header = HeaderValue::from_str(&format!("Bearer {}", token.expose()))
        .map_err(|_| unusable("it holds characters that no token has"))?;
    header.set_sensitive(true);
    Ok(header)
}

fn explain(call: &Call, reply: &Reply) -> (Fault, Error) {
    let status = reply.0.status();
    let body: Value = reply.json().unwrap_or_default();
    let message = text::shorten(body["message"].as_str().unwrap_or_default(), 200);
    let now = u64::try_from(jiff::Timestamp::now().as_second()).unwrap_or_default();
    let fault = Fault::of(status, reply.0.headers(), &message, now);
    let said = format!("{} {message}", status.as_u16());
    let cause = format!("{} gave {}", describe(call), said.trim_end());
    let grant = format!("add `{}` to the job's `permissions`", call.needs);
    let error = match (fault, status.as_u16()) {
        (Fault::Uncertain, _) => unavailable(call, said.trim_end()),
        (Fault::RateLimit(wait), _) => Error::new("github.rate_limited", cause)
            .with_hint(format!("run the job again in {} s", wait.as_secs())),
        (_, 401) => {
            Error::new("github.token", cause).with_hint("check that the token is still valid")
        }
        (_, 403) => Error::new("github.refused", cause).with_hint(grant),
        (_, 404 | 410) => Error::new("github.not_found", cause)
            .with_hint(format!("check GITHUB_REPOSITORY, and {grant}")),
        _ => Error::new("github.rejected", cause).with_hint("check GITHUB_API_URL"),
    };
    (fault, error)
}

fn bad_reply(cause: impl std::fmt::Display) -> Error {
    let cause = format!("cannot read the API's reply: {cause}");
    Error::new("github.bad_reply", cause)
        .with_hint("check that GITHUB_API_URL names the API, not the web site")
}

fn unavailable(call: &Call, cause: &str) -> Error {
    Error::new(
        "github.unavailable",
        format!("{} failed: {cause}", describe(call)),
    )
    .with_hint("run the job again; if it keeps failing, check GITHUB_API_URL")
}

fn describe(call: &Call) -> String {
    let url = Url::parse(&call.url);
    format!("{} {}", call.method, url.as_ref().map_or("", Url::path))
}

/// octocrab's own messages end in a backtrace; the innermost cause is the one worth reading.
fn root_cause(error: &dyn std::error::Error) -> String {
    match error.source() {
        Some(inner) => root_cause(inner),
        None => error.to_string().lines().take(1).collect(),
    }
}

/// Refuses a link to another origin, so that the token goes nowhere else.
fn on_origin(api: &Url, link: &Uri) -> Option<Url> {
    let url = api.join(&link.to_string()).ok()?;
    (url.origin() == api.origin()).then_some(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paging_stays_on_the_origin_of_the_api() {
        let api = Url::parse("https://git.example/api/v3").unwrap();
        let next = |link: &str| on_origin(&api, &link.parse().unwrap()).map(String::from);
        assert_eq!(next("/c?page=3").unwrap(), "https://git.example/c?page=3");
        assert_eq!(next("https://other.example/c"), None);
        assert_eq!(next("http://git.example/c"), None);
    }
}
