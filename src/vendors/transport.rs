//! One JSON request to one vendor: its address, its key and its retries.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use reqwest::header::{ACCEPT, AUTHORIZATION, HeaderMap, HeaderValue, RETRY_AFTER};
use reqwest::{StatusCode, Url};
use serde_json::Value;
use tokio::sync::Semaphore;

use super::allowance::Allowance;
use super::failure::{self, not_a_reply};
use super::wire::{Refusal, Wire};
use crate::config::VendorsConfig;
use crate::error::{Error, Result};
use crate::http::{self, Secret};
use crate::points::json;

const MAX_REPLY_BYTES: usize = 8 << 20;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const MAX_REQUESTED_WAIT: Duration = Duration::from_secs(60);

pub struct Transport {
    wire: &'static Wire,
    url: Url,
    key: Option<Secret>,
    headers: HeaderMap,
    retries: u8,
    /// Holds the limit when many callers share this vendor, as under `serve`.
    slots: Semaphore,
    client: reqwest::Client,
    runtime: tokio::runtime::Runtime,
}

struct FailedAttempt {
    error: Error,
    may_pass: bool,
    requested_wait: Option<Duration>,
}

impl Transport {
    pub fn new(wire: &'static Wire, config: &VendorsConfig) -> Result<Self> {
        let own = (wire.settings)(config);
        let table = wire.name.replace('-', "_");
        let address = wire.url(own).ok_or_else(|| {
            let variable = wire.base_variable.map(|name| format!("{name} or "));
            Error::new("vendor.no_url", "it has no address").with_hint(format!(
                "set {}`git config --global decide.vendors.{}.baseUrl URL`",
                variable.unwrap_or_default(),
                wire.name
            ))
        })?;
        let is_web = |url: &Url| matches!(url.scheme(), "http" | "https");
        let url = Url::parse(&address).ok().filter(is_web).ok_or_else(|| {
            Error::new("vendor.no_url", "its address is not an http or https URL")
                .with_hint("write it in full, such as http://127.0.0.1:8080")
        })?;
        let key = wire.key(own);
        if let (None, Some(variable)) = (&key, wire.key_variable) {
            return Err(
                Error::new("vendor.no_key", "it has no key").with_hint(format!(
                    "set {variable}, or `api_key` under [vendors.{table}] in your config file"
                )),
            );
        }

        let mut headers = HeaderMap::new();
        headers.insert(ACCEPT, HeaderValue::from_static("application/json"));
        for (name, value) in wire.headers {
            headers.insert(*name, HeaderValue::from_static(value));
        }
        if let Some(key) = &key {
            let mut bearer = HeaderValue::from_str(&format!("Bearer {}", key.expose().trim()))
                .map_err(|_| {
                    Error::new(
                        "vendor.no_key",
                        "its key holds a line break or a control character",
                    )
                    .with_hint("copy the key again")
                })?;
            bearer.set_sensitive(true);
            headers.insert(AUTHORIZATION, bearer);
        }
        let seconds = config
            .timeout_seconds
            .map_or(wire.timeout_seconds, |seconds| seconds.get());
        let timeout = Duration::from_secs(seconds.into());
        let client =
            match url.scheme() == "http" && http::is_loopback(url.host_str().unwrap_or_default()) {
                true => http::loopback_client(timeout)?,
                false => http::client(timeout)?,
            };
        Ok(Self {
            wire,
            url,
            key,
            headers,
            retries: config.retries.unwrap_or(wire.retries),
            slots: Semaphore::new(wire.concurrency(config)),
            client,
            runtime: http::runtime()?,
        })
    }

    pub fn block_on<T>(&self, work: impl Future<Output = T>) -> T {
        self.runtime.block_on(work)
    }

    pub async fn post(&self, body: &Value, allowance: &Allowance<'_>) -> Result<Value> {
        let _slot = self.slots.acquire().await;
        let mut waits = ExponentialBuilder::new()
            .with_min_delay(FIRST_WAIT)
            .with_max_delay(self.wire.max_wait)
            .with_max_times(self.retries.into())
            .build();
        loop {
            allowance.spend()?;
            let failed = match self.attempt(body).await {
                Ok(reply) => return Ok(reply),
                Err(failed) => failed,
            };
            let Some(wait) = waits.next().filter(|_| failed.may_pass) else {
                return Err(failed.error);
            };
            let wait = (failed.requested_wait).unwrap_or(wait.mul_f64(1.0 - fastrand::f64() / 4.0));
            tracing::debug!(
                vendor = self.wire.name,
                code = failed.error.code(),
                ?wait,
                "may retry"
            );
            if !allowance.wait_to_retry(wait).await {
                return Err(failed.error);
            }
        }
    }

    async fn attempt(&self, body: &Value) -> Result<Value, FailedAttempt> {
        let broken = |cause| FailedAttempt {
            error: failure::broken(&self.url, cause),
            may_pass: true,
            requested_wait: None,
        };
        let request = self
            .client
            .post(self.url.clone())
            .headers(self.headers.clone());
        let mut response = request.json(body).send().await.map_err(broken)?;
        let lasting = |error| FailedAttempt {
            error,
            may_pass: false,
            requested_wait: None,
        };
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(broken)? {
            bytes.extend(chunk);
            if bytes.len() > MAX_REPLY_BYTES {
                return Err(lasting(not_a_reply("its reply is larger than 8 MiB")));
            }
        }
        let status = response.status();
        let headers = response.headers();
        tracing::debug!(vendor = self.wire.name, %status, bytes = bytes.len(), "replied");
        let parsed = serde_json::from_slice::<Value>(&json::respell(&bytes, as_json));
        let (status, body) = match parsed {
            Ok(reply) if status.is_success() && !self.wire.is_error(&reply) => return Ok(reply),
            Ok(body) if status.is_success() => (status_within(&body).unwrap_or(status), body),
            Ok(body) => (status, body),
            Err(cause) if status.is_success() => {
                return Err(FailedAttempt {
                    may_pass: cause.is_eof(),
                    ..lasting(not_a_reply("its reply is not whole JSON"))
                });
            }
            Err(_) => (status, String::from_utf8_lossy(&bytes).into()),
        };
        Err(FailedAttempt {
            may_pass: (self.wire.may_pass)(&Refusal {
                status: status.as_u16(),
                headers,
                body: &body,
            }),
            requested_wait: requested_wait(headers, jiff::Timestamp::now()),
            error: failure::refused(status, &body, self.key.as_ref()),
        })
    }
}

/// Python servers write these words, and one of them must not spoil a whole batch.
fn as_json(word: &[u8]) -> Option<&[u8]> {
    match word {
        b"NaN" | b"Infinity" => Some(b"null"),
        // The logprob of an impossible token, as OpenAI writes it.
        b"-Infinity" => Some(b"-9999.0"),
        _ => None,
    }
}

/// A gateway that has sent its 200 already puts the real status in the body.
fn status_within(body: &Value) -> Option<StatusCode> {
    let code = body["error"]["code"]
        .as_u64()
        .filter(|code| (400..600).contains(code))?;
    StatusCode::from_u16(code.try_into().ok()?).ok()
}

fn requested_wait(headers: &HeaderMap, now: jiff::Timestamp) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let number = |name: &str| header(name)?.trim().parse::<f64>().ok();
    let until_date = || {
        let date = jiff::fmt::rfc2822::parse(header(RETRY_AFTER.as_str())?).ok()?;
        Some(date.timestamp().duration_since(now).as_secs_f64().max(0.0))
    };
    let seconds = (number("retry-after-ms").map(|milliseconds| milliseconds / 1e3))
        .or_else(|| number(RETRY_AFTER.as_str()))
        .or_else(until_date)?;
    Duration::try_from_secs_f64(seconds)
        .ok()
        .filter(|wait| *wait <= MAX_REQUESTED_WAIT)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_requested_wait_is_read_in_each_spelling_up_to_a_minute() {
        let now = "2026-03-02T09:00:00Z".parse().unwrap();
        for (name, value, milliseconds) in [
            ("retry-after-ms", "250", Some(250)),
            ("retry-after", "2", Some(2000)),
            ("retry-after", "Mon, 02 Mar 2026 09:00:07 GMT", Some(7000)),
            ("retry-after", "61", None),
            ("retry-after", "-1", None),
            ("retry-after", "NaN", None),
        ] {
            let headers = HeaderMap::from_iter([(name.parse().unwrap(), value.parse().unwrap())]);
            assert_eq!(
                requested_wait(&headers, now),
                milliseconds.map(Duration::from_millis),
                "{value}"
            );
        }
    }
}
