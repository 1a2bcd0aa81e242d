//! Sends requests through octocrab, with bounded retries and paging.
//!
//! octocrab's own retries are off, as they repeat a POST and ignore `retry-after`.

use std::cell::{Cell, OnceCell};
use std::time::Duration;

use ::http::header::{ACCEPT, AUTHORIZATION, LINK, USER_AGENT};
use ::http::{HeaderMap, HeaderValue, Method, Request, StatusCode};
use backon::{BackoffBuilder, ExponentialBuilder};
use octocrab::Octocrab;
use octocrab::service::middleware::retry::RetryConfig;
use reqwest::Url;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Runner;
use super::retry::Fault;
use crate::error::{Error, Result};
use crate::{http, text};

/// The code of a request that the token may not make.
pub const REFUSED: &str = "github.refused";
pub(super) const NOT_FOUND: &str = "github.not_found";
pub(super) const REJECTED: &str = "github.rejected";
pub(super) const UNAVAILABLE: &str = "github.unavailable";

const RETRIES: usize = 3;
const MAX_PAGES: usize = 100;
/// The most that one run waits for rate limits, in all.
const PATIENCE: Duration = Duration::from_secs(150);

pub struct Client {
    octocrab: Octocrab,
    runtime: tokio::runtime::Runtime,
    api: Url,
    repository: String,
    authorization: HeaderValue,
    patience: Cell<Duration>,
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

pub(super) struct Reply {
    status: StatusCode,
    headers: HeaderMap,
    body: String,
}

impl Reply {
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(&self.body).map_err(|cause| {
            Error::new(
                "github.bad_reply",
                format!("cannot read the API's reply: {cause}"),
            )
            .with_hint("check that GITHUB_API_URL names the API, not the web site")
        })
    }

    fn message(&self) -> String {
        let body: Value = self.json().unwrap_or_default();
        text::shorten(body["message"].as_str().unwrap_or_default(), 200).into_owned()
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
            patience: Cell::new(PATIENCE),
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
                Ok(reply) if reply.status.is_success() => return Ok(reply),
                Ok(reply) => explain(call, &reply),
                Err(cause) => (Fault::Uncertain, unavailable(call, &root_cause(&cause))),
            };
            let pause = match (fault, pauses.next()) {
                (Fault::Uncertain, Some(pause)) if call.repeatable => pause,
                (Fault::RateLimit(wait), Some(_)) if wait <= self.patience.get() => {
                    self.patience.set(self.patience.get() - wait);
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
        let (mut items, mut call) = (Vec::new(), Call::get(first_page));
        for _ in 0..MAX_PAGES {
            let reply = self.send(&call)?;
            items.extend(reply.json::<Vec<T>>()?);
            match next_page(&reply.headers, &self.api) {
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
            let (status, headers) = (response.status(), response.headers().clone());
            tracing::debug!(%status, "{}", describe(call));
            let body = self.octocrab.body_to_string(response).await?;
            Ok(Reply {
                status,
                headers,
                body,
            })
        })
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
    let message = reply.message();
    let now = u64::try_from(jiff::Timestamp::now().as_second()).unwrap_or_default();
    let fault = Fault::of(reply.status, &reply.headers, &message, now);
    let said = format!("{} {message}", reply.status.as_u16());
    let cause = format!("{} gave {}", describe(call), said.trim_end());
    let grant = format!("add `{}` to the job's `permissions`", call.needs);
    let error = match (fault, reply.status.as_u16()) {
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
fn root_cause(error: &octocrab::Error) -> String {
    let mut cause: &dyn std::error::Error = error;
    while let Some(inner) = cause.source() {
        cause = inner;
    }
    cause
        .to_string()
        .lines()
        .next()
        .unwrap_or_default()
        .to_owned()
}

/// The next page, if it is on the API's own origin: the token goes nowhere else.
fn next_page(headers: &HeaderMap, api: &Url) -> Option<Url> {
    let values = headers.get_all(LINK).into_iter();
    let mut links = values.flat_map(|value| value.to_str().unwrap_or_default().split('<'));
    let target = links.find_map(|link| {
        let (target, parameters) = link.split_once('>')?;
        parameters.contains(r#"rel="next""#).then_some(target)
    })?;
    api.join(target)
        .ok()
        .filter(|next| next.origin() == api.origin())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paging_stays_on_the_origin_of_the_api() {
        let api = Url::parse("https://git.example/api/v3").unwrap();
        let next = |link: &str| {
            let headers = HeaderMap::from_iter([(LINK, link.parse().unwrap())]);
            next_page(&headers, &api).map(String::from)
        };
        let both = r#"<https://git.example/c?page=1>; rel="prev", <https://git.example/c?page=3>; rel="next""#;
        assert_eq!(next(both).unwrap(), "https://git.example/c?page=3");
        assert_eq!(next(r#"<https://git.example/c>; rel="last""#), None);
        assert_eq!(next(r#"<https://other.example/c>; rel="next""#), None);
        assert_eq!(next(r#"<http://git.example/c>; rel="next""#), None);
    }
}
