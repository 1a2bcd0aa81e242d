//! The warning for each fault of a transcript.

use std::collections::HashMap;
use std::path::Path;

use super::counts::MAX_TOKENS;
use super::faults::{Fault, Tally};
use super::json::{MAX_DEPTH, MAX_VALUES};
use super::log::Log;
use super::records::{MAX_RECORD_BYTES, has_extension};
use crate::error::Error;
use crate::text;

/// Further warnings with one code are summed up, so that they do not bury the result.
const SHOWN_PER_CODE: usize = 3;

/// A reply that was stopped, or is under way, has no counts either.
const MOST_ABORTED_REPLIES: usize = 2;

pub const CHANGED_FORMAT: &str =
    "the agent's format may have changed: update git-decide, and report it if that does not help";

pub fn of<'a>(path: &'a Path, log: &'a Log) -> impl Iterator<Item = Error> + 'a {
    let applies = |tally: &&Tally| match tally.fault {
        Fault::UnknownRecord => log.requests.is_empty() && log.marks.is_empty(),
        Fault::NoUsage => log.totals.is_empty() && lacks_counts(log),
        _ => true,
    };
    let tallies = log.faults.0.iter().filter(applies);
    tallies.map(move |tally| match has_extension(path, "jsonl") {
        true => warning(tally).at_line(path, tally.first_line),
        false => warning(tally).in_file(path),
    })
}

/// Whether no reply has counts, in the whole file or in one of its longer conversations.
fn lacks_counts(log: &Log) -> bool {
    let mut replies = vec![(0, false); log.conversations.len()];
    for request in &log.requests {
        let (number, explained) = &mut replies[request.place.conversation as usize];
        *number += usize::from(request.model.is_some());
        *explained |= request.is_billed() || request.failed;
    }
    let unexplained = || replies.iter().filter(|(_, explained)| !explained);
    unexplained().count() == replies.len()
        || unexplained().any(|&(number, _)| number > MOST_ABORTED_REPLIES)
}

fn warning(tally: &Tally) -> Error {
    let records = text::count(tally.times, "record");
    let rest_counted = "the rest is counted; a request in what was skipped is not";
    match tally.fault {
        Fault::Malformed => Error::new(
            "transcript.damaged",
            format!("skipped {records} of broken JSON"),
        )
        .with_hint(rest_counted),
        Fault::TooDeep => Error::new(
            "transcript.too_deep",
            format!("skipped {records} nested more than {MAX_DEPTH} deep"),
        )
        .with_hint(rest_counted),
        Fault::TooLarge => Error::new(
            "transcript.too_large",
            format!(
                "skipped {records} of more than {} MiB or {MAX_VALUES} values",
                MAX_RECORD_BYTES >> 20
            ),
        )
        .with_hint(rest_counted),
        Fault::NotUtf8 => Error::new(
            "transcript.not_utf8",
            format!("found invalid UTF-8 in {records}"),
        )
        .with_hint("what could be read is counted; if the file was converted, save it as UTF-8"),
        Fault::UnknownUsage => Error::new(
            "transcript.unknown_format",
            format!("skipped token counts of an unknown form in {records}"),
        )
        .with_hint(CHANGED_FORMAT),
        Fault::Absurd => Error::new(
            "transcript.damaged",
            format!("skipped {records} with more than {MAX_TOKENS} tokens"),
        )
        .with_hint(rest_counted),
        Fault::UnknownRecord => Error::new(
            "transcript.unknown_format",
            format!("found nothing but {records} of unknown type"),
        )
        .with_hint(CHANGED_FORMAT),
        Fault::NoUsage => Error::new(
            "transcript.no_usage",
            "a session in it has replies but no token counts, so its cost is unknown",
        )
        .with_hint("some providers report none; if yours does, update git-decide"),
    }
}

/// Keeps the first few warnings of each code, and counts the others.
pub fn abridge(warnings: Vec<Error>) -> Vec<Error> {
    let mut times: HashMap<&str, usize> = HashMap::new();
    let mut shown = Vec::new();
    for warning in warnings {
        let times = times.entry(warning.code()).or_default();
        *times += 1;
        if *times <= SHOWN_PER_CODE {
            shown.push(warning);
        } else {
            tracing::debug!("{warning}");
        }
    }
    let mut times: Vec<_> = times.into_iter().collect();
    times.sort_unstable();
    for (code, times) in times.into_iter().filter(|it| it.1 > SHOWN_PER_CODE) {
        let more = text::count(times - SHOWN_PER_CODE, "more file");
        shown.push(Error::new(code, format!("the same in {more}")).with_hint("-v names them"));
    }
    shown
}
