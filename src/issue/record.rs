//! After an issue is edited, stages the file and records the decision in the ledger.
//!
//! The issue itself is the record that counts, so a failure here is only a warning.

use std::path::Path;

use jiff::Timestamp;

use super::choice::Ground;
use super::report::Report;
use super::{Job, Resolution};
use crate::digest::sha256_hex;
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::git::program::Git;
use crate::ledger::{IssueDecision, Ledger, State};
use crate::points::STUB;
use crate::usage::day_of;

pub fn after_write(job: &Job, report: &Report, now: Timestamp) {
    let Some(repo) = job.repo else { return };
    let root = repo.work_tree().and_then(|root| root.canonicalize().ok());
    let Some(path) = root.and_then(|root| job.file.real.strip_prefix(root).ok()) else {
        return;
    };
    let problems = [
        stage(repo, path),
        enter_in_ledger(job, repo, path, report, now),
    ];
    for problem in problems.into_iter().filter_map(Result::err) {
        job.ui.warn(&problem);
    }
}

/// The `git` program does it, since libgit2 knows neither sparse indexes nor clean filters.
fn stage(repo: &Repo, path: &Path) -> Result<()> {
    let pathspec = format!(":(literal){}", path.display());
    let added = Git::new(repo).run(&["add", "--", &pathspec])?;
    if added.code == Some(0) || repo.raw().is_path_ignored(path)? {
        return Ok(());
    }
    let cause = format!("it was written, but not staged: {}", added.complaint());
    Err(Error::new("issue.not_staged", cause)
        .in_file(path)
        .with_hint("stage it with `git add`"))
}

fn enter_in_ledger(
    job: &Job,
    repo: &Repo,
    path: &Path,
    report: &Report,
    now: Timestamp,
) -> Result<()> {
    let is_from_stub =
        matches!(&report.ground, Some(Ground::Vendor { vendor, .. }) if vendor == STUB);
    if report.outcome != Resolution::Decided || is_from_stub {
        return Ok(());
    }
    let ledger = Ledger::open(repo, job.config)?;
    if ledger.tip().is_none() {
        return Ok(());
    }
    let labels = report.options.iter().map(|option| option.label.to_string());
    let (selected, rejected) = labels.partition(|label| report.selected.contains(label));
    // No path may enter the ledger, so an issue with no id goes by a hash of its path.
    let id = report
        .id
        .clone()
        .unwrap_or_else(|| sha256_hex(path.as_os_str().as_encoded_bytes(), 12));
    let mut state = State::default();
    state.add(IssueDecision {
        id,
        day: day_of(now),
        selected,
        rejected,
    });
    ledger.commit(&mut state).map(drop)
}
