//! A failed call to an MCP server takes a request to recover from, and its error stays in the
//! context.

use super::cap_tool_results::result_tokens;
use super::recommendation::{How, Recommendation, Replay, Tally, Totals};
use crate::agents::Lever;
use crate::analysis::stats::ratio;
use crate::analysis::trace::Trace;
use crate::usage::Prices;

/// The low figure allows for calls that failed on the agent's arguments, which no repair mends.
const SERVERS_FAULT: f64 = 0.5;

pub const RECOMMENDATION: Recommendation = Recommendation {
    id: "rec-fix-mcp",
    title: "Repair or remove failing MCP servers",
    trade: "In return, a disabled server's tools are gone.",
    action: How::ByAgent(Lever::FailingServers),
    ceiling: false,
    replay: Replay::Requests(replay),
    from_totals: Some(from_totals),
    follow_up: None,
};

fn replay(trace: &Trace<'_>, _: &Prices, tally: &mut Tally) {
    for pair in trace.threads().flat_map(|steps| steps.windows(2)) {
        let step = &pair[0];
        let next = &pair[1];
        let tools = &step.request.tools;
        for (tool, tokens) in tools.iter().zip(result_tokens(step, next)) {
            if tool.failed && tool.mcp_server.is_some() {
                let recovery = step.context * next.read_rate / tools.len() as f64;
                let cost = recovery + tokens as f64 * step.carry_rate;
                tally.add(step, SERVERS_FAULT * cost, cost);
            }
        }
    }
}

fn from_totals(totals: &Totals<'_>) -> f64 {
    let failures: f64 = totals
        .summary
        .mcp
        .values()
        .map(|used| used.errors as f64)
        .sum();
    let share = ratio(failures, totals.work.requests as f64).unwrap_or(0.0);
    share.min(1.0) * totals.work.usd().dollars()
}
