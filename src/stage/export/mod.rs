//! The whole ledger as the files of an analyze stage and a decide stage.

mod document;
mod impact;

use std::path::Path;

use jiff::tz::Offset;
use serde::Serialize;
use serde_json::Value;

pub use self::document::Document;
use super::decision_line;
use crate::analysis::{self, Advice, Outlier, Snapshot, WINDOW_DAYS};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::ledger::State;
use crate::points::json::{self, Style};
use crate::points::{self, Answer, Item, Point, Verdict};
use crate::query::questions::{self, Fallback};
use crate::query::{self, SettledLinks};

pub fn write(repo: &Repo, state: &State, folder: &Path) -> Result<()> {
    let project = project(repo);
    let mut sessions: Vec<&Snapshot> = state.sessions.values().collect();
    sessions.sort_by_key(|session| (session.session.agent, session.start));
    let summaries = sessions.iter().map(|session| session.summary(&project));
    let impact = impact::rows(
        repo,
        &SettledLinks::new(state, &Fallback::default()),
        &sessions,
        &project,
    )?;
    let outliers = analysis::outliers(&sessions, &sessions);
    let advice = query::team_advice(state);
    let analysis = document::document(&sessions, &project, &outliers, &advice);

    let files = [
        ("sessions.jsonl", lines(summaries)),
        ("impact.jsonl", lines(impact)),
        (
            "analysis.json",
            json::to_string(&analysis, Style::Indented) + "\n",
        ),
        ("decisions.jsonl", decisions(state, &advice)),
        (
            "analysis.decided.json",
            json::to_string(
                &decided(state, analysis, &outliers, &advice),
                Style::Indented,
            ),
        ),
    ];
    std::fs::create_dir_all(folder).map_err(|cause| Error::writing(folder, cause))?;
    files
        .iter()
        .try_for_each(|(name, text)| crate::files::replace(&folder.join(name), text.as_bytes()))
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

fn lines(rows: impl IntoIterator<Item = impl Serialize>) -> String {
    rows.into_iter()
        .map(|row| json::to_string(&row, Style::Spaced) + "\n")
        .collect()
}

/// Every answer, oldest first. A reader takes a state's last line, so the one that counts goes
/// last.
fn decisions(state: &State, advice: &[Advice]) -> String {
    let mut answers: Vec<(&Answer, Item)> = state
        .answers
        .values()
        .filter(|answer| !state.is_about_retracted(answer))
        .map(|answer| (answer, question(answer, advice)))
        .collect();
    answers.sort_by_cached_key(|(answer, item)| {
        let counts = points::prevailing(questions::stored(state, item)) == Some(answer);
        (answer.day, answer.point, answer.state_sha.clone(), counts)
    });
    let line = |(answer, item): &(&Answer, Item)| {
        let midnight = Offset::UTC.to_timestamp(answer.day.into());
        decision_line(item, answer, midnight.unwrap_or_default()) + "\n"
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

fn decided(
    state: &State,
    mut document: Document,
    outliers: &[Outlier],
    advice: &[Advice],
) -> Document {
    let fallback = Fallback::embedded();
    for (row, outlier) in document.outliers.iter_mut().zip(outliers) {
        row.decision = fallback
            .answer(state, &questions::about_outlier(outlier))
            .map(|answer| {
                let Answer {
                    choice,
                    probabilities,
                    state_sha,
                    vendor,
                    ..
                } = answer;
                serde_json::json!({
                    "choice": choice,
                    "probabilities": probabilities,
                    "state_sha": state_sha,
                    "vendor": vendor,
                })
            });
    }
    for (row, advice) in document.recommendations.iter_mut().zip(advice) {
        row.p_yes = fallback
            .answer(state, &questions::about_advice(advice))
            .and_then(|answer| answer.p_yes());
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
