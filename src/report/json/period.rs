//! The JSON of groupings, and of what only a period has: completeness, trend and plans.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Usual, causes, usual};
use crate::query::{self, Report};
use crate::usage::{AgentId, SourceId, Usd};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Groups {
    by: &'static str,
    /// They add up to `total_usd`. What fits no group is a row too, with its name in brackets.
    rows: Vec<Row>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Row {
    name: String,
    usd: Usd,
    unpriced_requests: u64,
    /// Sessions on its branch that made no commit. Another row has them in its `usd`.
    #[serde(skip_serializing_if = "Option::is_none")]
    related_usd: Option<Usd>,
    /// Its share of the fees under `plans`.
    #[serde(skip_serializing_if = "Option::is_none")]
    fee_usd: Option<Usd>,
    /// For a pull request: beside the others of this report.
    #[serde(skip_serializing_if = "Option::is_none")]
    usual: Option<Usual>,
    #[serde(flatten)]
    source: Option<SourceFacts>,
    /// More by the grouping, such as `title`, `status` or `day`.
    #[serde(flatten)]
    details: IndexMap<&'static str, String>,
}

/// What a row has by source.
#[derive(Debug, Serialize, JsonSchema)]
struct SourceFacts {
    /// `opening`, `instructions`, `file`, `command`, `tool`, `mcp`, `conversation`, `reasoning`,
    /// `summary`, `output` or `other`.
    kind: &'static str,
    sessions: usize,
    /// Reads, runs or calls, in the whole of those sessions.
    uses: u64,
    /// What those added to the context.
    tokens: u64,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Facts {
    /// Null for a range.
    completeness: Option<Completeness>,
    /// Null for a range, and where nothing was spent in the previous period.
    trend: Option<Trend>,
    /// Where the newest session's month ends at the pace of the last weeks, four times in five.
    month_end_usd: Option<Bounds>,
    plans: Vec<Plan>,
    /// Where transcripts record a plan's limits: the most that any session saw used of each.
    plan_limits: Vec<PlanLimit>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Completeness {
    /// The people who wrote the period's commits, on any branch. A shallow clone counts nothing.
    committers: usize,
    committers_recording: usize,
    commits: usize,
    commits_without_cost: usize,
    /// The UTC day of this clone's last sync.
    last_synced: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Trend {
    current: Stretch,
    previous: Stretch,
    /// Dollars by cause. They add up to the change, unless much of the cost is unknown.
    causes: IndexMap<&'static str, Usd>,
    /// The same by source. It is empty if a tenth of either period was recorded without sources.
    sources: Vec<SourceChange>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct SourceChange {
    kind: &'static str,
    name: String,
    usd: Usd,
}

#[derive(Debug, Serialize, JsonSchema)]
struct PlanLimit {
    agent: AgentId,
    window_minutes: u64,
    used_percent: f64,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Stretch {
    from: String,
    to: String,
    usd: Usd,
    days_with_work: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Bounds {
    low: Usd,
    high: Usd,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Plan {
    agent: AgentId,
    seats: u32,
    /// For the report's days.
    fee_usd: Usd,
    /// The agent's work at list prices.
    value_usd: Usd,
}

pub fn groups(groups: &query::Groups) -> Groups {
    let row = |row: &query::Group| Row {
        name: row.name.clone(),
        usd: row.usd,
        unpriced_requests: row.unpriced_requests,
        related_usd: Some(row.related).filter(|usd| !usd.is_zero()),
        fee_usd: row.fee,
        usual: row.comparison.as_ref().map(usual),
        source: row.source.as_ref().map(|cost| SourceFacts {
            kind: cost.id.kind.id(),
            sessions: cost.sessions,
            uses: cost.uses,
            tokens: cost.tokens,
        }),
        details: row.details.iter().cloned().collect(),
    };
    Groups {
        by: groups.by.key,
        rows: groups.rows.iter().map(row).collect(),
    }
}

pub fn facts(report: &Report) -> Facts {
    let stretch = |stretch: &query::Stretch| Stretch {
        from: stretch.days.start().to_string(),
        to: stretch.days.end().to_string(),
        usd: stretch.work.usd(),
        days_with_work: stretch.days_with_work,
    };
    let plan = |plan: &query::PlanCost| Plan {
        agent: plan.agent,
        seats: plan.seats,
        fee_usd: plan.fee,
        value_usd: plan.value,
    };
    let source = |(id, usd): (&SourceId, Usd)| SourceChange {
        kind: id.kind.id(),
        name: id.to_string(),
        usd,
    };
    let limit = |limit: &query::LimitUse| PlanLimit {
        agent: limit.agent,
        window_minutes: limit.minutes,
        used_percent: limit.percent,
    };
    Facts {
        completeness: report.completeness.as_ref().map(|known| Completeness {
            committers: known.committers,
            committers_recording: known.recording,
            commits: known.commits,
            commits_without_cost: known.unknown_commits,
            last_synced: known.synced.map(|day| day.to_string()),
        }),
        trend: report.trend.as_ref().map(|trend| Trend {
            current: stretch(&trend.current),
            previous: stretch(&trend.previous),
            causes: causes(&trend.causes),
            sources: trend.sources().into_iter().map(source).collect(),
        }),
        month_end_usd: report.month_end.as_ref().map(|end| Bounds {
            low: end.low,
            high: end.high,
        }),
        plans: report.plans.iter().map(plan).collect(),
        plan_limits: report.limits.iter().map(limit).collect(),
    }
}
