//! A failed request in words: what went wrong and what to do, and never the key or our own text.

use reqwest::{StatusCode, Url};
use serde_json::Value;

use crate::error::Error;
use crate::http::Secret;
use crate::text;

const RUN_AGAIN: &str = "answers so far are kept; run again to ask the rest";

/// Tells whether the questions that are still to be asked would fail too.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// Nothing: it lies in this question, or in the time that its request had.
    OfTheQuestion,
    /// The reply held no answer, and gave no reason.
    Unclear,
    /// They would fail too.
    Final,
}

impl Fault {
    pub fn of(error: &Error) -> Self {
        match error.code() {
            "vendor.too_large" | "vendor.unsupported" | "vendor.refused" | "engine.timeout" => {
                Self::OfTheQuestion
            }
            "vendor.no_answer"
            | "vendor.no_logprobs"
            | "vendor.low_coverage"
            | "engine.invalid_distribution"
            | "ir.invalid_probability"
            | "ir.distribution_not_normalized" => Self::Unclear,
            _ => Self::Final,
        }
    }
}

/// Whether it says anything against asking other questions.
pub fn ends_the_asking(failure: &Error) -> bool {
    Fault::of(failure) != Fault::OfTheQuestion
}

pub fn gave_up(cause: &Error, unsent: usize) -> Error {
    let unsent = text::count(unsent, "more question");
    let said = format!("{cause}; after several such replies, gave up on {unsent}");
    Error::new(cause.code(), said).with_hint(cause.hint().unwrap_or(RUN_AGAIN))
}

pub fn too_large(cause: &str) -> Error {
    Error::new("vendor.too_large", cause)
        .with_hint("shorten the state, or use a model with a larger context")
}

pub fn broken(url: &Url, cause: reqwest::Error) -> Error {
    // The rest of an address can hold a password.
    let host = url.origin().ascii_serialization();
    if cause.is_timeout() {
        Error::new("vendor.timeout", format!("{host} did not reply in time")).with_hint(format!(
            "{RUN_AGAIN}; `vendors.timeout_seconds` allows longer"
        ))
    } else {
        let cause = cause.without_url();
        let causes =
            std::iter::successors(Some(&cause as &dyn std::error::Error), |it| it.source());
        let root = causes.last().map(ToString::to_string).unwrap_or_default();
        Error::new(
            "vendor.unreachable",
            format!("no whole reply from {host}: {root}"),
        )
        .with_hint(format!("check the address and the network; {RUN_AGAIN}"))
    }
}

pub fn refused(status: StatusCode, body: &Value, key: Option<&Secret>) -> Error {
    let mut said = message(body);
    if let Some(key) = key {
        said = said.replace(key.expose().trim(), "[key]");
    }
    let cause = format!(
        "HTTP {} {}",
        status.as_u16(),
        text::shorten(said.trim(), 300)
    );
    let cause = cause.trim_end();
    let kinds = [
        &body["detail"]["error_type"],
        &body["error"]["type"],
        &body["error"]["code"],
    ];
    let overflows = [
        "max_tokens_exceeded",
        "exceed_context_size_error",
        "context_length_exceeded",
    ];
    // Anthropic gives this fault no type of its own.
    let is_too_large = said.starts_with("prompt is too long")
        || (kinds.iter()).any(|kind| overflows.iter().any(|name| *kind == name));
    match status.as_u16() {
        code if code == 413 || is_too_large => too_large(cause),
        _ if status.is_redirection() => Error::new("vendor.redirect", cause)
            .with_hint("a key never follows a redirect; set the address that it points to"),
        401 | 403 => Error::new("vendor.unauthorized", cause).with_hint("check the key"),
        402 | 429 => Error::new("vendor.limited", cause).with_hint(format!(
            "check your credit, or lower `vendors.concurrency`; {RUN_AGAIN}"
        )),
        408 | 500.. => Error::new("vendor.unavailable", cause).with_hint(RUN_AGAIN),
        _ => {
            Error::new("vendor.rejected", cause).with_hint("check the address and the model's name")
        }
    }
}

pub fn not_a_reply(cause: &str) -> Error {
    Error::new("vendor.bad_reply", cause).with_hint("check that the address is this vendor's API")
}

pub fn timed_out() -> Error {
    Error::new("engine.timeout", "the request's time ran out")
        .with_hint("ask fewer questions at once, or use a faster vendor")
}

/// The vendor's own words. Of a validation error only the place and the rule: the rest echoes us.
fn message(body: &Value) -> String {
    let places = [
        "",
        "/error",
        "/error/message",
        "/message",
        "/detail",
        "/detail/message",
        "/detail/error_type",
    ];
    if let Some(said) = places
        .iter()
        .find_map(|place| body.pointer(place)?.as_str())
    {
        return said.to_owned();
    }
    let problems = body["detail"].as_array().into_iter().flatten();
    let problems = problems.map(|it| {
        format!(
            "{} at {}",
            it["msg"].as_str().unwrap_or("invalid"),
            it["loc"]
        )
    });
    problems.collect::<Vec<_>>().join("; ")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_oversized_prompt_fails_only_its_own_question() {
        let refusal = |message| {
            let body = json!({"error": {"type": "invalid_request_error", "message": message}});
            refused(StatusCode::BAD_REQUEST, &body, None)
        };
        let oversized = refusal("prompt is too long: 210000 tokens > 200000 maximum");
        assert_eq!(oversized.code(), "vendor.too_large");
        assert!(!ends_the_asking(&oversized));
        assert!(ends_the_asking(&refusal("no such model")));
    }

    #[test]
    fn a_validation_error_does_not_echo_the_state() {
        let body =
            json!({"detail": [{"loc": ["body", "state"], "msg": "Too long", "input": "secret"}]});
        assert_eq!(message(&body), r#"Too long at ["body","state"]"#);
    }
}
