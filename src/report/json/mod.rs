//! The report for programs. These types are the contract, kept apart from `Report` so that a
//! refactor cannot change it: add fields, and never rename or remove one.

mod period;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;

use crate::analysis::{self, Cause, Saving};
use crate::ledger::{AdviceChoice, Skipped};
use crate::link::MatchedBy;
use crate::points::Verdict;
use crate::query::{self, Basis, Fate, Report};
use crate::usage::{AgentId, Tokens, Usd};

/// The output of `git decide report --format json`. Money is US dollars at list prices.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(title = "git-decide report")]
pub struct Document {
    v: u32,
    /// The known cost: the commits' plus `unattributed_usd`. See `cost_known`.
    total_usd: Usd,
    /// False when no session is covered or none has a price: the cost is then unknown, not zero.
    cost_known: bool,
    unattributed_usd: Usd,
    shipped_usd: Usd,
    unmerged_usd: Usd,
    /// The part of `unmerged_usd` whose branch is deleted, or has stood still for 14 days.
    abandoned_usd: Usd,
    reverted_usd: Usd,
    /// Sessions on a range's branch that made none of its commits. It is not in the total.
    related_usd: Usd,
    /// What the requests to unpriced models probably cost. It is not in the total.
    estimated_usd: Usd,
    /// An estimate of output that agents did not record. It is not in the total.
    unrecorded_output_usd: Usd,
    /// The first and last UTC day with work.
    from: Option<String>,
    to: Option<String>,
    requests: u64,
    unpriced_requests: u64,
    unpriced_models: Vec<String>,
    /// Agents that were used, and whose cost cannot be read.
    unread_agents: Vec<&'static str>,
    tokens: Tokens,
    /// The dates of the price tables used.
    prices: Vec<String>,
    /// Sessions known only from an analyze stage's totals.
    coarse_sessions: usize,
    retracted_sessions: usize,
    /// True when ledger rows were skipped.
    partial: bool,
    skipped: Skipped,
    /// Null unless the report is on a range of commits.
    range: Option<Range>,
    /// With `--by`.
    #[serde(skip_serializing_if = "Option::is_none")]
    groups: Option<period::Groups>,
    #[serde(flatten)]
    period: period::Facts,
    commits: Vec<Commit>,
    sessions: Vec<Session>,
    branches: Vec<Branch>,
    days: Vec<Day>,
    outliers: Vec<Outlier>,
    recommendations: Vec<Recommendation>,
    /// The suggestions, replayed together. Null if there are none.
    plan: Option<Plan>,
    /// What a range's changes to the agents' instructions and settings will cost the team.
    forecast: Vec<Forecast>,
    /// For a range, where the team has set limits: what they make of it. It has the form of
    /// `guardrail` in the schema of `explain`.
    #[serde(skip_serializing_if = "Option::is_none")]
    guardrail: Option<serde_json::Value>,
}

impl Document {
    /// The guardrail judges reports, so its type cannot be named here.
    pub fn with_guardrail(self, guardrail: Option<impl Serialize>) -> Self {
        Self {
            guardrail: guardrail.map(|guardrail| serde_json::json!(guardrail)),
            ..self
        }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
struct Range {
    /// What the name was taken to mean, where a reader could expect something else.
    note: Option<String>,
    /// All its commits but merges.
    commits: usize,
    /// Commits with an agent's trailer but no session.
    unrecorded: Vec<String>,
    /// Commits that match several recorded changes, and so are not linked.
    ambiguous: Vec<String>,
    /// The least and the most that it cost, given its unsure links.
    low_usd: Usd,
    high_usd: Usd,
    usual: Option<Usual>,
}

/// A cost beside the usual one.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Usual {
    /// `merged_pulls`, `branches`, `commits` or `sessions`.
    basis: &'static str,
    peers: usize,
    usd: Usd,
    /// Dollars by cause. They add up to the cost less the usual.
    causes: IndexMap<&'static str, Usd>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Commit {
    sha: String,
    usd: Usd,
    unpriced_requests: u64,
    /// `shipped`, `unmerged` or `reverted`.
    status: &'static str,
    /// It is unmerged, and unlikely to ship.
    abandoned: bool,
    branch: Option<String>,
    pull: Option<u64>,
    /// In a range: the key by which the commit was recognised.
    matched_by: Option<MatchedBy>,
    sessions: Vec<Share>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Share {
    session_id: String,
    #[serde(rename = "harness")]
    agent: AgentId,
    usd: Usd,
    link_p: f64,
    unsure: bool,
    /// A person settled this link.
    ruled: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Session {
    session_id: String,
    #[serde(rename = "harness")]
    agent: AgentId,
    /// The part of the session that the report covers.
    usd: Usd,
    start: String,
    requests: u64,
    unpriced_requests: u64,
    model: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Branch {
    name: String,
    usd: Usd,
    shipped_usd: Usd,
    commits: usize,
    /// Beside the team's work of the last 30 days. Null for the default branch, and beyond the 100 dearest branches.
    usual: Option<Usual>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Day {
    day: String,
    usd: Usd,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Outlier {
    session_id: String,
    #[serde(rename = "harness")]
    agent: AgentId,
    /// The whole session's cost.
    usd: Usd,
    usual_usd: Usd,
    /// A robust z-score.
    score: f64,
    causes: IndexMap<&'static str, Usd>,
    /// An option of `outlier_explanation`, or `unsure`. Null while the question is open.
    choice: Option<String>,
    probabilities: Option<IndexMap<String, f64>>,
    vendor: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Recommendation {
    id: &'static str,
    #[serde(rename = "harness")]
    agent: AgentId,
    title: &'static str,
    action: String,
    /// Null while the question is open. Advice that is settled or set is `skip`.
    verdict: Option<Verdict>,
    p_yes: Option<f64>,
    vendor: Option<String>,
    /// For the team's last 30 days. Savings overlap: never add them.
    saving_usd: Saving,
    /// For the work that this report covers. Null for advice that has only a team figure.
    saving_here_usd: Option<Saving>,
    /// The saving is only an upper bound.
    ceiling: bool,
    /// `adopted`, `dismissed` or `later`.
    ruling: Option<&'static str>,
    /// For adopted advice: sessions before and after. It shows no cause.
    effect: Option<analysis::Comparison>,
    /// What following it gives up.
    trade: &'static str,
    state: analysis::AdviceState,
    /// What sessions since the change would have cost the old way, less what they did cost. It is
    /// modelled, and may be negative. Null until a session has followed it, or with no replay.
    realised_usd: Option<Saving>,
    /// Commits in the 30 days on either side of the change. Null for a range.
    harm: Option<analysis::Harm>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Plan {
    /// For the team's last 30 days.
    saving_usd: Saving,
    /// What the team spent in those days.
    spent_usd: Usd,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Forecast {
    path: String,
    /// At the pace of the team's last 30 days. A saving is negative.
    usd_per_30_days: Usd,
    /// For a setting: the recommendation that it applies or undoes. Savings overlap.
    #[serde(skip_serializing_if = "Option::is_none")]
    advice: Option<&'static str>,
    /// For a setting: the range whose middle `usd_per_30_days` is.
    #[serde(skip_serializing_if = "Option::is_none")]
    range_usd: Option<Saving>,
}

fn forecast(forecast: &query::Forecast) -> Vec<Forecast> {
    let instructions = forecast.instructions.iter().map(|change| Forecast {
        path: change.path.clone(),
        usd_per_30_days: change.usd,
        advice: None,
        range_usd: None,
    });
    let settings = forecast.settings.iter().map(|change| Forecast {
        path: change.path.into(),
        usd_per_30_days: -change.expected(),
        advice: Some(change.advice.id),
        range_usd: Some(change.saving.scaled(-1.0).ordered()),
    });
    instructions.chain(settings).collect()
}

pub fn document(report: &Report) -> Document {
    let caveats = &report.caveats;
    Document {
        v: 1,
        guardrail: None,
        total_usd: report.usd(),
        cost_known: report.has_cost(),
        unattributed_usd: report.unattributed,
        shipped_usd: report.usd_of(Fate::Shipped),
        unmerged_usd: report.usd_of(Fate::Unmerged),
        abandoned_usd: report.abandoned_usd(),
        related_usd: report.range.as_ref().map_or(Usd::ZERO, |it| it.related),
        groups: report.groups.first().map(period::groups),
        period: period::facts(report),
        reverted_usd: report.usd_of(Fate::Reverted),
        estimated_usd: report.work.estimated,
        unrecorded_output_usd: report.work.unrecorded_output,
        from: report.days.map(|(first, _)| first.to_string()),
        to: report.days.map(|(_, last)| last.to_string()),
        requests: report.work.requests,
        unpriced_requests: report.work.unpriced_requests,
        unpriced_models: caveats
            .unpriced_models
            .iter()
            .map(|it| it.model.clone())
            .collect(),
        unread_agents: caveats.unread_agents.keys().copied().collect(),
        tokens: report.work.tokens,
        prices: caveats.prices.iter().cloned().collect(),
        coarse_sessions: caveats.coarse_sessions,
        retracted_sessions: caveats.retracted,
        partial: !caveats.skipped.is_empty(),
        skipped: caveats.skipped.clone(),
        range: report.range.as_ref().map(range),
        commits: report.commits.iter().map(commit).collect(),
        sessions: report.sessions.iter().map(session).collect(),
        branches: report.branches.iter().map(branch).collect(),
        days: report
            .daily
            .iter()
            .map(|(day, work)| Day {
                day: day.to_string(),
                usd: work.usd(),
            })
            .collect(),
        outliers: report.outliers.iter().map(outlier).collect(),
        recommendations: report.recommendations.iter().map(recommendation).collect(),
        forecast: forecast(&report.forecast),
        plan: report.plan.map(|plan| Plan {
            saving_usd: plan.saving,
            spent_usd: plan.spent,
        }),
    }
}

pub fn usual(comparison: &query::Comparison) -> Usual {
    Usual {
        basis: match comparison.basis {
            Basis::MergedPulls => "merged_pulls",
            Basis::Branches => "branches",
            Basis::Commits => "commits",
            Basis::Sessions(_) => "sessions",
        },
        peers: comparison.peers,
        usd: comparison.usual,
        causes: causes(&comparison.causes),
    }
}

fn causes(causes: &[(Cause, Usd)]) -> IndexMap<&'static str, Usd> {
    causes
        .iter()
        .map(|(cause, usd)| (cause.id(), *usd))
        .collect()
}

fn range(range: &query::RangeFacts) -> Range {
    Range {
        note: range.note.clone(),
        commits: range.commits,
        unrecorded: range.unrecorded.clone(),
        ambiguous: range.ambiguous.clone(),
        low_usd: range.low,
        high_usd: range.high,
        usual: range.comparison.as_ref().map(usual),
    }
}

fn commit(commit: &query::CommitCost) -> Commit {
    let share = |share: &query::SessionShare| Share {
        session_id: share.link.session.id.clone(),
        agent: share.link.session.agent,
        usd: share.work.usd(),
        link_p: share.p,
        unsure: share.is_unsure(),
        ruled: share.ruled,
    };
    Commit {
        sha: commit.sha.clone(),
        usd: commit.work.usd(),
        unpriced_requests: commit.work.unpriced_requests,
        status: match commit.fate {
            Fate::Shipped => "shipped",
            Fate::Unmerged => "unmerged",
            Fate::Reverted => "reverted",
        },
        abandoned: commit.is_abandoned,
        branch: commit.branch.clone(),
        pull: commit.pull,
        matched_by: commit.matched_by,
        sessions: commit.shares.iter().map(share).collect(),
    }
}

fn session(session: &query::SessionCost) -> Session {
    Session {
        session_id: session.key.id.clone(),
        agent: session.key.agent,
        usd: session.work.usd(),
        start: session.start.to_string(),
        requests: session.work.requests,
        unpriced_requests: session.work.unpriced_requests,
        model: session.model.clone(),
    }
}

fn branch(branch: &query::BranchCost) -> Branch {
    Branch {
        name: branch.name.clone(),
        usd: branch.work.usd(),
        shipped_usd: branch.shipped,
        commits: branch.commits,
        usual: branch.comparison.as_ref().map(usual),
    }
}

fn outlier(query::ExplainedOutlier { outlier, answer }: &query::ExplainedOutlier) -> Outlier {
    Outlier {
        session_id: outlier.session.id.clone(),
        agent: outlier.session.agent,
        usd: outlier.usd,
        usual_usd: outlier.usual,
        score: outlier.score,
        causes: causes(&outlier.causes),
        choice: answer.as_ref().map(|answer| answer.choice.clone()),
        probabilities: answer.as_ref().map(|answer| answer.probabilities.clone()),
        vendor: answer.as_ref().map(|answer| answer.vendor.clone()),
    }
}

fn recommendation(one: &query::Recommendation) -> Recommendation {
    let advice = &one.advice;
    Recommendation {
        id: advice.id,
        agent: advice.agent,
        title: advice.title,
        action: advice.action.clone(),
        verdict: one.verdict(),
        p_yes: one.p_yes(),
        vendor: one.answer.as_ref().map(|answer| answer.vendor.clone()),
        saving_usd: advice.saving,
        saving_here_usd: one.saving_here,
        ceiling: advice.ceiling,
        ruling: one.ruling.as_ref().map(|ruling| match ruling.choice {
            AdviceChoice::Adopted => "adopted",
            AdviceChoice::Dismissed => "dismissed",
            AdviceChoice::Later => "later",
        }),
        effect: one.effect.clone(),
        trade: advice.trade,
        state: one
            .progress
            .as_ref()
            .map_or(analysis::AdviceState::Open, |it| it.state),
        realised_usd: one.progress.as_ref().and_then(|it| it.realised),
        harm: one.harm.clone(),
    }
}
