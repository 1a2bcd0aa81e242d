//! A large tool result is paid for again by every later request. This is a ceiling, because an
//! agent that is given less may ask for the rest.

use super::observed::Observed;
use super::recommendation::{FollowUp, How, Recommendation, Replay, Tally};
use crate::agents::{Level, Lever};
use crate::analysis::Snapshot;
use crate::analysis::trace::{Step, Trace};
use crate::usage::{Prices, apportion};

const CAP_TOKENS: u64 = 5000;

pub const RECOMMENDATION: Recommendation = Recommendation {
    id: "rec-cap-tool-results",
    title: "Cap tool results at 5k tokens",
    trade: "In return, the agent may ask again for what was cut, which can cost more.",
    action: How::ByAgent(Lever::ToolOutput),
    ceiling: true,
    replay: Replay::Requests(replay),
    from_totals: None,
    follow_up: Some(FollowUp {
        obeyed,
        saved: |_, _, _| None,
    }),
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

/// A cap in characters is a loose one in tokens. Where file reads escape it, a large result
/// proves nothing.
fn obeyed(session: &Snapshot, observed: &Observed, _: &Level) -> Option<bool> {
    let settings = session.session.agent.profile().settings.as_ref()?;
    let is_within = observed.largest_result <= 2 * CAP_TOKENS;
    (observed.largest_result > 0 && (is_within || settings.caps_reads)).then_some(is_within)
}

pub fn all_result_tokens(trace: &Trace<'_>) -> Vec<u64> {
    let pairs = trace.threads().flat_map(|steps| steps.windows(2));
    pairs
        .flat_map(|pair| result_tokens(&pair[0], &pair[1]))
        .collect()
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
