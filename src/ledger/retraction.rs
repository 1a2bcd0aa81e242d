//! Takes a session out of every report.

use std::collections::BTreeSet;

use super::{Ledger, Retract, State};
use crate::analysis::SessionKey;
use crate::error::{Error, Result};

/// A retraction cannot be undone, so a very short prefix must not match.
const MIN_PREFIX: usize = 6;

impl Ledger<'_> {
    /// `name` is a session's id or the start of it, with or without its agent.
    pub fn retract(&self, name: &str) -> Result<SessionKey> {
        let found = self.find_sessions(name.trim())?;
        let sessions: BTreeSet<_> = found.iter().map(|found| &found.session).collect();
        let session = match Vec::from_iter(sessions)[..] {
            [only] => only.clone(),
            [] => {
                let cause = format!("the ledger has no session `{name}`");
                return Err(Error::new("ledger.no_session", cause)
                    .with_hint("`git decide report --format json` lists the ids"));
            }
            [one, other, ..] => {
                let cause = format!("`{name}` could be {one} or {other}");
                return Err(
                    Error::new("ledger.ambiguous_session", cause).with_hint("give it in full")
                );
            }
        };
        // A session whose start was corrected has rows under two days, and each needs its own.
        for retraction in found {
            let mut state = State::default();
            state.add(retraction);
            self.commit(&mut state)?;
        }
        Ok(session)
    }

    fn find_sessions(&self, name: &str) -> Result<Vec<Retract>> {
        let names = |session: &SessionKey| [session.id.clone(), session.to_string()];
        let is_exact = |session: &SessionKey| names(session).iter().any(|full| full == name);
        let given = name.rsplit('/').next().unwrap_or_default().len();
        let is_begun = |session: &SessionKey| {
            given >= MIN_PREFIX && names(session).iter().any(|full| full.starts_with(name))
        };
        let mut found = Vec::new();
        self.each_day_mentioning(name, |day, state| {
            let shown = state.sessions.values().map(|snapshot| &snapshot.session);
            let hidden = state.retractions.values().map(|retract| &retract.session);
            let matching = shown
                .chain(hidden)
                .filter(|key| is_exact(key) || is_begun(key));
            found.extend(matching.cloned().map(|session| Retract { session, day }));
        })?;
        if found.iter().any(|found| is_exact(&found.session)) {
            found.retain(|found| is_exact(&found.session));
        }
        Ok(found)
    }
}
