//! Works out the whole status, from transcripts, git and the ledger. It changes none of them.

use jiff::Timestamp;

use super::checkpoint::{Checkpoint, Counted, Head, Store};
use super::model::BranchStatus;
use super::session::describe;
use super::{Status, Subject, branch};
use crate::analysis::{SessionKey, Snapshot};
use crate::config::Config;
use crate::error::Result;
use crate::git::Repo;
use crate::ledger::Ledger;
use crate::linker::claim;
use crate::run::{self, Itemiser, Job};
use crate::ui::Ui;
use crate::usage::Session;
use crate::{points, transcripts};

/// Also leaves a checkpoint, which holds the session even if the branch fails.
pub fn measure(repo: Option<&Repo>, config: &Config, subject: &Subject, ui: &Ui) -> Result<Status> {
    let prices = config.prices.table()?;
    let time = Timestamp::now();
    let head = Head::of(repo);
    let mut folders = repo.map_or_else(Vec::new, |repo| claim::checkouts(repo, config));
    folders.extend(subject.folder.clone());
    let mut options = transcripts::Options {
        profiles: repo.map_or_else(Vec::new, run::profiles::remembered),
        scope: Some(folders),
        evidence: true,
        ..transcripts::Options::default()
    };
    // The files are marked before they are read, so that no request can fall between the two.
    let mark = |id| transcripts::mark(&options, id, subject.transcript.as_deref());
    let tail = subject.id.as_deref().map(mark).unwrap_or_default();
    options.extra.extend(tail.stray.clone());
    let mut sessions = transcripts::read(&options, &prices, ui).sessions;
    let live = match &subject.id {
        Some(id) => sessions.iter().position(|session| session.id == *id),
        None => repo.and_then(|repo| last_to_edit(repo, &sessions)),
    };
    let key = live.map(|index| SessionKey::of(&sessions[index]));

    let job_options = run::Options {
        vendor: Some(points::LOCAL.into()),
        dry_run: true,
        transcripts: options.extra,
        ..run::Options::default()
    };
    let in_repo = repo.map(|repo| dry_run(repo, config, &job_options, &sessions, key.as_ref(), ui));
    let (branch, snapshot, failure) = match in_repo {
        Some(Ok((branch, snapshot))) => (Some(branch), snapshot, None),
        failed => (None, None, failed.and_then(Result::err)),
    };
    let mut live = live.map(|index| sessions.swap_remove(index));
    if let Some((repo, session)) = repo.zip(live.as_mut()) {
        Itemiser::new(repo, config).prepare(session);
    }
    let session = live
        .as_ref()
        .map(|it| describe(it, snapshot.as_ref(), &prices));
    let checkpoint = Checkpoint {
        time,
        head,
        counted: Counted::of(live.as_ref(), snapshot.as_ref().map(|it| it.end), &prices),
        works_elsewhere: live.is_some() && snapshot.is_none(),
        status: Status { session, branch },
        tail,
    };
    if let Some(store) = Store::of(repo, subject) {
        store.save(&checkpoint);
    }
    failure.map_or(Ok(checkpoint.status), Err)
}

/// An agent that was started above the work tree is known only by its edits.
fn last_to_edit(repo: &Repo, sessions: &[Session]) -> Option<usize> {
    let root = repo.work_tree()?;
    let has_edited = |&index: &usize| {
        sessions[index]
            .edits
            .iter()
            .any(|it| it.path.starts_with(root))
    };
    (0..sessions.len())
        .filter(has_edited)
        .max_by_key(|&index| sessions[index].end())
}

/// The branch, and the live session as the ledger would have it.
fn dry_run(
    repo: &Repo,
    config: &Config,
    options: &run::Options,
    sessions: &[Session],
    live: Option<&SessionKey>,
    ui: &Ui,
) -> Result<(BranchStatus, Option<Snapshot>)> {
    let ledger = Ledger::open(repo, config)?;
    let mut job = Job::new(repo, config, &ledger, options, ui)?;
    job.take_in()?;
    let query = job.query(branch::scope(repo)?)?;
    let snapshot = live.and_then(|key| query.state.sessions.get(&key.to_string()));
    Ok((branch::so_far(&query, sessions, live)?, snapshot.cloned()))
}
