//! The one result that every format renders.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use jiff::civil::Date;

use super::settings::MadeSetting;
use super::{Completeness, Groups, LimitUse, MonthEnd, PlanCost, Repository, Trend};
use crate::analysis::{self, Advice, Cause, Outlier, Saving, SessionKey, Snapshot, Work};
use crate::git::Repo;
use crate::ledger::{AdviceRuling, Skipped};
use crate::link::{Link, MatchedBy};
use crate::points::{Answer, Verdict};
use crate::usage::{Unpriced, Usd};

#[derive(Debug)]
pub struct Report {
    /// Set for a report on some commits, such as a pull request's.
    pub range: Option<RangeFacts>,
    /// Work on some days was left out.
    pub is_dated: bool,
    /// The first and the last day with work.
    pub days: Option<(Date, Date)>,
    /// All the work covered. Its cost is the commits' plus `unattributed`, exactly.
    pub work: Work,
    /// Work that has led to no commit yet. A range has none.
    pub unattributed: Usd,
    /// Commits with a session behind them, newest first.
    pub commits: Vec<CommitCost>,
    /// Dearest first.
    pub sessions: Vec<SessionCost>,
    /// What a summarised report leaves out of those two lists.
    pub unlisted: Unlisted,
    /// By the day of the work; in a range, by the day of the commit.
    pub daily: Vec<(Date, Work)>,
    /// Dearest first.
    pub branches: Vec<BranchCost>,
    /// Links that could go either way, most dollars at stake first.
    pub unsure_links: Vec<UnsureLink>,
    /// Dearest first.
    pub outliers: Vec<ExplainedOutlier>,
    /// Suggestions first, then by their saving.
    pub recommendations: Vec<Recommendation>,
    pub sources: super::Sources,
    /// What the suggestions save together.
    pub plan: Option<analysis::Plan>,
    /// Empty unless the report is on a range.
    pub forecast: super::Forecast,
    pub caveats: Caveats,
    pub repository: Repository,
    /// One for each grouping of the scope.
    pub groups: Vec<Groups>,
    /// A range has none of these five.
    pub completeness: Option<Completeness>,
    pub trend: Option<Trend>,
    pub month_end: Option<MonthEnd>,
    pub plans: Vec<PlanCost>,
    pub limits: Vec<LimitUse>,
}

#[derive(Debug, Default)]
pub struct Unlisted {
    pub sessions: usize,
    pub commits: usize,
    /// The commits' cost, by `Fate`.
    usd: [Usd; 3],
    abandoned: Usd,
}

impl Unlisted {
    pub fn add_commit(&mut self, usd: Usd, fate: Fate, is_abandoned: bool) {
        self.commits += 1;
        self.usd[fate as usize] += usd;
        if is_abandoned {
            self.abandoned += usd;
        }
    }
}

#[derive(Debug)]
pub struct RangeFacts {
    pub name: String,
    /// What the name was taken to mean, where a reader could expect something else.
    pub note: Option<String>,
    /// Sessions on its branch that made none of its commits. They are not in the total.
    pub related: Usd,
    /// All its commits but merges.
    pub commits: usize,
    /// Commits that carry an agent's trailer but have no session in the ledger.
    pub unrecorded: Vec<String>,
    /// Commits that match more than one recorded change, and so none.
    pub ambiguous: Vec<String>,
    /// Rows from the days of its commits or sessions were skipped, so it may have cost more.
    pub lacks_rows: bool,
    /// `None` with too little history, or where most of the cost is unknown.
    pub comparison: Option<Comparison>,
    /// The cost if every unsure link were false.
    pub low: Usd,
    /// The cost if every unsure link were true.
    pub high: Usd,
}

/// A cost beside the usual one.
#[derive(Debug, Clone)]
pub struct Comparison {
    pub basis: Basis,
    /// How many pull requests, commits or sessions "the usual" was learnt from.
    pub peers: usize,
    pub usual: Usd,
    /// They add up to the gap, exactly. The largest in the gap's direction comes first.
    pub causes: Vec<(Cause, Usd)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    MergedPulls,
    Branches,
    Commits,
    /// The usual for this many sessions together.
    Sessions(usize),
}

#[derive(Debug, Clone)]
pub struct CommitCost {
    pub sha: String,
    /// From git, where the commit is at hand. The ledger holds no commit text.
    pub subject: Option<String>,
    pub authored: Timestamp,
    pub branch: Option<String>,
    /// The pull request that brought it in, or that holds it.
    pub pull: Option<u64>,
    pub pull_title: Option<String>,
    pub fate: Fate,
    /// It is unmerged, and its branch is deleted or has long stood still.
    pub is_abandoned: bool,
    /// In a range: how the commit was recognised in the ledger.
    pub matched_by: Option<MatchedBy>,
    pub work: Work,
    pub has_unsure_link: bool,
    /// A summarised report has none.
    pub shares: Vec<SessionShare>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    /// On the default branch.
    Shipped,
    Reverted,
    Unmerged,
}

/// What one session contributed to one commit.
#[derive(Debug, Clone)]
pub struct SessionShare {
    pub link: Link,
    /// After answers and rulings.
    pub p: f64,
    pub ruled: bool,
    pub work: Work,
}

#[derive(Debug)]
pub struct SessionCost {
    pub key: SessionKey,
    pub start: Timestamp,
    /// The part of the session that the report covers.
    pub work: Work,
    /// The part of `work` that has led to no commit.
    pub uncommitted: Work,
    /// The costliest model.
    pub model: Option<String>,
}

#[derive(Debug)]
pub struct BranchCost {
    /// The branch, or `PR 12` where only its merge is known.
    pub name: String,
    /// The pull request of its newest commit.
    pub pull: Option<u64>,
    pub work: Work,
    pub commits: usize,
    /// The part of its cost that reached the default branch and stayed.
    pub shipped: Usd,
    pub comparison: Option<Comparison>,
}

#[derive(Debug)]
pub struct UnsureLink {
    pub link: Link,
    /// The commit as the report shows it, which may be a copy of the link's.
    pub sha: String,
    pub p: f64,
    /// What the session gives the commit if the link is true.
    pub at_stake: Usd,
}

#[derive(Debug)]
pub struct ExplainedOutlier {
    pub outlier: Outlier,
    /// `None` while the question is open.
    pub answer: Option<Answer>,
}

#[derive(Debug)]
pub struct Recommendation {
    /// With its saving for the team's last 30 days.
    pub advice: Advice,
    /// The saving on the work that the report covers, if it can be told apart from the team's.
    pub saving_here: Option<Saving>,
    /// `None` while the question is open.
    pub answer: Option<Answer>,
    pub ruling: Option<AdviceRuling>,
    /// For adopted advice: sessions before and after.
    pub effect: Option<analysis::Comparison>,
    /// The setting, if the repository has it.
    pub made: Option<MadeSetting>,
    /// `None` while the advice is open.
    pub progress: Option<analysis::Progress>,
    pub harm: Option<analysis::Harm>,
}

/// Why the figures may be low, coarse or partial.
#[derive(Debug, Default)]
pub struct Caveats {
    /// The dates of the price tables behind the figures.
    pub prices: BTreeSet<String>,
    /// Most used first.
    pub unpriced_models: Vec<Unpriced>,
    /// By title: the agents that cannot be read, and how many commits credit each.
    pub unread_agents: BTreeMap<&'static str, usize>,
    /// Sessions known only from an analyze stage's totals.
    pub coarse_sessions: usize,
    pub skipped: Skipped,
    pub retracted: usize,
}

impl Report {
    pub fn usd(&self) -> Usd {
        self.work.usd()
    }

    pub fn session_count(&self) -> usize {
        self.sessions.len() + self.unlisted.sessions
    }

    pub fn commit_count(&self) -> usize {
        self.commits.len() + self.unlisted.commits
    }

    /// The total and the estimate together, which is what a limit must allow for.
    pub fn probable_usd(&self) -> Usd {
        self.usd() + self.work.estimated
    }

    /// False where there is no session or no price, so that `usd` is not to be shown as a cost.
    pub fn has_cost(&self) -> bool {
        !self.usd().is_zero() || self.work.requests > self.work.unpriced_requests
    }

    /// The range beside the usual.
    pub fn comparison(&self) -> Option<&Comparison> {
        self.range.as_ref()?.comparison.as_ref()
    }

    /// Whether the range has commits by an agent that no session could be put behind.
    pub fn has_unlinked_commits(&self) -> bool {
        (self.range.as_ref()).is_some_and(|it| it.unrecorded.len() + it.ambiguous.len() > 0)
    }

    /// Whether those commits outnumber the ones whose cost is known.
    pub fn is_mostly_unlinked(&self) -> bool {
        let unlinked = |it: &RangeFacts| it.unrecorded.len() + it.ambiguous.len();
        self.range.as_ref().map_or(0, unlinked) > self.commits.len()
    }

    pub fn usd_of(&self, fate: Fate) -> Usd {
        let commits = self.commits.iter().filter(|commit| commit.fate == fate);
        self.unlisted.usd[fate as usize] + commits.map(|commit| commit.work.usd()).sum()
    }

    /// The part of the unmerged cost that is unlikely ever to ship.
    pub fn abandoned_usd(&self) -> Usd {
        let commits = self.commits.iter().filter(|commit| commit.is_abandoned);
        self.unlisted.abandoned + commits.map(|commit| commit.work.usd()).sum()
    }

    /// The part of the commits' cost that rests on links that are not in doubt.
    pub fn sure_usd(&self) -> Usd {
        let shares = self.commits.iter().flat_map(|commit| &commit.shares);
        shares
            .filter(|share| !share.is_unsure())
            .map(|share| share.work.usd())
            .sum()
    }
}

impl Comparison {
    pub fn new(basis: Basis, peers: usize, work: &Work, usual: &analysis::Usual) -> Self {
        let causes = analysis::causes(work, usual);
        let usual = usual.usd();
        Self {
            basis,
            peers,
            usual,
            causes,
        }
        .sorted(work.usd())
    }

    pub fn of_outlier(outlier: &Outlier) -> Self {
        let comparison = Self {
            basis: Basis::Sessions(1),
            peers: outlier.peers,
            usual: outlier.usual,
            causes: outlier.causes.clone(),
        };
        comparison.sorted(outlier.usd)
    }

    /// The causes that raised a cost of `usd`, with those that lowered it taken off them in
    /// proportion. They add up to the gap, largest first. There are none at or below the usual.
    pub fn netted(&self, usd: Usd) -> Vec<(Cause, Usd)> {
        let raising = self.causes.iter().filter(|(_, part)| *part > Usd::ZERO);
        let raising = raising.filter(|_| usd > self.usual);
        let weight = |&(cause, part): &(Cause, Usd)| (cause, (part.dollars() * 1e9) as u64);
        let (causes, weights): (Vec<_>, Vec<_>) = raising.map(weight).unzip();
        let parts = (usd - self.usual).split(&weights);
        causes.into_iter().zip(parts).collect()
    }

    fn sorted(mut self, usd: Usd) -> Self {
        let order = |&(_, part): &(Cause, Usd)| if usd >= self.usual { -part } else { part };
        self.causes.sort_by_key(order);
        self
    }
}

impl SessionCost {
    pub(super) fn of(session: &Snapshot, work: Work, uncommitted: Work) -> Self {
        let models = session.models.iter();
        let costliest = models.max_by_key(|(_, used)| (used.usd, used.requests));
        Self {
            key: session.session.clone(),
            start: session.start,
            work,
            uncommitted,
            model: costliest.map(|(model, _)| model.clone()),
        }
    }
}

impl CommitCost {
    /// Its row among the branches. `is_recorded` tells whether CI saw a pull request merged.
    pub(super) fn branch_name(
        &self,
        default: Option<&str>,
        is_recorded: impl Fn(u64) -> bool,
    ) -> Option<String> {
        let goes_by_pull = |pull: u64| {
            self.fate != Fate::Unmerged && (self.branch.as_deref() == default || is_recorded(pull))
        };
        let name = self.branch.clone();
        let name = name.filter(|_| !self.pull.is_some_and(goes_by_pull));
        name.or(self.pull.map(|pull| format!("PR {pull}")))
    }

    pub fn status(&self) -> &'static str {
        match self.fate {
            Fate::Shipped => "shipped",
            Fate::Reverted => "reverted",
            Fate::Unmerged if self.is_abandoned => "abandoned",
            Fate::Unmerged => "open",
        }
    }

    /// A copy of it in this clone. A linked one is preferred, since a squash holds other work too.
    pub fn stored_in<'r>(&self, repo: &'r Repo) -> Option<git2::Commit<'r>> {
        let linked = self.shares.iter().map(|share| &share.link.commit.sha);
        let is_one_change = linked
            .clone()
            .all(|sha| *sha == self.shares[0].link.commit.sha);
        let mut shas = linked.filter(|_| is_one_change).chain([&self.sha]);
        shas.find_map(|sha| repo.stored_commit(sha.parse().ok()?))
    }
}

impl SessionShare {
    pub fn is_unsure(&self) -> bool {
        Verdict::of(self.p) == Verdict::Unsure
    }
}

impl Recommendation {
    pub fn p_yes(&self) -> Option<f64> {
        self.answer.as_ref().and_then(Answer::p_yes)
    }

    /// A person's ruling outranks the vendor: advice that they have settled, or set, is skipped.
    pub fn verdict(&self) -> Option<Verdict> {
        if self.is_settled() {
            return Some(Verdict::Skip);
        }
        self.p_yes().map(Verdict::of)
    }

    pub fn is_settled(&self) -> bool {
        self.made.is_some()
            || self
                .ruling
                .as_ref()
                .is_some_and(|ruling| ruling.silences(self.advice.saving.high))
    }
}
