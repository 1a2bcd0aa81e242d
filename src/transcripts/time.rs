//! Times, in each spelling that transcripts use.

use std::ops::Range;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

use super::json::Json;
use super::log::Millis;

/// As seconds this is the year 5138, and as milliseconds 1973.
const LEAST_MILLIS: i64 = 100_000_000_000;

/// The years 2001 to 2099. Any other time is a clock that was not set, or another unit.
const PLAUSIBLE: Range<Millis> = 978_307_200_000..4_102_444_800_000;

/// RFC 3339, the same without a zone (taken as UTC), or Unix seconds or milliseconds.
pub fn parse(value: Json) -> Option<Millis> {
    if !value.exists() {
        return None;
    }
    match value.word().contains(':') {
        true => parse_parts(value.word(), None),
        false => parse_parts(value.word(), value.integer()),
    }
}

/// The same for a value that is a text or a number.
pub fn parse_parts(text: &str, number: Option<i64>) -> Option<Millis> {
    let unix = || match number? {
        seconds @ ..LEAST_MILLIS => Timestamp::from_second(seconds).ok(),
        millis => Timestamp::from_millisecond(millis).ok(),
    };
    let civil = || {
        Offset::UTC
            .to_timestamp(text.parse::<DateTime>().ok()?)
            .ok()
    };
    let time = text.parse().ok().or_else(unix).or_else(civil)?;
    Some(time.as_millisecond()).filter(|millis| PLAUSIBLE.contains(millis))
}

pub fn timestamp(millis: Millis) -> Timestamp {
    Timestamp::from_millisecond(millis).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::super::json::Parser;
    use super::*;

    #[test]
    fn each_spelling_gives_the_same_time() {
        for text in [
            r#""2026-03-02T09:00:00.000Z""#,
            r#""2026-03-02T10:00:00+01:00""#,
            r#""2026-03-02 09:00:00""#,
            "1772442000",
            "1772442000000",
        ] {
            let time = parse(Parser::default().parse(text).unwrap());
            assert_eq!(time, Some(1_772_442_000_000), "{text}");
        }
    }

    #[test]
    fn an_impossible_time_is_no_time() {
        for text in [
            r#""1970-01-01T00:00:07Z""#,
            r#""9999-01-01T00:00:00Z""#,
            "-1",
        ] {
            assert_eq!(
                parse(Parser::default().parse(text).unwrap()),
                None,
                "{text}"
            );
        }
    }
}
