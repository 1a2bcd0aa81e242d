//! The commits of a period on all branches. Reading them takes time in step with the period,
//! however long the history before it.

use std::cell::OnceCell;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use git2::Oid;
use jiff::Timestamp;

use super::revisions::branch_name;
use super::{Node, Repo, message};
use crate::error::Result;

/// A wrong clock can date a commit before its parent, so a walk goes this many commits too far.
const OVERRUN: u8 = 5;
/// How much older than its ancestor a commit may claim to be.
const SKEW_SECONDS: i64 = 24 * 3600;

pub struct History {
    commits: HashMap<Oid, Rc<Node>>,
    oldest_first: Vec<Rc<Node>>,
    /// Local and remote branches in order, by their name without the remote's.
    branches: Vec<(String, Oid)>,
    default: Option<Oid>,
    /// Where a pull request's own commits begin and end, as far as refs and merges tell.
    pull_requests: OnceCell<HashMap<u64, Vec<Span>>>,
}

struct Span {
    base: Option<Oid>,
    head: Oid,
}

impl Repo {
    /// What was committed from `since` on any branch, tag or detached HEAD.
    pub fn history(&self, since: Timestamp) -> Result<History> {
        tracing::debug!(%since, "walking the history");
        self.check_graph();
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
                    open.extend(self.tagged_node(tip).map(|commit| (commit.id(), 0)));
                }
                _ => {}
            }
        }

        let mut commits = HashMap::default();
        let mut overrun_at: HashMap<Oid, u8> = HashMap::default();
        while let Some((id, overrun)) = open.pop() {
            if overrun_at.get(&id).is_some_and(|&seen| seen >= overrun) {
                continue;
            }
            let Some(commit) = self.node(id) else {
                continue;
            };
            let in_period = commit.seconds >= since.as_second();
            overrun_at.insert(id, if in_period { u8::MAX } else { overrun });
            if let Some(left) = if in_period {
                Some(OVERRUN)
            } else {
                overrun.checked_sub(1)
            } {
                open.extend(commit.parents().map(|parent| (parent, left)));
            }
            commits.insert(id, commit);
        }
        branches.sort();
        branches.dedup();
        let mut oldest_first = Vec::from_iter(commits.values().cloned());
        oldest_first.sort_by_cached_key(|commit| (commit.seconds, commit.id()));
        Ok(History {
            commits,
            oldest_first,
            branches,
            default: self.default_branch().map(|(_, tip)| tip),
            pull_requests: OnceCell::new(),
        })
    }

    /// What each work tree has checked out.
    pub(super) fn heads(&self) -> Vec<Oid> {
        let others = self.other_work_trees();
        let all = others.iter().chain([self]);
        all.filter_map(|repo| repo.resolve("HEAD")).collect()
    }
}

/// The number in `pr/12` or `pull/12/head`, the usual names for fetched pull requests.
pub(super) fn pull_request_branch(name: &str) -> Option<u64> {
    let rest = name.strip_prefix("pr/").or(name.strip_prefix("pull/"))?;
    rest.trim_end_matches("/head").parse().ok()
}

impl History {
    /// Oldest first, by commit time. A few may be older than the period.
    pub fn commits(&self) -> impl DoubleEndedIterator<Item = &Node> + Clone {
        self.oldest_first.iter().map(Rc::as_ref)
    }

    pub fn get(&self, id: Oid) -> Option<&Node> {
        self.commits.get(&id).map(Rc::as_ref)
    }

    pub(super) fn branches(&self) -> &[(String, Oid)] {
        &self.branches
    }

    /// Whether `commit` is `tip` or one of its ancestors.
    pub fn leads_to(&self, commit: Oid, tip: Oid) -> bool {
        let Some(wanted) = self.get(commit) else {
            return false;
        };
        let oldest = wanted.seconds.saturating_sub(SKEW_SECONDS);
        let mut seen = HashSet::default();
        let mut open = vec![tip];
        while let Some(id) = open.pop() {
            if id == commit {
                return true;
            }
            if let Some(recent) = self.get(id).filter(|found| found.seconds >= oldest) {
                open.extend(recent.parents().filter(|&parent| seen.insert(parent)));
            }
        }
        false
    }

    /// The commits from `since` on that a branch of this name holds, and perhaps some earlier
    /// ones. `None` if there is no such branch.
    pub fn on_branch(&self, branch: &str, since: Timestamp) -> Option<HashSet<Oid>> {
        let first = self.branches.partition_point(|(name, _)| **name < *branch);
        let named = self.branches[first..].iter();
        let named = named.take_while(|(name, _)| name == branch);
        let tips = named.filter_map(|&(_, tip)| Some(self.get(tip)?.id()));
        let tips = Vec::from_iter(tips);
        (!tips.is_empty()).then(|| self.ancestors(tips, since.as_second()))
    }

    /// The commits from `since` on that a pull request brought, as far as refs and merges tell.
    pub fn in_pull_request(&self, number: u64, since: Timestamp) -> HashSet<Oid> {
        let spans = self.pull_requests.get_or_init(|| self.spans());
        let mut commits = HashSet::default();
        for span in spans.get(&number).into_iter().flatten() {
            let before = self.ancestors(Vec::from_iter(span.base), since.as_second());
            let all = self.ancestors(vec![span.head], since.as_second());
            commits.extend(all.difference(&before));
        }
        commits
    }

    /// `tips` and their ancestors, as far back as a commit from `since` may lie.
    fn ancestors(&self, tips: Vec<Oid>, since: i64) -> HashSet<Oid> {
        let oldest = since.saturating_sub(SKEW_SECONDS);
        let mut seen = HashSet::default();
        let mut open = tips;
        while let Some(id) = open.pop() {
            if let Some(commit) = self.get(id).filter(|_| seen.insert(id)) {
                open.extend(commit.parents().filter(|_| commit.seconds >= oldest));
            }
        }
        seen
    }

    /// Adds `tip` and its ancestors to `seen`, and returns those that were not there yet.
    pub(super) fn reach(&self, tip: Oid, seen: &mut HashSet<Oid>) -> Vec<Oid> {
        let mut reached = Vec::new();
        let mut open = vec![tip];
        while let Some(id) = open.pop() {
            if let Some(commit) = self.get(id).filter(|_| seen.insert(id)) {
                reached.push(id);
                open.extend(commit.parents());
            }
        }
        reached
    }

    fn spans(&self) -> HashMap<u64, Vec<Span>> {
        let mut spans: HashMap<u64, Vec<Span>> = HashMap::default();
        for commit in self.commits() {
            if let Some(number) = message::pull_request(&commit.subject) {
                spans.entry(number).or_default().push(Span {
                    base: commit.first_parent(),
                    head: commit.id(),
                });
            }
        }
        for &(ref name, head) in &self.branches {
            if let Some(number) = pull_request_branch(name) {
                let base = self.default;
                spans.entry(number).or_default().push(Span { base, head });
            }
        }
        spans
    }
}
