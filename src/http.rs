//! The parts that all network clients share: TLS, time-outs, the runtime, and secrets that never print.

use std::fmt;
use std::net::IpAddr;
use std::time::Duration;

use crate::error::{Error, Result};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// A key or token. Its debug form hides it, so that no log can show it by accident.
#[derive(Clone, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
#[serde(transparent)]
pub struct Secret(String);

impl Secret {
    /// Blank counts as unset: CI passes a missing secret as an empty string.
    pub fn from_env(variable: &str) -> Option<Self> {
        env(variable).map(Self)
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}

/// A variable's trimmed value, unless it is unset or blank.
pub fn env(variable: &str) -> Option<String> {
    let value = std::env::var(variable).ok()?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// A client that follows no redirect, so that a key goes only to the host it was meant for.
pub fn client(timeout: Duration) -> Result<reqwest::Client> {
    build(reqwest::Client::builder(), timeout)
}

/// A client for plain HTTP to this machine, which needs neither a proxy nor the system's
/// certificates.
pub fn loopback_client(timeout: Duration) -> Result<reqwest::Client> {
    build(
        reqwest::Client::builder().no_proxy().tls_certs_only([]),
        timeout,
    )
}

/// Whether a URL's host, such as `localhost` or `[::1]`, is this machine.
pub fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
}

fn build(builder: reqwest::ClientBuilder, timeout: Duration) -> Result<reqwest::Client> {
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange; aws-lc is a far heavier build"
    )]
    let provider = rustls::crypto::ring::default_provider();
    // Fails only when a provider is installed already.
    let _ = provider.install_default();
    builder
        .user_agent(concat!("git-decide/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT.min(timeout))
        .timeout(timeout)
        .build()
        .map_err(|cause| {
            Error::new("http.client", format!("cannot set up HTTPS: {cause}"))
                .with_hint("check that the system's CA certificates are installed")
        })
}

/// The runtime for network work. Commands that stay offline never start one.
pub fn runtime() -> Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(|cause| Error::new("http.client", format!("cannot start networking: {cause}")))
}
