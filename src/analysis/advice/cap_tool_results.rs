//! A large tool result is paid for again by every later request. This is a ceiling, because an
//! agent that is given less may ask for the rest.

use super::recommendation::{How, Recommendation, Replay, Tally};
use crate::agents::Lever;
use crate::analysis::trace::{Step, Trace};
use crate::usage::{Prices, apportion};

const CAP_TOKENS: u64 = 5000;

pub const RECOMMENDATION: Recommendation = Recommendation {
    id: "rec-cap-tool-results",
    title: "Cap tool results at 5k tokens",
    action: How::ByAgent(Lever::ToolOutput),
    ceiling: true,
    replay: Replay::Requests(replay),
    from_totals: None,
};

fn replay(trace: &Trace<'_>, _: &Prices, tally: &mut Tally) {
    for pair in trace.threads().flat_map(|steps| steps.windows(2)) {
        let results = result_tokens(&pair[0], &pair[1]).into_iter();
        let excess: u64 = results
            .map(|tokens| tokens.saturating_sub(CAP_TOKENS))
            .sum();
        tally.add(&pair[0], 0.0, excess as f64 * pair[0].carry_rate);
    }
}

/// The tokens of each tool's result. Characters are a poor guide to them, so they only share out
/// the measured growth of the context. Growth across a prompt may be the person's own text.
pub fn result_tokens(step: &Step<'_>, next: &Step<'_>) -> Vec<u64> {
    let growth = match next.restart || next.prompted {
        true => 0,
        false => (next.context - step.context - step.reply()) as u64,
    };
    let tools = step.request.tools.iter();
    let sizes: Vec<u64> = tools.map(|tool| tool.result_chars.into()).collect();
    apportion(growth, &sizes)
}
