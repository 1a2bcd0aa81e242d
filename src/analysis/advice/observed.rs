//! What a whole session shows of its agent's settings, and the replays that need all of it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{cap_tool_results, cheaper_subagents, compact_earlier, compaction, lower_effort, plan};
use crate::agents::AgentId;
use crate::analysis::stats::round;
use crate::analysis::trace::{Step, Trace};
use crate::analysis::{Saving, names};
use crate::usage::{Prices, Session, Usd};

/// A shorter stretch of tool calls says nothing of a cap on their results.
const ENOUGH_TOOL_CALLS: usize = 10;
const MOST_SERVERS: usize = 12;

/// Sizes are in tokens, and of the main thread. Zero means that there was none.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Observed {
    /// The smallest context.
    pub opening: u64,
    /// The largest context that the agent could have compacted, and did not.
    pub largest_kept: u64,
    /// The largest context that it compacted.
    #[serde(skip_serializing_if = "is_zero")]
    pub compacted_at: u64,
    /// The largest tool result of any thread, where there were enough to tell.
    #[serde(skip_serializing_if = "is_zero")]
    pub largest_result: u64,
    /// Whether most writes to the cache were for an hour.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub long_cache: Option<bool>,
    /// Whether most requests were at medium effort or below, and what that saved over high.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub low_effort: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effort_saved: Option<Range>,
    /// MCP servers that it was offered and never called.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub idle_servers: Vec<String>,
    /// For each model that subagents used, what it saved over the main thread's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub subagent_models: Vec<(String, Option<Usd>)>,
    /// What its compactions saved over waiting for this threshold, or any up to the next listed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub compactions_saved: Vec<(u64, Range)>,
    /// What some changes save together, less the sum of what each saves alone.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub overlaps: BTreeMap<String, Range>,
}

/// Low and high, to a tenth of a cent, which keeps a row short.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Range([Usd; 2]);

impl Range {
    pub(super) fn of(dollars: [f64; 2]) -> Self {
        Self(dollars.map(|dollars| Usd::from_dollars(round(dollars, 1000.0))))
    }
}

impl From<Range> for Saving {
    fn from(Range([low, high]): Range) -> Self {
        Self { low, high }
    }
}

impl Observed {
    pub(in crate::analysis) fn of(session: &Session, trace: &Trace<'_>, prices: &Prices) -> Self {
        let agent = session.agent;
        let main = &trace.main;
        let compactions = main
            .windows(2)
            .filter(|it| compaction::is_compaction(&it[0], &it[1]));
        let compacted_at = largest(compactions.map(|pair| &pair[0]));
        let mut compactions_saved = Vec::new();
        for old in compact_earlier::OLD_THRESHOLDS
            .into_iter()
            .filter(|_| compacted_at > 0)
        {
            let saved = Range::of(compaction::saved(main, old as f64));
            if saved
                != compactions_saved
                    .last()
                    .map_or_else(Range::default, |&(_, last)| last)
            {
                compactions_saved.push((old, saved));
            }
        }
        let results = cap_tool_results::all_result_tokens(trace);
        Self {
            opening: compaction::opening(main).unwrap_or(0.0) as u64,
            largest_kept: largest_kept(main, agent),
            compacted_at,
            largest_result: match results.len() < ENOUGH_TOOL_CALLS {
                true => 0,
                false => results.into_iter().max().unwrap_or(0),
            },
            long_cache: long_cache(main),
            low_effort: lower_effort::is_mostly_low(trace),
            effort_saved: lower_effort::saved(trace),
            idle_servers: idle_servers(session),
            subagent_models: cheaper_subagents::models_used(trace, prices),
            compactions_saved,
            overlaps: plan::overlaps(main, agent),
        }
    }

    /// Every name and amount, for the ledger to check against its bounds.
    pub fn amounts(&self) -> impl Iterator<Item = (&str, Usd)> {
        let saved = self.compactions_saved.iter().map(|(_, range)| range);
        let saved = saved.chain(&self.effort_saved).map(|range| ("", range));
        let ranges = saved.chain(
            self.overlaps
                .iter()
                .map(|(name, range)| (name.as_str(), range)),
        );
        let models = self.subagent_models.iter();
        (ranges.flat_map(|(name, range)| range.0.map(|usd| (name, usd))))
            .chain(models.map(|(name, usd)| (name.as_str(), usd.unwrap_or_default())))
            .chain(
                self.idle_servers
                    .iter()
                    .map(|name| (name.as_str(), Usd::ZERO)),
            )
    }
}

fn is_zero(tokens: &u64) -> bool {
    *tokens == 0
}

fn largest<'a>(steps: impl Iterator<Item = &'a Step<'a>>) -> u64 {
    steps.map(|step| step.context as u64).max().unwrap_or(0)
}

/// Some agents record the request for the summary, so a context counts as kept only if two more
/// requests carry it on.
fn largest_kept(main: &[Step<'_>], agent: AgentId) -> u64 {
    let only_at_prompts = compact_earlier::policy(agent, 0).only_at_prompts;
    let kept = main.windows(3).filter(|steps| {
        !steps[1].restart && !steps[2].restart && (steps[1].prompted || !only_at_prompts)
    });
    largest(kept.map(|steps| &steps[0]))
}

fn idle_servers(session: &Session) -> Vec<String> {
    let calls = || session.requests.iter().flat_map(|request| &request.tools);
    let idle = session.notes.mcp_offered.iter().filter(|&server| {
        names::plain(server) == &**server
            && calls().all(|it| it.mcp_server.as_ref() != Some(server))
    });
    idle.take(MOST_SERVERS).map(ToString::to_string).collect()
}

fn long_cache(main: &[Step<'_>]) -> Option<bool> {
    let tokens = || main.iter().map(|step| step.request.tokens);
    let long: f64 = tokens().map(|it| it.cache_write_1h as f64).sum();
    let short: f64 = tokens().map(|it| it.cache_write_5m as f64).sum();
    (long + short > 0.0).then_some(long > short)
}
