//! Works out which days of the ledger a job needs, so that its time follows the work at hand
//! and not the ledger's age.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};
use std::ops::RangeInclusive;

use jiff::Timestamp;
use jiff::civil::Date;

use super::previous::{days_needed, shift};
use super::scope::near;
use super::{Period, Range, Scope};
use crate::analysis::{self, Advice, Snapshot, WINDOW_DAYS};
use crate::error::Result;
use crate::ledger::{Choice, Ledger, Partition, State, TEAM_PARTITION};
use crate::link::Link;
use crate::usage::day_of;

/// How long after a session its commits are looked for.
const LATE_COMMIT_DAYS: i64 = 14;
/// How far back "the usual PR" looks when the last 30 days hold too few.
const MERGED_DAYS: i64 = 90;
const ENOUGH_MERGED: usize = 10;
/// With rows on more days than this, the main job reports on the latest only.
const LONG_LEDGER_DAYS: usize = 180;

/// Reads into `state` all that a report on `scope` rests on.
pub fn load(ledger: &Ledger, state: &mut State, scope: &Scope) -> Result<()> {
    match &scope.range {
        Some(range) => {
            let spans = load_own_rows(ledger, state, range)?;
            load_around(ledger, state, spans)?;
            if let Some(near) = near(range.days()).filter(|_| range.branch.is_some()) {
                load_days(ledger, state, |day| near.contains(&day))?;
            }
        }
        None if scope.period.is_open() => return ledger.load_all(state),
        None => {
            let Period { since, until } = scope.period;
            let period = since.unwrap_or(Date::MIN)..=until.unwrap_or(Date::MAX);
            load_around(ledger, state, [period])?;
        }
    }
    load_recent(ledger, state)?;
    if let Some(last) = scope.as_of() {
        // The window ends with the last session up to that day, which may be some days earlier.
        let first = shift(last, -WINDOW_DAYS);
        load_days(ledger, state, |day| (first..=last).contains(&day))?;
        let first = recent_days(state, Some(last)).map_or(first, |days| *days.start());
        load_days(ledger, state, |day| (first..=last).contains(&day))?;
        let first = merged_since(state, first, Some(last));
        load_days(ledger, state, |day| (first..=last).contains(&day))?;
    }
    let earlier = newest_day(state).and_then(|newest| days_needed(scope.period, newest));
    let earlier = earlier.filter(|_| scope.range.is_none());
    load_days(ledger, state, |day| {
        earlier.as_ref().is_some_and(|days| days.contains(&day))
    })
}

/// Where a report should begin if the ledger is too long to read whole on every run.
pub fn start_of_long_ledger(ledger: &Ledger) -> Result<Option<Date>> {
    let is_long = ledger.days()?.len() > LONG_LEDGER_DAYS;
    Ok(recent_period(ledger)?.since.filter(|_| is_long))
}

/// From the first of the ledger's last 30 days on.
pub fn recent_period(ledger: &Ledger) -> Result<Period> {
    let newest = ledger.days()?.into_iter().max_by_key(recency());
    Ok(Period {
        since: newest.map(|day| shift(day, 1 - WINDOW_DAYS)),
        until: None,
    })
}

/// Reads these days, the days that their sessions are compared with, and their late commits.
pub fn load_around(
    ledger: &Ledger,
    state: &mut State,
    spans: impl IntoIterator<Item = RangeInclusive<Date>>,
) -> Result<()> {
    let spans = spans.into_iter().map(|span| days_around(span).into_inner());
    let spans: BTreeSet<(Date, Date)> = spans.collect();
    load_days(ledger, state, |day| {
        spans.iter().any(|(from, to)| (*from..=*to).contains(&day))
    })
}

/// The days that `load_around` reads for one span.
pub fn days_around(span: RangeInclusive<Date>) -> RangeInclusive<Date> {
    shift(*span.start(), -WINDOW_DAYS)..=shift(*span.end(), LATE_COMMIT_DAYS)
}

/// Reads the days that advice and "the usual" rest on. They count back from the newest session.
pub fn load_recent(ledger: &Ledger, state: &mut State) -> Result<()> {
    let mut days = ledger.days()?;
    let recency = recency();
    days.sort_by_key(&recency);
    // The newest day seldom lacks a session, so one guess usually does in a single read.
    for &guess in days.iter().rev() {
        if newest_day(state).is_some_and(|newest| recency(&newest) >= recency(&guess)) {
            break;
        }
        load_days(ledger, state, |day| day > shift(guess, -WINDOW_DAYS))?;
    }
    if let Some(recent) = recent_days(state, None) {
        load_days(ledger, state, |day| day >= *recent.start())?;
        let from = merged_since(state, *recent.start(), None);
        load_days(ledger, state, |day| day >= from)?;
    }
    ledger.load(state, [TEAM_PARTITION])?;
    let adopted = state
        .rulings
        .values()
        .filter(|ruling| ruling.choice == Choice::Adopt);
    let compared: Vec<_> = adopted
        .map(|ruling| ruling.day..=shift(ruling.day, WINDOW_DAYS))
        .collect();
    load_around(ledger, state, compared)
}

pub fn team_advice(state: &State) -> Vec<Advice> {
    analysis::advice(&recent_sessions(state))
}

/// The sessions that `load_recent` reads. Figures that rest on these alone do not depend on what
/// else was loaded.
pub fn recent_sessions(state: &State) -> Vec<&Snapshot> {
    let Some(recent) = recent_days(state, None) else {
        return Vec::new();
    };
    let is_recent = |session: &&Snapshot| recent.contains(&session.last_day());
    state.sessions.values().filter(is_recent).collect()
}

/// The sessions of the last 30 days of `period`, as they stood at its end.
pub fn last_sessions_of(state: &State, period: Period) -> Vec<Cow<'_, Snapshot>> {
    let days = recent_days(state, period.until);
    let parts = state.sessions.values().filter_map(|it| period.cut_off(it));
    let is_recent = |part: &Cow<Snapshot>| {
        days.as_ref()
            .is_some_and(|it| it.contains(&part.last_day()))
    };
    parts.filter(is_recent).collect()
}

/// The 30 days that end with the newest session's, or with the last work up to `until`.
pub fn recent_days(state: &State, until: Option<Date>) -> Option<RangeInclusive<Date>> {
    let segments = state
        .sessions
        .values()
        .flat_map(|session| &session.segments);
    let days = segments.map(|segment| day_of(segment.end));
    let last = match until {
        Some(until) => days.filter(|&day| day <= until).max_by_key(recency()),
        None => newest_day(state),
    };
    last.map(|last| shift(last, 1 - WINDOW_DAYS)..=last)
}

/// The first day whose merged pull requests count towards the usual one.
pub fn merged_since(state: &State, recent: Date, until: Option<Date>) -> Date {
    match state
        .merged
        .values()
        .filter(|merged| (recent..=until.unwrap_or(Date::MAX)).contains(&merged.day))
        .count()
    {
        1..ENOUGH_MERGED => shift(recent, WINDOW_DAYS - MERGED_DAYS),
        _ => recent,
    }
}

/// The parts of the loaded sessions that `scope` may cover.
pub fn sessions_in<'a>(state: &'a State, scope: &Scope) -> Vec<Cow<'a, Snapshot>> {
    let near = |range| links_near(state, range).map(|link| &link.session).collect();
    let near: Option<HashSet<_>> = scope.range.as_ref().map(near);
    (state.sessions.values())
        .filter(|it| near.as_ref().is_none_or(|near| near.contains(&it.session)))
        .filter(|it| scope.agent.is_none_or(|agent| agent == it.session.agent))
        .filter_map(|it| scope.period.clip(it))
        .collect()
}

/// The links to commits that may be those of `range`, or may have been rewritten into them.
fn links_near<'a>(state: &'a State, range: &Range) -> impl Iterator<Item = &'a Link> + use<'a> {
    let days = commit_days(state, range);
    let links = state.links.values();
    links.filter(move |link| days.contains(&day_of(link.commit.authored)))
}

/// The author days of the commits of `range`, and of those that `state` knows they came from.
fn commit_days(state: &State, range: &Range) -> BTreeSet<Date> {
    let keys = || range.commits.iter().map(|commit| &commit.keys);
    let mut days: BTreeSet<Date> = keys().map(|keys| day_of(keys.authored)).collect();
    let mut open: Vec<&str> = keys().map(|keys| keys.sha.as_str()).collect();
    let mut seen = HashSet::new();
    while let Some(sha) = open.pop() {
        for rewrite in state.rewrites.with_prefix(&format!("{sha}/")) {
            days.insert(rewrite.old_day);
            open.extend(seen.insert(&rewrite.old).then_some(rewrite.old.as_str()));
        }
    }
    days
}

/// Whether the rows that `state` skipped include some from the days of the range's own work.
pub fn skips_own_rows(ledger: &Ledger, state: &State, scope: &Scope) -> Result<bool> {
    let mut own = State::default();
    if let Some(range) = scope.range.as_ref().filter(|_| !state.skipped.is_empty()) {
        load_own_rows(ledger, &mut own, range)?;
    }
    Ok(!own.skipped.is_empty())
}

/// Reads the rows of the range's commits and sessions, and returns the days of those sessions.
fn load_own_rows(
    ledger: &Ledger,
    state: &mut State,
    range: &Range,
) -> Result<Vec<RangeInclusive<Date>>> {
    let mut loaded = BTreeSet::new();
    while let days = commit_days(state, range)
        && days != loaded
    {
        ledger.load(state, days.iter().copied().map(Partition::Day))?;
        loaded = days;
    }
    let sessions: BTreeSet<_> = links_near(state, range)
        .map(|link| (link.session_day, link.session.to_string()))
        .collect();
    ledger.load(state, sessions.iter().map(|(day, _)| Partition::Day(*day)))?;
    ledger.load(state, range.pull.map(Partition::Pull))?;
    let sessions = sessions
        .iter()
        .filter_map(|(_, key)| state.sessions.get(key));
    Ok(sessions.map(Snapshot::days).collect())
}

/// Reads those days, and the earlier ones on which the sessions that worked on them began.
fn load_days(ledger: &Ledger, state: &mut State, wanted: impl Fn(Date) -> bool) -> Result<()> {
    let days = ledger.days()?.into_iter().filter(|&day| wanted(day));
    ledger.load(state, days.map(Partition::Day))?;
    let continued = state.continued.values().filter(|row| wanted(row.day));
    let first_days = Vec::from_iter(continued.map(|row| Partition::Day(row.session_day)));
    ledger.load(state, first_days)
}

pub fn newest_day(state: &State) -> Option<Date> {
    let days = state.sessions.values().map(Snapshot::last_day);
    days.max_by_key(recency())
}

/// Orders days, with those yet to come before all others. Periods count back from the newest,
/// so one machine with a wrong clock would otherwise hide the whole team's work.
fn recency() -> impl Fn(&Date) -> (bool, Date) {
    let tomorrow = shift(day_of(Timestamp::now()), 1);
    move |&day| (day <= tomorrow, day)
}
