//! The commits of a period on all branches. Reading them takes time in step with the period,
//! however long the history before it.

use std::collections::{HashMap, HashSet};

use git2::Oid;
use jiff::Timestamp;

use super::commit::subject_of;
use super::revisions::branch_name;
use super::{Repo, message};
use crate::error::Result;

/// A wrong clock can date a commit before its parent, so a walk goes this many commits too far.
const OVERRUN: u8 = 5;
/// How much older than its ancestor a commit may claim to be.
const SKEW_SECONDS: i64 = 24 * 3600;

pub struct History<'r> {
    commits: HashMap<Oid, git2::Commit<'r>>,
    /// Local and remote branches that moved in the period, by their name without the remote's.
    branches: Vec<(String, Oid)>,
    /// Where a pull request's own commits begin and end, as far as refs and merges tell.
    pull_requests: HashMap<u64, Vec<Span>>,
}

struct Span {
    base: Option<Oid>,
    head: Oid,
}

impl Repo {
    /// What was committed from `since` on any branch, tag or detached HEAD.
    pub fn history(&self, since: Timestamp) -> Result<History<'_>> {
        let mut branches = Vec::new();
        let mut open: Vec<(Oid, u8)> = self.heads().into_iter().map(|id| (id, OVERRUN)).collect();
        for (name, tip) in self.references("refs/")? {
            match branch_name(&name) {
                // Entire's branches hold snapshots of the work tree, not the user's commits.
                Some(branch) if branch.starts_with("entire/") => {}
                Some(branch) => {
                    branches.push((branch.to_owned(), tip));
                    open.push((tip, OVERRUN));
                }
                _ if name.starts_with("refs/tags/") => {
                    let tagged = self.raw().find_object(tip, None);
                    let commit = tagged.and_then(|object| object.peel_to_commit());
                    open.extend(commit.map(|commit| (commit.id(), 0)));
                }
                _ => {}
            }
        }

        let mut commits = HashMap::new();
        let mut overrun_at: HashMap<Oid, u8> = HashMap::new();
        while let Some((id, overrun)) = open.pop() {
            if overrun_at.get(&id).is_some_and(|&seen| seen >= overrun) {
                continue;
            }
            let Ok(commit) = self.raw().find_commit(id) else {
                continue;
            };
            let in_period = commit.time().seconds() >= since.as_second();
            overrun_at.insert(id, if in_period { u8::MAX } else { overrun });
            if let Some(left) = if in_period {
                Some(OVERRUN)
            } else {
                overrun.checked_sub(1)
            } {
                open.extend(commit.parent_ids().map(|parent| (parent, left)));
            }
            commits.insert(id, commit);
        }
        branches.sort();
        branches.dedup();
        let default = self.default_branch().map(|(_, tip)| tip);
        Ok(History {
            pull_requests: pull_requests(&commits, &branches, default),
            commits,
            branches,
        })
    }

    /// What each work tree has checked out.
    fn heads(&self) -> Vec<Oid> {
        let others = self.other_work_trees();
        let all = others.iter().chain([self]);
        all.filter_map(|repo| repo.resolve("HEAD")).collect()
    }
}

fn pull_requests(
    commits: &HashMap<Oid, git2::Commit<'_>>,
    branches: &[(String, Oid)],
    default: Option<Oid>,
) -> HashMap<u64, Vec<Span>> {
    let mut spans: HashMap<u64, Vec<Span>> = HashMap::new();
    for (&id, commit) in commits {
        if let Some(number) = message::pull_request(&subject_of(commit)) {
            let base = commit.parent_id(0).ok();
            spans
                .entry(number)
                .or_default()
                .push(Span { base, head: id });
        }
    }
    for &(ref name, head) in branches {
        if let Some(number) = pull_request_branch(name) {
            spans.entry(number).or_default().push(Span {
                base: default,
                head,
            });
        }
    }
    spans
}

/// The number in `pr/12` or `pull/12/head`, the usual names for fetched pull requests.
pub(super) fn pull_request_branch(name: &str) -> Option<u64> {
    let rest = name.strip_prefix("pr/").or(name.strip_prefix("pull/"))?;
    rest.trim_end_matches("/head").parse().ok()
}

impl<'r> History<'r> {
    /// Oldest first, by commit time. A few may be older than the period.
    pub fn commits(&self) -> Vec<&git2::Commit<'r>> {
        let mut commits: Vec<_> = self.commits.values().collect();
        commits.sort_by_cached_key(|commit| (commit.time().seconds(), commit.id()));
        commits
    }

    pub fn get(&self, id: Oid) -> Option<&git2::Commit<'r>> {
        self.commits.get(&id)
    }

    pub(super) fn branches(&self) -> &[(String, Oid)] {
        &self.branches
    }

    /// Whether `commit` is `tip` or one of its ancestors.
    pub fn leads_to(&self, commit: Oid, tip: Oid) -> bool {
        let Some(wanted) = self.get(commit) else {
            return false;
        };
        let oldest = wanted.time().seconds().saturating_sub(SKEW_SECONDS);
        let (mut seen, mut open) = (HashSet::new(), vec![tip]);
        while let Some(id) = open.pop() {
            if id == commit {
                return true;
            }
            let recent = self
                .get(id)
                .filter(|found| found.time().seconds() >= oldest);
            open.extend(
                recent
                    .iter()
                    .flat_map(|c| c.parent_ids())
                    .filter(|&p| seen.insert(p)),
            );
        }
        false
    }

    /// Every commit that a branch of this name holds, or `None` if there is no such branch.
    pub fn on_branch(&self, branch: &str) -> Option<HashSet<Oid>> {
        let mut seen = HashSet::new();
        for (_, tip) in self.branches.iter().filter(|(name, _)| name == branch) {
            self.reach(*tip, &mut seen);
        }
        (!seen.is_empty()).then_some(seen)
    }

    pub fn in_pull_request(&self, commit: Oid, number: u64) -> bool {
        self.pull_requests
            .get(&number)
            .into_iter()
            .flatten()
            .any(|span| {
                self.leads_to(commit, span.head)
                    && !span.base.is_some_and(|base| self.leads_to(commit, base))
            })
    }

    /// Adds `tip` and its ancestors to `seen`, and returns those that were not there yet.
    pub(super) fn reach(&self, tip: Oid, seen: &mut HashSet<Oid>) -> Vec<Oid> {
        let (mut reached, mut open) = (Vec::new(), vec![tip]);
        while let Some(id) = open.pop() {
            if let Some(commit) = self.get(id).filter(|_| seen.insert(id)) {
                reached.push(id);
                open.extend(commit.parent_ids());
            }
        }
        reached
    }
}
