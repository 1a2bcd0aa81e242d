//! Whether this repository's sessions are found, and recorded before they expire.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::{Health, Notes};
use crate::analysis::{SessionKey, Source};
use crate::config::Config;
use crate::error::Result;
use crate::git::Repo;
use crate::ledger::{Ledger, Partition, State};
use crate::linker::claim;
use crate::text::count;
use crate::transcripts;
use crate::ui::Ui;
use crate::usage::{Session, day_of};

/// Returns this repository's sessions.
pub fn found(repo: &Repo, config: &Config, ui: &Ui, notes: &mut Notes<'_>) -> Result<Vec<Session>> {
    let wanted = transcripts::Options {
        scope: Some(claim::checkouts(repo, config)),
        evidence: true,
        profiles: crate::run::profiles::remembered(repo),
        ..transcripts::Options::default()
    };
    let found = transcripts::read(&wanted, &config.prices.table()?, ui);
    let ledger = Ledger::open(repo, config)?;
    let ours = claim::select(repo, config, &ledger, &mut State::default(), found.sessions)?;
    let (used, unused): (Vec<_>, Vec<_>) = found.searched.iter().partition(|place| place.files > 0);
    for place in &used {
        let agent = place.agent.title();
        let files = count(place.files, "file");
        notes.sound(format!("{agent}: {files} in {}", place.folder.display()));
    }
    if used.is_empty() {
        let places = unused
            .iter()
            .map(|place| format!("\n  {}", place.folder.display()));
        let places: String = places.collect();
        notes.doubtful(
            "none on this machine",
            format!(
                "if your agent keeps them elsewhere, see docs/transcripts.md. Looked in:{places}"
            ),
        );
    } else if ours.is_empty() {
        notes.doubtful(
            "no session worked in this repository",
            "`git decide sessions --all` shows where they worked; add a folder that was a checkout\n\
             with `git config --add decide.path FOLDER`",
        );
    } else {
        notes.sound(format!(
            "{} in this repository",
            count(ours.len(), "session")
        ));
    }
    super::profiles::unread(&found.searched, notes);
    for warning in &found.warnings {
        notes.relay(Health::Doubtful, warning);
    }
    Ok(ours)
}

pub fn recorded(
    repo: &Repo,
    config: &Config,
    ours: &[Session],
    notes: &mut Notes<'_>,
) -> Result<()> {
    let mut state = State::default();
    let days = ours
        .iter()
        .map(|session| Partition::Day(day_of(session.start())));
    Ledger::open(repo, config)?.load(&mut state, days)?;
    let is_behind = |key: &SessionKey, records| {
        let key = key.to_string();
        let known = state
            .sessions
            .get(&key)
            .filter(|known| known.source == Source::Transcript);
        state.retractions.get(&key).is_none() && known.is_none_or(|known| known.records < records)
    };
    let behind = ours
        .iter()
        .map(|session| (SessionKey::of(session), session.records));
    let behind: BTreeSet<_> = behind
        .filter_map(|(key, records)| is_behind(&key, records).then_some(key))
        .collect();

    let expiring = transcripts::expiring(Timestamp::now()).into_iter();
    let own = expiring.filter_map(|soon| {
        let is_it = |it: &&Session| it.agent == soon.agent && it.id.starts_with(&soon.session_id);
        Some((SessionKey::of(ours.iter().find(is_it)?), soon.on))
    });
    let (at_risk, safe): (Vec<_>, Vec<_>) = own.partition(|(key, _)| behind.contains(key));

    match behind.len() {
        0 => notes.sound("the ledger has every session"),
        behind => notes.doubtful(
            format!("the ledger is behind on {}", count(behind, "session")),
            "run `git decide`",
        ),
    }
    if let Some((first, on)) = at_risk.first()
        && let Some(retention) = &first.agent.profile().retention
    {
        notes.doubtful(
            format!(
                "{} will expire unrecorded, the first ({}) by {}",
                count(at_risk.len(), "transcript"),
                first.id,
                day_of(*on)
            ),
            format!(
                "run `git decide` now; `{}` in {}'s settings keeps them longer",
                retention.key,
                first.agent.title()
            ),
        );
    }
    if !safe.is_empty() {
        let expire = count(safe.len(), "transcript");
        notes.sound(format!(
            "{expire} will expire within a week, and the ledger keeps the figures"
        ));
    }
    Ok(())
}
