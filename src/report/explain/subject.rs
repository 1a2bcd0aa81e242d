//! Works out what a person means by a subject, and reads the rows about it.

use std::collections::BTreeSet;

use crate::analysis::Snapshot;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::ledger::{Fact, Ledger, State};
use crate::query::{self, Report, Scope};

/// Fewer characters than this match too much by chance.
const MIN_PARTIAL_ID: usize = 4;

pub enum Subject {
    Session(Box<Snapshot>),
    Commits(Box<Scope>),
    Advice(String),
}

impl Subject {
    pub fn find(repo: &Repo, config: &Config, name: &str) -> Result<(Self, State)> {
        let name = name.trim();
        let ledger = Ledger::open(repo, config)?;
        let mut state = State::default();
        let merged = Scope::merged(repo, config, name)?;
        let scope = match repo.commit_named(name) {
            _ if merged.is_some() => merged,
            Some(commit) => Some(Scope::commits(repo, name, &[commit], None)?),
            None if name.contains("..") => Some(Scope::range(repo, name)?),
            None => None,
        };
        if let Some(scope) = scope {
            query::load(&ledger, &mut state, &scope)?;
            return Ok((Self::Commits(Box::new(scope)), state));
        }
        let lower = name.to_ascii_lowercase();
        if lower.starts_with("rec-") {
            query::load_recent(&ledger, &mut state)?;
            return Ok((Self::Advice(lower), state));
        }
        let session = session(&sessions_like(&ledger, name)?, name)?.clone();
        query::load_around(&ledger, &mut state, [session.days()])?;
        Ok((Self::Session(Box::new(session)), state))
    }
}

/// The sessions whose keys hold `name`.
fn sessions_like(ledger: &Ledger, name: &str) -> Result<State> {
    let mut found = State::default();
    let name = name.to_ascii_lowercase();
    ledger.each_day_mentioning(&name, |_, state| {
        let is_like = |it: &&Snapshot| it.key().to_ascii_lowercase().contains(&name);
        for session in state.sessions.values().filter(is_like) {
            found.add(session.clone());
        }
    })?;
    Ok(found)
}

fn session<'a>(state: &'a State, name: &str) -> Result<&'a Snapshot> {
    let named = |matches: &dyn Fn(&str) -> bool| -> Vec<&Snapshot> {
        state
            .sessions
            .values()
            .filter(|session| matches(&session.session.id))
            .collect()
    };
    let mut found: Vec<_> = state.sessions.get(name).into_iter().collect();
    if found.is_empty() {
        found = named(&|id| id.eq_ignore_ascii_case(name));
    }
    if found.is_empty() && name.len() >= MIN_PARTIAL_ID {
        found = named(&|id| id.starts_with(name) || id.ends_with(name));
    }
    match found[..] {
        [session] => Ok(session),
        [] => Err(Error::new(
            "explain.unknown_subject",
            format!("`{name}` is no commit, recorded session or recommendation"),
        )
        .with_hint(
            "`git decide` records new sessions, and `git decide report --format markdown` lists \
             them",
        )),
        [first, second, ..] => Err(Error::new(
            "explain.ambiguous_subject",
            format!("`{name}` names {} sessions", found.len()),
        )
        .with_hint(format!(
            "give one in full, such as {} or {}",
            first.session, second.session
        ))),
    }
}

pub fn unknown_advice(name: &str, report: &Report) -> Error {
    let ids: BTreeSet<_> = report
        .recommendations
        .iter()
        .map(|one| one.advice.id)
        .collect();
    let hint = match ids.into_iter().collect::<Vec<_>>().join(", ") {
        ids if ids.is_empty() => "record some sessions first, with `git decide`".to_owned(),
        ids => format!("these do: {ids}"),
    };
    Error::new(
        "explain.unknown_subject",
        format!("no recommendation `{name}` applies here"),
    )
    .with_hint(hint)
}
