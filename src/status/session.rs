//! One session's part of the status.

use std::cmp::Reverse;

use super::model::{Amount, SessionStatus};
use crate::analysis::{self, Outlook, SessionKey, Snapshot};
use crate::usage::{Prices, Session};

const LARGEST_SOURCES: usize = 5;

pub(super) fn describe(
    session: &Session,
    snapshot: Option<&Snapshot>,
    prices: &Prices,
) -> SessionStatus {
    let requests = session.requests.iter();
    let mut sources = analysis::context_now(session);
    sources.sort_by_key(|&(_, tokens)| Reverse(tokens));
    sources.truncate(LARGEST_SOURCES);
    SessionStatus {
        key: SessionKey::of(session),
        cost: match snapshot {
            Some(snapshot) => Amount::of_work(&snapshot.work()),
            None => requests.map(|it| Amount::of_request(it, prices)).sum(),
        },
        last_active: session.end(),
        prompts_itself: prompts_itself(session),
        outlook: Outlook::of(session),
        sources,
    }
}

pub(super) fn prompts_itself(session: &Session) -> bool {
    let timers = session
        .agent
        .profile()
        .personal
        .as_ref()
        .map_or(&[][..], |it| it.timer_tools);
    let mut tools = session.requests.iter().flat_map(|request| &request.tools);
    tools.any(|tool| timers.contains(&&*tool.name))
}
