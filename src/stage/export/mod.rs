//! The whole ledger as the files of an analyze stage and a decide stage.
//!
//! The ledger is read some days at a time, and only sums are kept from one batch to the next.

mod document;
mod impact;
mod spool;

use std::collections::BTreeMap;
use std::path::Path;

use jiff::tz::Offset;
use serde_json::Value;

pub use self::document::Document;
use self::document::Sums;
use self::spool::Spool;
use super::decision_line;
use crate::analysis::{self, Advice, MAX_PEERS, Outlier, Snapshot, WINDOW_DAYS};
use crate::error::{Error, Result};
use crate::files;
use crate::git::Repo;
use crate::ledger::{IndexedDay, Ledger, Skipped, State};
use crate::points::json::{self, Style};
use crate::points::{self, Answer, Item, Point, Verdict};
use crate::query::questions::{self, Fallback};
use crate::query::{self, SettledLinks};
use crate::usage::AgentId;

pub struct Exported {
    pub sessions: usize,
    pub skipped: Skipped,
}

pub fn write(repo: &Repo, ledger: &Ledger, folder: &Path) -> Result<Exported> {
    let project = project(repo);
    let index = ledger.index()?;
    let (advice, chances) = advice(ledger)?;
    std::fs::create_dir_all(folder).map_err(|cause| Error::writing(folder, cause))?;
    let mut summaries: BTreeMap<AgentId, Spool> = BTreeMap::new();
    let mut impact = Spool::default();
    let mut answers = Spool::default();
    let mut sums = Sums::default();
    let mut outliers = Vec::new();
    let mut peers: Vec<Snapshot> = Vec::new();
    for days in IndexedDay::batches(&index.days) {
        let state = index.load(ledger, &days)?;
        let mut sessions = IndexedDay::sessions_in(&days, &state).concat();
        sessions.sort_by_key(|it| (it.session.agent, it.start, &it.session));
        for session in &sessions {
            let spool = summaries.entry(session.session.agent).or_default();
            spool.add(
                folder,
                &json::to_string(&session.summary(&project), Style::Spaced),
            )?;
            sums.add(session, &project);
        }
        let settled = SettledLinks::new(&state, &Fallback::default());
        let settled = settled.with_rewrites(&index.rewrites);
        for row in impact::rows(repo, &settled, &sessions, &project)? {
            impact.add(folder, &json::to_string(&row, Style::Spaced))?;
        }
        for line in decisions(&state, &days, &advice) {
            answers.add(folder, &line)?;
        }
        let all = Vec::from_iter(peers.iter().chain(sessions.iter().copied()));
        let found = analysis::outliers(&sessions, &all).into_iter();
        outliers.extend(found.map(|outlier| (decision(&state, &outlier), outlier)));
        peers = latest(all);
    }

    outliers.sort_by_cached_key(|(_, it)| (it.usual - it.usd, it.session.clone()));
    let (decisions, outliers): (Vec<_>, Vec<_>) = outliers.into_iter().unzip();
    let sessions = sums.sessions();
    let analysis = sums.document(&outliers, &advice);
    Spool::save(summaries.into_values(), &folder.join("sessions.jsonl"))?;
    Spool::save([impact], &folder.join("impact.jsonl"))?;
    Spool::save([answers], &folder.join("decisions.jsonl"))?;
    let text = json::to_string(&analysis, Style::Indented) + "\n";
    files::replace(&folder.join("analysis.json"), text.as_bytes())?;
    let text = json::to_string(&decided(analysis, decisions, chances), Style::Indented);
    files::replace(&folder.join("analysis.decided.json"), text.as_bytes())?;
    Ok(Exported {
        sessions,
        skipped: index.skipped,
    })
}

/// The team's advice, and for each piece the probability that it is worth taking.
fn advice(ledger: &Ledger) -> Result<(Vec<Advice>, Vec<Option<f64>>)> {
    let mut state = State::for_job();
    query::load_recent(ledger, &mut state)?;
    let advice = query::team_advice(&state);
    let p_yes = |one| {
        Fallback::embedded()
            .answer(&state, &questions::about_advice(one))?
            .p_yes()
    };
    let chances = advice.iter().map(p_yes).collect();
    Ok((advice, chances))
}

/// The sessions that later ones may be compared with.
fn latest(mut sessions: Vec<&Snapshot>) -> Vec<Snapshot> {
    sessions.retain(|session| !session.usd().is_zero());
    sessions.sort_by_key(|it| (it.session.agent, it.start, &it.session));
    let by_agent = sessions.chunk_by(|one, next| one.session.agent == next.session.agent);
    let latest = by_agent.flat_map(|sessions| sessions.iter().rev().take(MAX_PEERS));
    latest.map(|&session| session.clone()).collect()
}

/// The name of the repository's folder, the same from every worktree.
fn project(repo: &Repo) -> String {
    let git_folder = repo.raw().commondir();
    let folder = if git_folder.ends_with(".git") {
        git_folder.parent()
    } else {
        Some(git_folder)
    };
    folder
        .and_then(Path::file_name)
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// The answers of `days`, oldest first. A reader takes a state's last line, so the one that counts goes
/// last.
fn decisions(state: &State, days: &[&IndexedDay], advice: &[Advice]) -> Vec<String> {
    let mut answers: Vec<(&Answer, Item)> = state
        .answers
        .values()
        .filter(|answer| days.binary_search_by_key(&answer.day, |it| it.day).is_ok())
        .filter(|answer| !state.is_about_retracted(answer))
        .map(|answer| (answer, question(answer, advice)))
        .collect();
    answers.sort_by_cached_key(|(answer, item)| {
        let counts = points::prevailing(questions::stored(state, item)) == Some(answer);
        (answer.day, answer.point, answer.state_sha.clone(), counts)
    });
    let line = |(answer, item): &(&Answer, Item)| {
        let midnight = Offset::UTC.to_timestamp(answer.day.into());
        decision_line(item, answer, midnight.unwrap_or_default())
    };
    answers.iter().map(line).collect()
}

/// The ledger keeps a state's hash and not the state, so only the wording can be told again.
fn question(answer: &Answer, advice: &[Advice]) -> Item {
    let subject = answer.subject.clone();
    let day = answer.day;
    let mut item = match answer.point {
        Point::CommitLink => Item::link(subject, Value::Null, day),
        Point::OutlierExplanation => Item::outlier(subject, Value::Null, day),
        Point::Recommendation => {
            let (id, agent) = answer
                .subject
                .split_once('/')
                .unwrap_or((&answer.subject, "all"));
            let title = advice
                .iter()
                .find(|advice| advice.id == id)
                .map_or(id, |advice| advice.title);
            Item::recommendation(subject, Value::Null, day, title, agent, WINDOW_DAYS as u32)
        }
    };
    item.state_sha.clone_from(&answer.state_sha);
    item
}

fn decision(state: &State, outlier: &Outlier) -> Option<Value> {
    let answer = Fallback::embedded().answer(state, &questions::about_outlier(outlier))?;
    Some(serde_json::json!({
        "choice": answer.choice,
        "probabilities": answer.probabilities,
        "state_sha": answer.state_sha,
        "vendor": answer.vendor,
    }))
}

fn decided(
    mut document: Document,
    decisions: Vec<Option<Value>>,
    chances: Vec<Option<f64>>,
) -> Document {
    for (row, decision) in document.outliers.iter_mut().zip(decisions) {
        row.decision = decision;
    }
    for (row, p_yes) in document.recommendations.iter_mut().zip(chances) {
        row.p_yes = p_yes;
        row.verdict = row.p_yes.and_then(|p| {
            Some(
                serde_json::to_value(Verdict::of(p))
                    .ok()?
                    .as_str()?
                    .to_owned(),
            )
        });
    }
    document
}
