//! `analysis.json`: the ledger's sessions in the shape that an analyze stage writes, so that
//! `stage` and the tools built on that file can read them.

mod breakdown;
mod metrics;

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use self::breakdown::{Breakdowns, Coverage, Tally};
use self::metrics::{Group, Metric};
use crate::analysis::stats::round;
use crate::analysis::summary_tokens;
use crate::analysis::{Advice, Outlier, Snapshot};
use crate::usage::{AgentId, SummaryCost, SummaryTokens, Usd};

/// `analysis.json`.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Document {
    v: u32,
    /// The end of the newest session, so that the same ledger gives the same bytes.
    #[schemars(with = "String")]
    generated: Timestamp,
    period: Period,
    filters: Map<String, Value>,
    totals: Totals,
    coverage: BTreeMap<AgentId, Coverage>,
    by: Breakdowns,
    metrics: Vec<Metric>,
    pub outliers: Vec<OutlierRow>,
    pub recommendations: Vec<RecommendationRow>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
struct Period {
    #[schemars(with = "String")]
    from: Timestamp,
    #[schemars(with = "String")]
    to: Timestamp,
    days: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
struct Totals {
    cost: SummaryCost,
    tokens: SummaryTokens,
    calls: u64,
    sessions: usize,
    turns: u64,
    projects: usize,
    subagent_cost: Usd,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct OutlierRow {
    metric: &'static str,
    group: AgentId,
    session_id: String,
    value: f64,
    baseline: f64,
    score: f64,
    method: &'static str,
    n: usize,
    session_ids: [String; 1],
    flagged: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision: Option<Value>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct RecommendationRow {
    id: String,
    candidate: &'static str,
    #[serde(rename = "harness")]
    agent: AgentId,
    evidence: Vec<Evidence>,
    pub p_yes: Option<f64>,
    /// `suggest`, `skip` or `unsure`.
    pub verdict: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
struct Evidence {
    metric: &'static str,
    value: Usd,
}

/// All that the document says of the sessions.
#[derive(Default)]
pub struct Sums {
    all: Group,
    by_agent: BTreeMap<AgentId, Group>,
    tables: Tally,
}

impl Sums {
    pub fn add(&mut self, session: &Snapshot, project: &str) {
        self.all.add(session);
        self.by_agent
            .entry(session.session.agent)
            .or_default()
            .add(session);
        self.tables.add(session, project);
    }

    pub fn sessions(&self) -> usize {
        self.all.sessions
    }

    /// Its `outliers` and `recommendations` are in the order of the arguments, and undecided.
    pub fn document(self, outliers: &[Outlier], advice: &[Advice]) -> Document {
        let Self {
            all,
            by_agent: groups,
            tables,
        } = self;
        let mut metrics = all.metrics(None);
        metrics.extend(
            groups
                .iter()
                .flat_map(|(&agent, group)| group.metrics(Some(agent))),
        );
        let (from, to) = all.span();
        Document {
            v: 1,
            generated: to,
            period: Period {
                from,
                to,
                days: round(to.duration_since(from).as_secs_f64() / 86_400.0, 1e4),
            },
            filters: Map::new(),
            totals: Totals {
                cost: all.work.cost.into(),
                tokens: summary_tokens(all.work.tokens),
                calls: all.work.requests,
                sessions: all.sessions,
                turns: all.work.prompts,
                projects: all.sessions.min(1),
                subagent_cost: all.work.subagents,
            },
            coverage: groups
                .iter()
                .map(|(&agent, group)| (agent, Coverage::of(group)))
                .collect(),
            by: tables.finish(),
            metrics,
            outliers: outliers.iter().map(outlier_row).collect(),
            recommendations: advice.iter().map(recommendation_row).collect(),
        }
    }
}

fn outlier_row(outlier: &Outlier) -> OutlierRow {
    let standing = &outlier.standing;
    OutlierRow {
        metric: standing.metric,
        group: outlier.session.agent,
        session_id: outlier.session.id.clone(),
        value: standing.value,
        baseline: standing.median,
        score: standing.z,
        method: "robust_z",
        n: standing.peers,
        session_ids: [outlier.session.id.clone()],
        flagged: true,
        decision: None,
    }
}

fn recommendation_row(advice: &Advice) -> RecommendationRow {
    let evidence = [
        ("M-saving-low", advice.saving.low),
        ("M-saving-high", advice.saving.high),
    ];
    RecommendationRow {
        id: advice.subject.clone(),
        candidate: advice.title,
        agent: advice.agent,
        evidence: evidence
            .map(|(metric, value)| Evidence { metric, value })
            .into(),
        p_yes: None,
        verdict: None,
    }
}
