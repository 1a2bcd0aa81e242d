//! The status for a person at a terminal.

use anstyle::Style;
use jiff::{SignedDuration, Timestamp};

use super::model::{Amount, BranchStatus, SessionStatus};
use super::{Status, line};
use crate::report::screen::{Row, Screen};
use crate::report::{sources, words};
use crate::text::count;
use crate::ui::{BAD, CAUTION, FAINT, STRONG};

pub fn render(status: &Status, now: Timestamp, width: usize) -> String {
    let mut screen = Screen::new(width);
    match &status.session {
        Some(session) => screen.paragraph(STRONG, &session_headline(session, now)),
        None => screen.paragraph(Style::new(), "No agent session was found here."),
    }
    if let Some(branch) = &status.branch {
        self::branch(&mut screen, branch);
    }
    if let Some(session) = &status.session {
        context(&mut screen, session, now);
    }
    let session = status.session.iter().map(|session| session.cost);
    let mut costs = session.chain(status.branch.iter().map(BranchStatus::cost));
    if costs.any(|cost| cost.is_partial) {
        screen.gap();
        let words = "Some of this work has no price or no session; `git decide doctor` tells more.";
        screen.paragraph(FAINT, words);
    }
    screen.finish()
}

fn session_headline(session: &SessionStatus, now: Timestamp) -> String {
    let active = match now.duration_since(session.last_active) {
        idle if idle.as_mins() < 1 => "active now".to_owned(),
        idle => format!("last active {} ago", span(idle)),
    };
    format!(
        "Session: {} ({} {}, {active})",
        session.cost,
        session.key.agent.title(),
        words::short_session(&session.key.id),
    )
}

fn branch(screen: &mut Screen, branch: &BranchStatus) {
    let cost = branch.cost();
    if branch.is_default && cost == Amount::default() {
        return;
    }
    let name = branch.name.as_deref().unwrap_or("HEAD");
    let mut title = format!("Branch {name}: {cost} so far");
    if let Some(usual) = branch.usual.as_ref().filter(|_| !cost.usd.is_zero()) {
        let times = words::times(cost.usd, usual.usd);
        title += &format!(", {times} {} ({})", usual.title, usual.usd);
    }
    let mut rows = Vec::new();
    if branch.commits > 0 {
        let noun = if branch.is_default {
            "unpushed commit"
        } else {
            "commit"
        };
        let commits = format!("in {}", count(branch.commits, noun));
        rows.push(Row::new(branch.committed, commits));
    }
    if branch.commits == 0 || !branch.uncommitted.probable().is_zero() {
        rows.push(Row::new(branch.uncommitted, "not committed yet"));
    }
    if !branch.related.is_zero() {
        let words = "more in sessions that made no commit, which a pull request's total leaves out";
        rows.push(Row::new(branch.related, words));
    }
    rows.extend(branch.limit.map(|limit| match branch.passed_limit() {
        Some(_) => Row {
            style: BAD,
            ..Row::new(
                cost.probable() - limit,
                format!("over the limit of {limit}"),
            )
        },
        None => Row::new(
            limit - cost.probable(),
            format!("left of the limit of {limit}"),
        ),
    }));
    screen.section(&title, rows);
}

fn context(screen: &mut Screen, session: &SessionStatus, now: Timestamp) {
    let Some(outlook) = session.outlook.as_ref() else {
        return;
    };
    let row = |(id, tokens): &(_, u64)| Row::new(sources::tokens(*tokens), sources::label(id));
    let title = format!("Context: {} tokens", sources::tokens(outlook.tokens));
    let is_large = |(_, tokens): &&(_, u64)| 100 * tokens >= outlook.tokens;
    screen.section(&title, session.sources.iter().filter(is_large).map(row));
    let Some(price) = outlook.price else { return };
    let (warm, cold) = match outlook.is_cold(now) {
        true => (
            "with a warm cache".to_owned(),
            "with a cold one, as it is now",
        ),
        false => {
            let left = span(outlook.cache_expires.duration_since(now));
            (
                format!("with a warm cache, which lasts {left} more"),
                "with a cold one",
            )
        }
    };
    let rows = [Row::new(price.warm, warm), Row::new(price.cold, cold)];
    screen.section("What the next request pays to carry it", rows);
    if let Some(hint) = outlook.hint(now) {
        screen.gap();
        screen.paragraph(
            CAUTION,
            &format!(
                "{}.",
                words::capitalise(&line::hint(hint, session.key.agent))
            ),
        );
    }
}

pub(super) fn span(duration: SignedDuration) -> String {
    match duration.as_mins().max(1) {
        minutes @ ..120 => count(minutes, "minute"),
        minutes @ ..2880 => count(minutes / 60, "hour"),
        minutes => count(minutes / 1440, "day"),
    }
}
