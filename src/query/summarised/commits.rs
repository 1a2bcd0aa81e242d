//! Adds up the changes of a long ledger by commit and by branch, with a few numbers for each.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};
use jiff::Timestamp;
use xxhash_rust::xxh3::xxh3_128;

use super::day::{ChangeSummary, Summaries};
use crate::analysis::{CommitOutcome, Work};
use crate::cache;
use crate::error::Result;
use crate::git::Repo;
use crate::ledger::Index;
use crate::link::{self, Attribution, Change, CommitKeys, Groups};
use crate::query::{BranchCost, CommitCost, Fate, Unlisted};
use crate::usage::{AgentId, Usd};

/// Git is asked about this many changes at a time.
const BATCH_CHANGES: usize = 50_000;

/// One day's part of a change: the day's place in the index, and the change's in its summary.
pub type Part = (u32, u32);

/// A change, and the sessions of one day that are behind it.
struct Waiting {
    part: Part,
    summary: ChangeSummary,
    /// A bit for each of `Commits::agents`.
    agents: u64,
}

struct Commit {
    authored: Timestamp,
    usd: Usd,
    requests: u64,
    agents: u64,
    branch: Option<u32>,
    fate: Fate,
    is_abandoned: bool,
    is_unsure: bool,
}

#[derive(Default)]
struct Branch {
    usd: Usd,
    shipped: Usd,
    commits: usize,
    /// When its newest commit was written, and that commit's pull request.
    newest: Option<(Timestamp, Option<u64>)>,
}

pub struct Commits<'a> {
    repo: &'a Repo,
    /// The pull request of each commit that CI saw merged.
    pulls: HashMap<&'a str, u64>,
    recorded_pulls: HashSet<u64>,
    default: Option<String>,
    /// It holds the whole ledger's rewrites, and the changes that git is being asked about.
    attribution: Attribution,
    waiting: Vec<Waiting>,
    /// Each part, with the place of its commit.
    parts: Vec<(Part, u32)>,
    /// By the hash of the commit's id.
    commits: IndexMap<[u8; 16], Commit, foldhash::fast::RandomState>,
    branches: IndexMap<String, Branch>,
    agents: IndexSet<AgentId>,
    /// The hashes of the changes' author keys.
    pub authors: HashSet<u64>,
    pub costed_pulls: HashSet<u64>,
}

impl<'a> Commits<'a> {
    pub fn new(repo: &'a Repo, index: &'a Index) -> Self {
        let merged = index.merged.iter();
        let pulls = merged.flat_map(|(pull, shas)| shas.iter().map(|sha| (sha.as_str(), *pull)));
        Self {
            repo,
            pulls: pulls.collect(),
            recorded_pulls: index.merged.iter().map(|(pull, _)| *pull).collect(),
            default: repo.default_branch().map(|(name, _)| name),
            attribution: link::attribute(&[], &[], &Vec::from_iter(&index.rewrites)),
            waiting: Vec::new(),
            parts: Vec::new(),
            commits: IndexMap::default(),
            branches: IndexMap::new(),
            agents: IndexSet::new(),
            authors: HashSet::default(),
            costed_pulls: HashSet::default(),
        }
    }

    /// `agents` are those of the day's sessions. Call `settle` after the last day.
    pub fn add(
        &mut self,
        day: usize,
        changes: Vec<ChangeSummary>,
        agents: &[AgentId],
    ) -> Result<()> {
        let bits = Vec::from_iter(agents.iter().map(|&it| bit(self.agents.insert_full(it).0)));
        for (summary, place) in changes.into_iter().zip(0..) {
            let authors = summary
                .commits
                .iter()
                .map(|keys| cache::key(&keys.author_key));
            self.authors.extend(authors);
            self.waiting.push(Waiting {
                part: (day as u32, place),
                agents: (summary.sessions.iter()).fold(0, |all, &it| all | bits[it as usize]),
                summary,
            });
        }
        match self.waiting.len() < BATCH_CHANGES {
            true => Ok(()),
            false => self.settle(),
        }
    }

    /// Puts the changes that are waiting under their commits.
    pub fn settle(&mut self) -> Result<()> {
        let mut waiting = std::mem::take(&mut self.waiting);
        let copies = waiting
            .iter_mut()
            .map(|it| std::mem::take(&mut it.summary.commits));
        for (placed, members) in self.place(copies.collect())? {
            let entry = self
                .commits
                .entry(xxh3_128(placed.sha.as_bytes()).to_le_bytes());
            let place = entry.index() as u32;
            let commit = entry.or_insert_with(|| {
                let is_recorded = |pull| self.recorded_pulls.contains(&pull);
                let name = placed.branch_name(self.default.as_deref(), is_recorded);
                let branch = name.map(|name| {
                    let entry = self.branches.entry(name);
                    let place = entry.index() as u32;
                    let branch = entry.or_default();
                    branch.commits += 1;
                    branch.newest = branch.newest.max(Some((placed.authored, placed.pull)));
                    place
                });
                self.costed_pulls.extend(placed.pull);
                Commit {
                    authored: placed.authored,
                    usd: Usd::ZERO,
                    requests: 0,
                    agents: 0,
                    branch,
                    fate: placed.fate,
                    is_abandoned: placed.is_abandoned,
                    is_unsure: false,
                }
            });
            for Waiting {
                part,
                summary,
                agents,
            } in members.into_iter().map(|it| &waiting[it])
            {
                self.parts.push((*part, place));
                commit.usd += summary.usd;
                commit.requests = commit.requests.saturating_add(summary.requests);
                commit.agents |= agents;
                commit.is_unsure |= summary.is_unsure;
                if let Some(branch) = commit.branch.map(|it| &mut self.branches[it as usize]) {
                    branch.usd += summary.usd;
                    if commit.fate == Fate::Shipped {
                        branch.shipped += summary.usd;
                    }
                }
            }
        }
        Ok(())
    }

    /// Joins the parts that are of one change, and gives each change's commit, oldest first.
    fn place(&mut self, mut parts: Vec<Vec<CommitKeys>>) -> Result<Vec<(CommitCost, Vec<usize>)>> {
        let mut groups = Groups::new(parts.len());
        let mut seen = HashMap::default();
        for (index, copies) in parts.iter().enumerate() {
            for keys in copies {
                let twins = keys
                    .patch_id
                    .as_ref()
                    .map(|patch| (&keys.author_key, Some(patch)));
                for key in twins.into_iter().chain([(&keys.sha, None)]) {
                    groups.join(index, *seen.entry(key).or_insert(index));
                }
            }
        }
        drop(seen);
        let mut groups = groups.into_lists();
        let oldest = |members: &Vec<usize>| {
            let copies = members.iter().flat_map(|&it| &parts[it]);
            copies.map(|keys| (keys.authored, &keys.sha)).min()
        };
        groups.sort_by(|one, other| oldest(one).cmp(&oldest(other)));
        let change = |members: &Vec<usize>| {
            let mut lists =
                Vec::from_iter(members.iter().map(|&it| std::mem::take(&mut parts[it])));
            // The day that knows most copies has them in order, with the newest first.
            lists.sort_by_key(|copies| Reverse(copies.len()));
            let whole = lists.into_iter().reduce(|mut whole, mut more| {
                more.retain(|keys| whole.iter().all(|known| known.sha != keys.sha));
                whole.extend(more);
                whole
            });
            Change::of(whole.unwrap_or_default())
        };
        self.attribution.changes = groups.iter().map(change).collect();
        let whereabouts = self.repo.whereabouts(&self.attribution)?;
        let changes = std::mem::take(&mut self.attribution.changes);
        let placed = (changes.iter().zip(whereabouts))
            .map(|(change, now)| CommitCost::of(change, now, &self.pulls));
        Ok(placed.zip(groups).collect())
    }

    /// The dearest commits, newest first, and the sums of all the others.
    pub fn dearest(
        &mut self,
        count: usize,
        days: &Summaries,
    ) -> Result<(Vec<CommitCost>, Unlisted)> {
        let rank = |&place: &usize| {
            let commit = &self.commits[place];
            (Reverse((commit.usd, commit.authored)), place)
        };
        let places = least(self.commits.len(), count, rank);
        let mut unlisted = Unlisted::default();
        for (place, commit) in self.commits.values().enumerate() {
            if !places.contains(&place) {
                unlisted.add_commit(commit.usd, commit.fate, commit.is_abandoned);
            }
        }
        let mut listed = Vec::new();
        for place in places {
            let details = self.details(days, |commit| commit == place)?;
            if let Some((mut commit, _)) = self.place(details.copies)?.into_iter().next() {
                commit.work = details.work;
                commit.has_unsure_link = self.commits[place].is_unsure;
                listed.push(commit);
            }
        }
        listed.sort_by_key(|commit| Reverse(commit.authored));
        Ok((listed, unlisted))
    }

    /// The dearest branches, each with the hashes of its sessions.
    pub fn dearest_branches(
        &self,
        count: usize,
        days: &Summaries,
    ) -> Result<Vec<(BranchCost, HashSet<u64>)>> {
        let at = |place: usize| self.branches.get_index(place).expect("it is one of theirs");
        let places = least(self.branches.len(), count, |&it| (-at(it).1.usd, at(it).0));
        let branch = |place: usize| {
            let (name, branch) = at(place);
            let details = self.details(days, |it| self.commits[it].branch == Some(place as u32))?;
            let cost = BranchCost {
                name: name.clone(),
                pull: branch.newest.and_then(|(_, pull)| pull),
                work: details.work,
                commits: branch.commits,
                shipped: branch.shipped,
                comparison: None,
            };
            Ok((cost, details.sessions))
        };
        places.into_iter().map(branch).collect()
    }

    /// Reads again the days that have a part in the chosen commits.
    fn details(&self, days: &Summaries, is_chosen: impl Fn(usize) -> bool) -> Result<Details> {
        let mut by_day: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
        for &((day, change), _) in self.parts.iter().filter(|it| is_chosen(it.1 as usize)) {
            by_day.entry(day).or_default().push(change as usize);
        }
        let mut details = Details::default();
        for (day, changes) in by_day {
            let (mut summary, works) = days.with_works(day as usize)?;
            for place in changes {
                let change = &mut summary.changes[place];
                let sessions = change.sessions.iter();
                (details.sessions).extend(sessions.map(|&it| summary.sessions[it as usize].0));
                details.work += &Work::unpack(&works[place]).unwrap_or_default();
                if details.copies.len() < BATCH_CHANGES {
                    details.copies.push(std::mem::take(&mut change.commits));
                }
            }
        }
        Ok(details)
    }

    pub fn outcomes(&self, agent: AgentId) -> Vec<(Timestamp, CommitOutcome)> {
        let wanted = self.agents.get_index_of(&agent).map_or(0, bit);
        let own = self.commits.values().filter(|it| it.agents & wanted != 0);
        let outcome = |commit: &Commit| CommitOutcome {
            is_reverted: commit.fate == Fate::Reverted,
            requests: commit.requests,
        };
        own.map(|it| (it.authored, outcome(it))).collect()
    }
}

#[derive(Default)]
struct Details {
    work: Work,
    sessions: HashSet<u64>,
    copies: Vec<Vec<CommitKeys>>,
}

/// Agents beyond the sixty-fourth get none.
fn bit(place: usize) -> u64 {
    1u64.checked_shl(place as u32).unwrap_or(0)
}

/// The `count` numbers below `end` that rank lowest, in order.
fn least<Rank: Ord>(end: usize, count: usize, rank: impl Fn(&usize) -> Rank) -> Vec<usize> {
    let mut lowest = BTreeSet::new();
    for number in 0..end {
        lowest.insert((rank(&number), number));
        if lowest.len() > count {
            lowest.pop_last();
        }
    }
    lowest.into_iter().map(|(_, number)| number).collect()
}
