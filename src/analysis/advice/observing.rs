//! Works out a session's [`Observed`] from its requests.

use super::observed::{Observed, Range};
use super::{cap_tool_results, cheaper_subagents, compact_earlier, compaction, lower_effort, plan};
use crate::agents::AgentId;
use crate::analysis::names;
use crate::analysis::trace::{Step, Trace};
use crate::usage::{Prices, Session};

/// A shorter stretch of tool calls says nothing of a cap on their results.
const ENOUGH_TOOL_CALLS: usize = 10;
const MOST_SERVERS: usize = 12;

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
