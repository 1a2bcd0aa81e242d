//! Which failures are worth another try, and after how long.

use std::time::Duration;

use ::http::{HeaderMap, StatusCode};

const SECONDARY_LIMIT_WAIT: Duration = Duration::from_secs(60);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// The request was turned away unread, so any request may be sent again after this long.
    RateLimit(Duration),
    /// The request may or may not have taken effect.
    Uncertain,
    /// Trying again would change nothing.
    Final,
}

impl Fault {
    /// Rate limits and refusals share their statuses; only headers and wording tell them apart.
    pub fn of(status: StatusCode, headers: &HeaderMap, message: &str, now: u64) -> Self {
        let number = |name| headers.get(name)?.to_str().ok()?.trim().parse::<u64>().ok();
        if status.is_server_error() || status == StatusCode::REQUEST_TIMEOUT {
            return Self::Uncertain;
        }
        if !matches!(status.as_u16(), 403 | 429) {
            return Self::Final;
        }
        if let Some(seconds) = number("retry-after") {
            return Self::RateLimit(Duration::from_secs(seconds));
        }
        if let (Some(0), Some(reset)) =
            (number("x-ratelimit-remaining"), number("x-ratelimit-reset"))
        {
            return Self::RateLimit(Duration::from_secs(reset.saturating_sub(now).max(1)));
        }
        if status == StatusCode::TOO_MANY_REQUESTS || message.to_lowercase().contains("rate limit")
        {
            return Self::RateLimit(SECONDARY_LIMIT_WAIT);
        }
        Self::Final
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fault(status: u16, headers: &[(&'static str, &str)], message: &str) -> Fault {
        let headers = headers
            .iter()
            .map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
        Fault::of(
            status.try_into().unwrap(),
            &headers.collect(),
            message,
            1000,
        )
    }

    #[test]
    fn a_limit_waits_as_long_as_the_server_says() {
        let wait = |seconds| Fault::RateLimit(Duration::from_secs(seconds));
        let spent = [
            ("x-ratelimit-remaining", "0"),
            ("x-ratelimit-reset", "1030"),
        ];
        assert_eq!(
            fault(403, &[("retry-after", "7"), spent[0], spent[1]], ""),
            wait(7)
        );
        assert_eq!(fault(403, &spent, ""), wait(30));
        assert_eq!(fault(403, &[], "You hit a secondary rate limit"), wait(60));
        assert_eq!(fault(429, &[], ""), wait(60));
    }

    #[test]
    fn a_refusal_is_final_and_a_server_fault_is_uncertain() {
        let unspent = [
            ("x-ratelimit-remaining", "9"),
            ("x-ratelimit-reset", "1030"),
        ];
        assert_eq!(
            fault(403, &unspent, "Resource not accessible"),
            Fault::Final
        );
        assert_eq!(fault(422, &[], ""), Fault::Final);
        assert_eq!(fault(502, &[], ""), Fault::Uncertain);
    }
}
