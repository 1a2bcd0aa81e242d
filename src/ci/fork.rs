//! A fork's own ledger. Anyone can write one, so its rows count for its pull request alone, and
//! only in a copy of the state that is never committed.

use crate::error::Result;
use crate::git::Repo;
use crate::git::program::Remote;
use crate::ledger::{Mirror, State};
use crate::query::{self, Fallback, Report, Scope};

/// The sessions that a fork's ledger puts behind a pull request.
#[derive(Default)]
pub struct Claims(State);

impl Claims {
    pub fn fetch(fork: Remote, reference: &str, repo: &Repo, scope: &Scope) -> Result<Self> {
        let (mut theirs, mut kept) = (State::default(), State::default());
        query::load(
            &Mirror::fetch(fork, reference)?.ledger(),
            &mut theirs,
            scope,
        )?;
        let report = Report::new(repo, &theirs, scope, &Fallback::embedded())?;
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

    /// `state` with those claimed sessions that it does not know. `None` if there are none.
    pub fn laid_over(&self, state: &State) -> Option<State> {
        let claimed = self
            .0
            .sessions
            .values()
            .map(|session| session.session.to_string());
        let unknown: Vec<String> = claimed
            .filter(|key| state.sessions.get(key).is_none())
            .collect();
        if unknown.is_empty() {
            return None;
        }
        let mut copy = state.clone();
        for key in unknown {
            copy_session(&self.0, &mut copy, &key);
        }
        copy_rewrites(&self.0, &mut copy);
        Some(copy)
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
