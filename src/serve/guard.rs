//! Decides who may call the server.
//!
//! Loopback is not private from a browser: any page can send it a request, and by rebinding a name
//! can read the reply. The first carries an `Origin`, the second a foreign `Host`.

use std::net::SocketAddr;

use axum::http::HeaderMap;
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN};
use axum::http::uri::Authority;
use sha2::{Digest, Sha256};

use crate::error::{Error, Result};
use crate::http::{self, Secret};

pub const TOKEN_VARIABLE: &str = "GIT_DECIDE_SERVE_TOKEN";

pub struct Guard {
    token: Option<Secret>,
    is_on_loopback: bool,
}

impl Guard {
    pub fn new(address: SocketAddr, token: Option<Secret>) -> Result<Self> {
        let is_on_loopback = address.ip().is_loopback();
        if !is_on_loopback && token.is_none() {
            let cause = format!("other machines can reach {address}, and no token is set");
            return Err(Error::new("usage.token_required", cause).with_hint(format!(
                "set {TOKEN_VARIABLE} to a long random string, or listen on 127.0.0.1"
            )));
        }
        Ok(Self {
            token,
            is_on_loopback,
        })
    }

    /// Beyond loopback the server cannot know its own names, and the token stands in for them.
    pub fn check_source(&self, headers: &HeaderMap) -> Result<()> {
        let host = headers
            .get(HOST)
            .and_then(|host| host.to_str().ok())
            .unwrap_or_default();
        if self.is_on_loopback && !names_loopback(host) {
            return Err(Error::new(
                "serve.forbidden",
                "the Host header does not name this machine",
            )
            .with_hint("call the server as 127.0.0.1 or localhost"));
        }
        if headers
            .get_all(ORIGIN)
            .iter()
            .any(|origin| *origin != format!("http://{host}"))
        {
            return Err(
                Error::new("serve.forbidden", "web pages may not call this server")
                    .with_hint("send no Origin header"),
            );
        }
        Ok(())
    }

    pub fn check_token(&self, headers: &HeaderMap) -> Result<()> {
        let Some(token) = &self.token else {
            return Ok(());
        };
        let offered = headers
            .get(AUTHORIZATION)
            .and_then(|value| value.to_str().ok()?.split_once(' '));
        // Digests are compared, so that the time taken says nothing about the token.
        let is_right = offered.is_some_and(|(scheme, offered)| {
            scheme.eq_ignore_ascii_case("bearer")
                && Sha256::digest(offered.trim()) == Sha256::digest(token.expose())
        });
        if is_right {
            return Ok(());
        }
        Err(
            Error::new("serve.unauthorized", "the token is missing or wrong")
                .with_hint("send `Authorization: Bearer TOKEN`"),
        )
    }
}

fn names_loopback(host: &str) -> bool {
    host.parse::<Authority>()
        .is_ok_and(|authority| http::is_loopback(authority.host()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_names_pass_for_loopback() {
        for host in ["localhost", "LocalHost:7878", "127.0.0.1:1", "[::1]:7878"] {
            assert!(names_loopback(host), "{host}");
        }
        for host in [
            "",
            "example.com",
            "localhost.example.com",
            "127.0.0.1.example.com:80",
        ] {
            assert!(!names_loopback(host), "{host}");
        }
    }

    #[test]
    fn beyond_loopback_a_token_is_needed_and_any_host_will_do() {
        let everywhere = "0.0.0.0:0".parse().unwrap();
        assert_eq!(
            Guard::new(everywhere, None).err().unwrap().code(),
            "usage.token_required"
        );
        let guard = Guard::new(everywhere, serde_json::from_str(r#""sesame""#).unwrap()).unwrap();
        let headers = HeaderMap::from_iter([(HOST, "decide.example.com".parse().unwrap())]);
        assert!(guard.check_source(&headers).is_ok());
        assert!(guard.check_token(&headers).is_err());
    }
}
