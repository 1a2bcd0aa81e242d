//! The branch so far: the report on its commits, and the work that its next commit would take.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

use super::model::{Amount, BranchStatus, OVER_AFTER, Usual};
use super::subject::{checkout_of, is_work_tree};
use crate::analysis::{Segment, SessionKey, Snapshot, Work, branch_key};
use crate::error::Result;
use crate::git::Repo;
use crate::linker::claim;
use crate::query::{Query, Scope, SettledLinks};
use crate::report::words;
use crate::usage::{Session, Usd, fingerprint};

/// Branch names are used again, so older work than this is another branch's.
const RECENT: SignedDuration = SignedDuration::from_hours(14 * 24);
const MAX_FILE_BYTES: u64 = 8 << 20;

/// The commits that the default branch lacks.
pub fn scope(repo: &Repo) -> Result<Scope> {
    match repo.default_branch().zip(repo.resolve("HEAD")) {
        Some(((_, tip), _)) => Scope::range(repo, &format!("{tip}..HEAD")),
        None => Scope::commits(repo, "HEAD", &[], None),
    }
}

/// `sessions` are this machine's, and `live` is the one that the status is about.
pub fn so_far(
    query: &Query,
    sessions: &[Session],
    live: Option<&SessionKey>,
) -> Result<BranchStatus> {
    let repo = query.repo;
    let report = query.report()?;
    let name = repo.branch_named("HEAD");
    let default = repo.default_branch().map(|(name, _)| name);
    let is_default = name.is_some() && (default.is_none() || name == default);
    let commits = query.scope.range.as_ref().map_or(&[][..], |it| &it.commits);
    let authored = || commits.iter().map(|commit| commit.keys.authored);
    // All earlier work on the default branch is in its history, or was given up.
    let head = || repo.stored_commit(repo.resolve("HEAD")?);
    let head_time = || Some(crate::git::timestamp(head()?.time()));
    let last_commit = authored()
        .max()
        .or_else(|| head_time().filter(|_| is_default));
    let newest = sessions.iter().map(Session::end).max();
    let began = authored().chain(newest).min();
    let since = began.and_then(|time| time.checked_sub(RECENT).ok());

    let recent = sessions.iter().filter(|it| Some(it.end()) >= since);
    let recorded = recent.filter_map(|session| {
        let snapshot = query
            .state
            .sessions
            .get(&SessionKey::of(session).to_string())?;
        Some((session, snapshot))
    });
    let recorded = Vec::from_iter(recorded);
    let snapshots = Vec::from_iter(recorded.iter().map(|&(_, snapshot)| snapshot));
    let settled = SettledLinks::new(&query.state, &query.fallback);
    let rests = settled.attribute(&snapshots).unattributed;

    let place = Place {
        repo,
        checkouts: claim::checkouts(repo, query.config),
        branch: branch_key(name.as_deref().unwrap_or("HEAD")),
    };
    let mut uncommitted = Work::default();
    let mut related = Usd::ZERO;
    for (session, snapshot) in recorded {
        let Some(rest) = rests.get(&snapshot.session) else {
            continue;
        };
        let (earlier, segments) = split_off_rest(snapshot, rest);
        let here = Vec::from_iter(segments.iter().filter(|it| place.holds(session, it)));
        let work_here: Work = here.iter().map(|segment| &segment.work).sum();
        let is_live = live == Some(&snapshot.session);
        let is_later = here.last().map(|it| it.end) > last_commit;
        let is_over = newest.is_some_and(|it| it.duration_since(snapshot.end) > OVER_AFTER);
        let may_lead_to_commit = match commits {
            [] => is_later || is_live,
            _ => is_later && (is_live || !is_over),
        };
        if place.has_uncommitted_edits(session, earlier.last().map(|it| it.end)) {
            uncommitted += rest;
        } else if may_lead_to_commit {
            uncommitted += &work_here;
        } else if !is_default && report.sessions.iter().all(|it| it.key != snapshot.session) {
            related += work_here.usd();
        }
    }

    let mut committed = Amount::of_work(&report.work);
    committed.is_partial |= report.has_unlinked_commits();
    let whole: Work = [&report.work, &uncommitted].into_iter().sum();
    let comparison = query.compare_with_usual(&report, &whole);
    let limit = query.config.review.limit.map(|limit| limit.usd);
    Ok(BranchStatus {
        name,
        is_default,
        commits: commits.len(),
        committed,
        uncommitted: Amount::of_work(&uncommitted),
        related,
        usual: comparison.filter(|_| !is_default).map(|comparison| Usual {
            usd: comparison.usual,
            title: words::usual_title(comparison.basis),
        }),
        limit: limit.filter(|_| !is_default),
    })
}

/// The session's segments that went to commits, and the last ones, which make up `rest`.
fn split_off_rest<'a>(snapshot: &'a Snapshot, rest: &Work) -> (&'a [Segment], &'a [Segment]) {
    let mut left = rest.requests;
    let is_in_rest = |segment: &&Segment| {
        let is_in = left > 0;
        left = left.saturating_sub(segment.work.requests);
        is_in
    };
    let count = snapshot
        .segments
        .iter()
        .rev()
        .take_while(is_in_rest)
        .count();
    snapshot.segments.split_at(snapshot.segments.len() - count)
}

/// This work tree, on its branch.
struct Place<'a> {
    repo: &'a Repo,
    checkouts: Vec<PathBuf>,
    branch: String,
}

impl Place<'_> {
    /// Some agents record no branch, and then the work tree decides.
    fn holds(&self, session: &Session, segment: &Segment) -> bool {
        match &segment.branch {
            Some(branch) if *branch != branch_key("HEAD") => *branch == self.branch,
            _ => session.folders.iter().any(|it| self.relative(it).is_some()),
        }
    }

    fn relative<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        let root = checkout_of(path, &self.checkouts).filter(|it| is_work_tree(self.repo, it))?;
        path.strip_prefix(root).ok()
    }

    /// Whether lines that the session wrote after `since` are in the work tree and not in `HEAD`.
    fn has_uncommitted_edits(&self, session: &Session, since: Option<Timestamp>) -> bool {
        let mut written: BTreeMap<&Path, Vec<u64>> = BTreeMap::new();
        for edit in session.edits.iter().filter(|edit| Some(edit.time) > since) {
            written.entry(&edit.path).or_default().extend(&edit.added);
        }
        written.into_iter().any(|(path, added)| {
            let new = self.new_lines(path).unwrap_or_default();
            added.iter().any(|line| new.contains(line))
        })
    }

    fn new_lines(&self, path: &Path) -> Option<HashSet<u64>> {
        let relative = self.relative(path)?;
        let file = path.symlink_metadata().ok()?;
        let is_ignored = || self.repo.raw().is_path_ignored(relative) == Ok(true);
        if !file.is_file() || file.len() > MAX_FILE_BYTES || is_ignored() {
            return None;
        }
        let lines = |bytes: Vec<u8>| -> HashSet<u64> {
            let lines = bytes.split(|&byte| byte == b'\n');
            lines.filter_map(fingerprint::line).collect()
        };
        let head = self.repo.resolve("HEAD");
        let committed = head.and_then(|head| self.repo.file_at(head, relative).ok()?);
        Some(&lines(std::fs::read(path).ok()?) - &lines(committed.unwrap_or_default()))
    }
}
