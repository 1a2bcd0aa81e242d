//! A fork's own ledger. Anyone can write one, so its rows count for its pull request alone, and
//! only in a copy of the state that is never committed.

use super::context::Context;
use super::remotes;
use crate::error::Result;
use crate::git::program::Remote;
use crate::github::PullRequest;
use crate::ledger::{self, Mirror, State};
use crate::query::{self, Query, Report};

const UNREADABLE: &str = "The fork's ledger could not be read, so its sessions may be missing. A \
                          private fork needs a `token` that can read it.";

/// The sessions that a fork's ledger puts behind a pull request.
#[derive(Default)]
pub struct Claims(State);

impl Claims {
    /// A fork whose ledger cannot be read claims nothing, and `notices` says so.
    pub fn fetch(
        context: &Context,
        pull: &PullRequest,
        ours: &Query,
        notices: &mut Vec<String>,
    ) -> Self {
        let remote = |name| remotes::of_fork(ours.repo, context.runner, name);
        let Some(fork) = pull.fork_name().and_then(remote) else {
            return Self::default();
        };
        Self::read(fork, ours).unwrap_or_else(|error| {
            context.ui.warn(&error);
            notices.push(UNREADABLE.into());
            Self::default()
        })
    }

    fn read(fork: Remote, ours: &Query) -> Result<Self> {
        let mirror = Mirror::fetch(fork, ledger::ref_name(ours.config)?)?;
        let mut theirs = State::default();
        query::load(&mirror.ledger(), &mut theirs, &ours.scope)?;
        let report = ours.report_on(&theirs)?;
        let mut kept = State::default();
        let unsure = report
            .unsure_links
            .iter()
            .map(|unsure| &unsure.link.session);
        for session in report
            .sessions
            .iter()
            .map(|session| &session.key)
            .chain(unsure)
        {
            copy_session(&theirs, &mut kept, &session.to_string());
        }
        copy_rewrites(&theirs, &mut kept);
        Ok(Self(kept))
    }

    /// The report with the claimed sessions that the team's ledger lacks, and whether there are any.
    pub fn report(&self, query: &Query) -> Result<(Report, bool)> {
        let claimed = self.0.sessions.values().map(|it| it.session.to_string());
        let unknown = Vec::from_iter(claimed.filter(|key| query.state.sessions.get(key).is_none()));
        if unknown.is_empty() {
            return Ok((query.report()?, false));
        }
        let mut copy = query.state.clone();
        for key in unknown {
            copy_session(&self.0, &mut copy, &key);
        }
        copy_rewrites(&self.0, &mut copy);
        Ok((query.report_on(&copy)?, true))
    }
}

fn copy_session(from: &State, to: &mut State, key: &str) {
    let Some(session) = from.sessions.get(key) else {
        return;
    };
    to.add(session.clone());
    for link in from
        .links
        .with_prefix(key)
        .filter(|link| link.session == session.session)
    {
        to.add(link.clone());
    }
}

fn copy_rewrites(from: &State, to: &mut State) {
    for rewrite in from.rewrites.values() {
        to.add(rewrite.clone());
    }
}
