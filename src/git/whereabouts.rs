//! What became of each change: the branch it was made for, and whether it shipped and stayed.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use git2::Oid;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::history::pull_request_branch;
use super::{History, Node, Pulls, Repo, message};
use crate::error::Result;
use crate::link::{Attribution, Change, CommitKeys, Match};
use crate::usage::day_of;

/// A commit's time may be a little before its author time, if they come from two clocks.
const MARGIN: SignedDuration = SignedDuration::from_hours(24);
/// A branch is abandoned once the repository has moved on for this long without it.
const IDLE_SECONDS: i64 = 14 * 24 * 3600;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Whereabouts {
    /// The copy on the default branch, else the newest on any branch. Once no branch has one, the
    /// commit that it was squashed into, else the newest known.
    pub sha: String,
    pub on_default_branch: bool,
    pub reverted_by: Option<String>,
    pub is_revert: bool,
    /// The branch that it was made for.
    pub branch: Option<String>,
    pub pull: Option<u64>,
    pub pull_title: Option<String>,
    /// It has not shipped, and its branch is deleted or has long stood still.
    pub is_abandoned: bool,
    /// Absent when this clone has no copy.
    pub subject: Option<String>,
    pub agent_trailer: Option<String>,
}

impl Repo {
    /// Like `whereabouts`, for a question that the next run is likely to ask again.
    pub fn cached_whereabouts(&self, attribution: &Attribution) -> Result<Vec<Whereabouts>> {
        let today = day_of(Timestamp::now());
        let inputs = (
            self.history_stamp(),
            attribution.commits_and_rewrites(),
            today,
        );
        (self.cached("whereabouts", inputs)).get_or(|| self.whereabouts(attribution))
    }

    /// One for each of the attribution's changes.
    pub fn whereabouts(&self, attribution: &Attribution) -> Result<Vec<Whereabouts>> {
        let copies = attribution
            .changes
            .iter()
            .flat_map(|change| &change.commits);
        let Some(earliest) = copies.map(|commit| commit.authored).min() else {
            return Ok(Vec::new());
        };
        let history = self.history(earliest.checked_sub(MARGIN).unwrap_or(earliest))?;
        let mut survey = Survey::new(self, &history, attribution);
        let (shipped, unshipped): (Vec<_>, Vec<_>) = history
            .commits()
            .partition(|c| survey.shipped.contains(&c.id()));
        survey.recognise(&shipped);
        survey.recognise(&unshipped);
        survey.recognise_squashes()?;
        Ok(attribution
            .changes
            .iter()
            .zip(&survey.copies)
            .map(|(c, ids)| survey.place(c, ids))
            .collect())
    }
}

struct Survey<'a> {
    repo: &'a Repo,
    history: &'a History,
    attribution: &'a Attribution,
    default: Option<(String, Oid)>,
    /// The commits of the default branch.
    shipped: HashSet<Oid>,
    /// For commits that were made off the default branch.
    branch_of: HashMap<Oid, String>,
    /// For commits that a merge brought to the default branch.
    merged_by: HashMap<Oid, Oid>,
    reverted_by: HashMap<Oid, Vec<Oid>>,
    pulls: Pulls,
    /// The commits of branches that have moved lately.
    active: HashSet<Oid>,
    /// The time from which a move counts as lately, in seconds.
    active_from: i64,
    /// The changes' commits that no branch holds, and that this clone still has.
    off_branch: HashSet<Oid>,
    /// For each change, the commits that hold it, oldest first.
    copies: Vec<Vec<Oid>>,
}

impl<'a> Survey<'a> {
    fn new(repo: &'a Repo, history: &'a History, attribution: &'a Attribution) -> Self {
        let copies = attribution
            .changes
            .iter()
            .flat_map(|change| &change.commits);
        let ids = copies.filter_map(|keys| keys.sha.parse().ok());
        let off_branch = ids.filter(|&id| history.get(id).is_none()).collect();
        let mut survey = Self {
            off_branch: repo.stored_among(off_branch),
            repo,
            history,
            attribution,
            default: repo.default_branch(),
            shipped: HashSet::default(),
            branch_of: HashMap::default(),
            merged_by: HashMap::default(),
            reverted_by: HashMap::default(),
            pulls: Pulls::of(repo, history),
            active: HashSet::default(),
            active_from: 0,
            copies: vec![Vec::new(); attribution.changes.len()],
        };
        survey.trace_branches();
        survey.find_active();
        for commit in history.commits() {
            for target in commit.reverts.iter().filter_map(|id| repo.commit_by_id(id)) {
                survey
                    .reverted_by
                    .entry(target.id())
                    .or_default()
                    .push(commit.id());
            }
        }
        survey
    }

    /// A commit belongs to the first merge that brought it in, or else to the branch that holds
    /// it and moved longest ago: later branches were stacked on that one.
    fn trace_branches(&mut self) {
        let history = self.history;
        let mut branches: Vec<&(String, Oid)> = history.branches().iter().collect();
        branches.sort_by_key(|(name, tip)| {
            let moved = history.get(*tip).map(|commit| commit.seconds);
            (pull_request_branch(name).is_some(), moved)
        });
        let named: HashMap<Oid, &str> = branches
            .iter()
            .rev()
            .map(|(name, tip)| (*tip, &**name))
            .collect();

        let tip = self.default.as_ref().and_then(|(_, tip)| history.get(*tip));
        let trunk = std::iter::successors(tip, |commit| history.get(commit.first_parent()?));
        for commit in trunk.collect::<Vec<_>>().into_iter().rev() {
            for side in commit.parents().skip(1) {
                let name = message::merged_branch(&commit.subject).or(named.get(&side).copied());
                for id in history.reach(side, &mut self.shipped) {
                    self.merged_by.insert(id, commit.id());
                    self.branch_of
                        .extend(name.map(|name| (id, name.to_owned())));
                }
            }
            self.shipped.insert(commit.id());
        }

        let mut seen = self.shipped.clone();
        for (name, tip) in branches {
            let own = history.reach(*tip, &mut seen).into_iter();
            self.branch_of.extend(own.map(|id| (id, name.clone())));
        }
    }

    fn find_active(&mut self) {
        let moved = |tip: Oid| self.history.get(tip).map_or(0, |it| it.seconds);
        let tips = self.history.branches().iter().map(|&(_, tip)| tip);
        let newest = tips.clone().map(moved).max().unwrap_or_default();
        self.active_from = newest.min(Timestamp::now().as_second()) - IDLE_SECONDS;
        for tip in tips.filter(|&tip| moved(tip) >= self.active_from) {
            self.history.reach(tip, &mut self.active);
        }
    }

    fn recognise(&mut self, commits: &[&Node]) {
        if commits.is_empty() {
            return;
        }
        let known = self
            .attribution
            .changes
            .iter()
            .flat_map(|change| &change.commits);
        let by_id: HashMap<&str, _> = known
            .clone()
            .map(|keys| (keys.sha.as_str(), keys))
            .collect();
        let authors: HashSet<&str> = known.map(|keys| keys.author_key.as_str()).collect();
        let mut all = Vec::new();
        for commit in commits {
            let keys = commit.keys();
            // A patch id costs a diff, so only a likely copy gets one.
            all.push(match by_id.get(keys.sha.as_str()) {
                Some(&known) => known.clone(),
                None if authors.contains(keys.author_key.as_str()) => self.repo.keys_of(commit),
                None => keys,
            });
        }
        for (commit, found) in commits.iter().zip(self.attribution.find(&all)) {
            if let Match::Found { changes, .. } = found {
                changes
                    .iter()
                    .for_each(|&change| self.copies[change].push(commit.id()));
            }
        }
    }

    fn recognise_squashes(&mut self) -> Result<()> {
        let waiting = |(index, change)| {
            let copies: &Vec<Oid> = &self.copies[index];
            if copies.iter().any(|id| self.shipped.contains(id)) {
                return None;
            }
            Some((
                index,
                copies
                    .last()
                    .copied()
                    .or_else(|| Some(self.stored(change)?.id()))?,
            ))
        };
        let changes = self.attribution.changes.iter().enumerate();
        let (changes, ids): (Vec<usize>, Vec<Oid>) = changes.filter_map(waiting).unzip();
        let squashes = self.repo.squash_merges(self.history, &ids)?;
        for (change, id) in changes.into_iter().zip(ids) {
            // A squash that was edited or had conflicts is known only by its number.
            let named = || self.pulls.get(self.pulls.number_of(id)?)?.landed;
            let is_squash = |id: &Oid| {
                self.shipped.contains(id)
                    && self
                        .history
                        .get(*id)
                        .is_some_and(|it| it.parents().len() == 1)
            };
            self.copies[change].extend(squashes.get(&id).copied().or(named().filter(is_squash)));
        }
        Ok(())
    }

    /// A copy in the object store, even if no branch holds it any more.
    fn stored(&self, change: &Change) -> Option<Rc<Node>> {
        let ids = change.commits.iter().filter_map(|it| it.sha.parse().ok());
        ids.filter(|&id| self.history.get(id).is_some() || self.off_branch.contains(&id))
            .find_map(|id| self.repo.node(id))
    }

    fn place(&self, change: &Change, copies: &[Oid]) -> Whereabouts {
        let shipped = copies.iter().find(|id| self.shipped.contains(id));
        let is_own = |id: &&Oid| {
            self.history.get(**id).is_some_and(|copy| {
                change
                    .commits
                    .iter()
                    .any(|own| own.author_key == copy.author_key)
            })
        };
        let own = shipped.filter(is_own).or(copies.iter().rfind(is_own));
        let shown = own.or(shipped).or(copies.last());
        let time = |id: &Oid| self.history.get(*id).map(|commit| commit.seconds);
        // A copy from after it shipped is a backport.
        let is_earlier = |id: &&Oid| shipped.is_none_or(|shipped| time(id) <= time(shipped));
        let made_for = shown
            .into_iter()
            .chain(copies.iter().rev().filter(is_earlier))
            .find_map(|id| self.branch_of.get(id));
        let mut holders = shipped
            .into_iter()
            .chain(copies.iter().rev().filter(is_earlier));
        let pull = holders.find_map(|&id| self.pulls.number_of(id));
        let names = pull.and_then(|number| self.pulls.get(number));
        let default = shipped.and(self.default.as_ref()).map(|(name, _)| name);
        let original = self.stored(change).or_else(|| self.repo.node(*shown?));
        let newest = change.commits.first().map(|keys| keys.sha.clone());
        let holders = copies
            .iter()
            .chain(shipped.and_then(|id| self.merged_by.get(id)));
        let is_made_again = |revert: Oid| {
            let counts = |id: &&Oid| shipped.is_none() || self.shipped.contains(id);
            let mut copies = copies.iter().filter(counts);
            copies.any(|&copy| self.history.leads_to(revert, copy))
        };
        let mut reverts = holders
            .filter_map(|&id| self.standing_revert(id, shipped.is_some()))
            .filter(|&revert| !is_made_again(revert));
        // A teammate's recent commit may be on a branch that this clone has not fetched.
        let is_recent = |keys: &CommitKeys| keys.authored.as_second() >= self.active_from;
        let is_deleted = copies.is_empty() && original.is_some();
        let is_open = copies.iter().any(|id| self.active.contains(id))
            || (!is_deleted && change.commits.iter().any(is_recent));
        Whereabouts {
            sha: shown.map(Oid::to_string).or(newest).unwrap_or_default(),
            on_default_branch: shipped.is_some(),
            reverted_by: reverts.next().map(|id| id.to_string()),
            is_revert: original.as_ref().is_some_and(|it| !it.reverts.is_empty()),
            branch: made_for.or(default).cloned(),
            pull,
            pull_title: names.and_then(|pull| pull.title.clone()),
            is_abandoned: shipped.is_none() && !is_open,
            subject: original.as_ref().map(|it| it.subject.clone()),
            agent_trailer: original.and_then(|it| it.agent_trailer.clone()),
        }
    }

    /// The revert of a commit, unless that was reverted in turn. What shipped is undone only by
    /// a revert that shipped too.
    fn standing_revert(&self, id: Oid, shipped: bool) -> Option<Oid> {
        let revert_of = |id: &Oid| {
            let mut reverts = self.reverted_by.get(id)?.iter().copied();
            reverts.rfind(|revert| !shipped || self.shipped.contains(revert))
        };
        let chain = std::iter::successors(revert_of(&id), revert_of);
        let chain: Vec<Oid> = chain.take(self.reverted_by.len()).collect();
        chain.last().copied().filter(|_| chain.len() % 2 == 1)
    }
}
