//! The facts that each point shows a vendor. Every name, rounding and tie here is hashed.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::analysis::{Analysis, Outlier};
use super::number::Amount;
use super::records::{Impact, McpUse, Session};
use super::tables::Tables;
use crate::link::EDIT_TOOLS;

/// Finds the sessions and metrics that the items' facts need.
pub struct Index<'a> {
    tables: &'a Tables,
    /// Of two rows with one id the last counts, in the first one's place.
    sessions: IndexMap<&'a str, &'a Session>,
    definitions: HashMap<&'a str, &'a str>,
    /// By harness: the commonest main model.
    typical_models: HashMap<&'a str, &'a str>,
}

impl<'a> Index<'a> {
    pub fn new(tables: &'a Tables, analysis: &'a Analysis, rows: &'a [Session]) -> Self {
        let sessions: IndexMap<_, _> = rows.iter().map(|row| (&*row.session_id, row)).collect();
        let mut counts = HashMap::<&str, IndexMap<&str, u64>>::new();
        for session in sessions.values() {
            if let Some(model) = session.main_model() {
                *counts
                    .entry(&session.harness)
                    .or_default()
                    .entry(model)
                    .or_default() += 1;
            }
        }
        let typical_models = counts.into_iter().filter_map(|(harness, models)| {
            let (commonest, _) = top(1, models, |count| *count as f64).next()?;
            Some((harness, commonest))
        });
        let metrics = analysis.parts.metrics.iter();
        Self {
            tables,
            sessions,
            definitions: metrics
                .map(|metric| (&*metric.id, &*metric.definition))
                .collect(),
            typical_models: typical_models.collect(),
        }
    }

    pub fn session(&self, id: Option<&str>) -> Option<&'a Session> {
        self.sessions.get(id?).copied()
    }

    pub fn outlier(&self, outlier: &Outlier, session: Option<&Session>) -> Value {
        let group = outlier.group.as_deref().unwrap_or_default();
        let is_fallback = !group.contains('/');
        let mut facts = json!({
            "metric": outlier.metric,
            "metric_definition": self.definitions.get(&*outlier.metric),
            "group": outlier.group,
            "value": outlier.value,
            "group_median": outlier.baseline,
            "robust_z": outlier.score,
            "group_n": outlier.n,
            "baseline": if is_fallback { "harness_fallback" } else { "model" },
        });
        if let Some(model) = self.typical_models.get(group).filter(|_| is_fallback) {
            facts["baseline_typical_model"] = json!(model);
            facts["baseline_typical_model_price_tier"] = json!(self.tables.tier(model));
        }
        if let Some(model) = session.and_then(Session::main_model) {
            facts["main_model"] = json!(model);
            facts["main_model_list_usd_per_mtok"] = json!(self.tables.price(model));
            facts["main_model_price_tier"] = json!(self.tables.tier(model));
        }
        if let Some(session) = session {
            facts["session"] = one_session(session);
        }
        facts
    }
}

pub fn link(impact: &Impact, session: &Session) -> Value {
    let edits = session
        .tools
        .iter()
        .filter(|(tool, _)| EDIT_TOOLS.contains(&tool.as_str()));
    json!({
        "commits": impact.commits,
        "session": {
            "harness": session.harness,
            "start": session.start,
            "end": session.end,
            "active_minutes": session.active_minutes,
            "calls": session.calls,
            "turns": session.turns,
            "edit_tool_calls": edits.map(|(_, calls)| *calls).sum::<Amount>(),
        },
    })
}

/// The totals of a harness's sessions, of which there is at least one.
pub fn totals(harness: &str, sessions: &[&Session]) -> Value {
    let mut models = IndexMap::<_, Amount>::new();
    let mut servers = IndexMap::<_, McpUse>::new();
    for session in sessions {
        for (model, cost) in &session.models {
            *models.entry(model).or_default() += *cost;
        }
        for (server, used) in &session.mcp {
            let sum = servers.entry(server).or_default();
            (sum.calls, sum.errors) = (sum.calls + used.calls, sum.errors + used.errors);
        }
    }
    let mut costs: Vec<Amount> = sessions.iter().map(|session| session.cost.total).collect();
    let total: Amount = costs.iter().copied().sum();
    costs.sort_by(|a, b| a.get().total_cmp(&b.get()));

    let mut facts = shared(harness, sessions);
    facts["sessions"] = json!(sessions.len());
    facts["median_session_cost"] = json!(costs.get(costs.len() / 2).map(|cost| cost.rounded(4)));
    facts["model_cost_share"] = top(3, models, |cost| cost.get())
        .map(|(model, cost)| (model, cost.share_of(total)))
        .collect();
    facts["mcp_error_rate"] = top(5, servers, |used| used.calls.get())
        .map(|(server, used)| (server, used.errors.share_of(used.calls)))
        .collect();
    facts
}

fn one_session(session: &Session) -> Value {
    let most = |count, entries: &[(String, Amount)]| {
        top(count, entries.iter().cloned(), |amount| amount.get())
    };
    let mut facts = shared(&session.harness, &[session]);
    facts["errors"] = json!(session.errors);
    facts["retries"] = json!(session.retries);
    facts["active_minutes"] = json!(session.active_minutes);
    facts["cost_per_call"] = json!(session.cost.total.per(session.calls, 5));
    facts["models_cost_usd"] = most(3, &session.models)
        .map(|(model, cost)| (model, json!(cost.rounded(4))))
        .collect();
    facts["top_tools_calls"] = most(5, &session.tools)
        .map(|(tool, calls)| (tool, json!(calls)))
        .collect();
    facts
}

fn shared(harness: &str, sessions: &[&Session]) -> Value {
    let sum = |field: fn(&Session) -> Amount| sessions.iter().map(|it| field(it)).sum::<Amount>();
    let total = sum(|it| it.cost.total);
    let calls = sum(|it| it.calls);
    let turns = sum(|it| it.turns);
    let cached = sum(|it| it.tokens.cache_read);
    let prompt = sum(|it| it.tokens.input) + cached + sum(|it| it.tokens.cache_write);
    json!({
        "harness": harness,
        "calls": calls,
        "turns": turns,
        "calls_per_turn": calls.per(turns, 2),
        "cache_hit_rate": cached.per(prompt, 3),
        "cost_usd": total.rounded(4),
        "subagent_share": sum(|it| it.subagent_cost).share_of(total),
        "cost_mix": {
            "input": sum(|it| it.cost.input).share_of(total),
            "output": sum(|it| it.cost.output).share_of(total),
            "cache_read": sum(|it| it.cost.cache_read).share_of(total),
            "cache_write": sum(|it| it.cost.cache_write).share_of(total),
        },
    })
}

/// The `count` largest. Ties keep their order.
fn top<K, V>(
    count: usize,
    entries: impl IntoIterator<Item = (K, V)>,
    size: fn(&V) -> f64,
) -> std::vec::IntoIter<(K, V)> {
    let mut entries: Vec<_> = entries.into_iter().collect();
    entries.sort_by(|a, b| size(&b.1).total_cmp(&size(&a.1)));
    entries.truncate(count);
    entries.into_iter()
}
