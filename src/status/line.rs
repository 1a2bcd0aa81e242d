//! The status in one line of plain text. It holds no name, so nobody else's text is in it.

use jiff::Timestamp;

use super::model::{Amount, BranchStatus, OVER_AFTER, SessionStatus};
use super::{Input, Status};
use crate::analysis::Hint;
use crate::report::{sources, words};
use crate::text::count;
use crate::usage::AgentId;

const SEPARATOR: &str = " · ";

/// Parts are dropped until it fits in `width`: the context first, and then the hint.
pub fn render(mut status: Status, input: &Input, now: Timestamp, width: Option<usize>) -> String {
    if let Some(session) = &mut status.session {
        let is_idle = now.duration_since(session.last_active) > OVER_AFTER;
        session
            .outlook
            .take_if(|_| is_idle && input.session_id().is_none());
        if let Some((outlook, expires)) = session.outlook.as_mut().zip(input.cache_expires()) {
            outlook.cache_expires = expires;
        }
    }
    let session = status.session.as_ref();
    let cost = session.map(|session| labelled(session.cost, "session"));
    let cost = cost.or(input.stated_cost().map(|usd| format!("{usd} session")));
    let hint = session.and_then(|it| Some(hint(it.outlook.as_ref()?.hint(now)?, it.key.agent)));
    let mut parts = [
        cost,
        status.branch.as_ref().and_then(|it| branch(it, session)),
        session.and_then(|session| context(session, now)),
        hint,
    ];
    let join = |parts: &[Option<String>]| {
        Vec::from_iter(parts.iter().flatten().map(String::as_str)).join(SEPARATOR)
    };
    for dropped in [2, 3] {
        if width.is_some_and(|width| join(&parts).chars().count() > width) {
            parts[dropped] = None;
        }
    }
    join(&parts)
}

fn labelled(cost: Amount, label: &str) -> String {
    match cost.is_partial && cost.probable().is_zero() {
        true => format!("{label} cost unknown"),
        false => format!("{cost} {label}"),
    }
}

fn branch(branch: &BranchStatus, session: Option<&SessionStatus>) -> Option<String> {
    let cost = branch.cost();
    if branch.is_default {
        let is_news = !cost.probable().is_zero() && session.is_none_or(|it| it.cost != cost);
        let word = if branch.commits == 0 {
            "uncommitted"
        } else {
            "unpushed"
        };
        return is_news.then(|| labelled(cost, word));
    }
    let usual = branch.usual.as_ref().filter(|_| !cost.usd.is_zero());
    let multiple = usual.map(|usual| format!("{} usual", words::times(cost.usd, usual.usd)));
    // A limit is news only once half of it is spent.
    let limit = match (branch.passed_limit(), branch.limit) {
        (Some(limit), _) => Some(format!("over the {limit} limit")),
        (None, Some(limit)) if cost.probable() + cost.probable() >= limit => {
            Some(format!("limit {limit}"))
        }
        _ => None,
    };
    let notes = Vec::from_iter(multiple.into_iter().chain(limit));
    Some(match notes.is_empty() {
        true => labelled(cost, "branch"),
        false => format!("{} ({})", labelled(cost, "branch"), notes.join(", ")),
    })
}

fn context(session: &SessionStatus, now: Timestamp) -> Option<String> {
    let outlook = session.outlook.as_ref()?;
    let size = format!("{} context", sources::tokens(outlook.tokens));
    Some(match outlook.price {
        Some(_) if matches!(outlook.hint(now), Some(Hint::Cold { .. })) => size,
        Some(price) => format!("{size}, {} a request", price.warm),
        None => size,
    })
}

pub(super) fn hint(hint: Hint, agent: AgentId) -> String {
    let personal = agent.profile().personal.as_ref();
    let compact = personal.map_or("compacting", |it| it.compact);
    let clear = personal.map_or("a new session", |it| it.clear);
    match hint {
        Hint::GoingCold { within, extra } => {
            let minutes = (within.as_secs() + 59) / 60;
            format!("cache goes cold in {minutes} min ({extra:+})")
        }
        Hint::Cold { next, saving } => {
            format!("cold cache: {next} to go on, {clear} saves {saving}")
        }
        Hint::Compact { payback } => {
            format!("{compact} pays back in {}", count(payback, "request"))
        }
    }
}
