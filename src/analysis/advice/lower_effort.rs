//! Reasoning is paid for as output, and again while it stays in the context. At medium effort,
//! makers report about half the cost of high.

use super::observed::Range;
use super::recommendation::{FollowUp, How, Recommendation, Replay, Tally};
use crate::agents::Lever;
use crate::analysis::sources::{chars_per_token, reasoning_tokens};
use crate::analysis::trace::{Step, Trace};
use crate::usage::{Effort, Prices};

/// How much less the model might reason.
const LEAST: f64 = 0.25;
const MOST: f64 = 0.5;

pub const RECOMMENDATION: Recommendation = Recommendation {
    id: "rec-lower-effort",
    title: "Lower the reasoning effort to medium",
    trade: "In return, the hardest tasks go a little less well; raise it for those.",
    action: How::ByAgent(Lever::Effort),
    ceiling: false,
    replay: Replay::Requests(replay),
    from_totals: None,
    follow_up: Some(FollowUp {
        obeyed: |_, observed, _| observed.low_effort,
        saved: |session, _, _| Some(session.observed.as_ref()?.effort_saved?.into()),
    }),
};

fn is_low(step: &Step<'_>) -> Option<bool> {
    Some(step.request.reasoning.effort? <= Effort::Medium)
}

/// What each request's reasoning cost. Some models drop it from the context at the next prompt,
/// so the first figure is for writing it alone, and the second for carrying it too.
fn costs<'a>(trace: &'a Trace<'a>, low: bool) -> impl Iterator<Item = (&'a Step<'a>, [f64; 2])> {
    let chars_per_token = chars_per_token(trace);
    let steps = trace
        .main
        .iter()
        .filter(move |step| is_low(step) == Some(low));
    steps.map(move |step| {
        let tokens = reasoning_tokens(step.request, chars_per_token);
        let rates = [step.output_rate, step.output_rate + step.carry_rate];
        (step, rates.map(|rate| tokens * rate))
    })
}

fn replay(trace: &Trace<'_>, _: &Prices, tally: &mut Tally) {
    for (step, [written, carried]) in costs(trace, false) {
        tally.add(step, LEAST * written, MOST * carried);
    }
}

/// Whether most requests that record their effort were at medium or below.
pub fn is_mostly_low(trace: &Trace<'_>) -> Option<bool> {
    let known = Vec::from_iter(trace.main.iter().filter_map(is_low));
    let low = known.iter().filter(|&&is_low| is_low).count();
    (!known.is_empty()).then_some(2 * low > known.len())
}

/// What those requests saved over high effort.
pub fn saved(trace: &Trace<'_>) -> Option<Range> {
    let costs = costs(trace, true).map(|(_, costs)| costs);
    let [written, carried] = costs.reduce(|sum, costs| [sum[0] + costs[0], sum[1] + costs[1]])?;
    let more = |share: f64| share / (1.0 - share);
    Some(Range::of([more(LEAST) * written, more(MOST) * carried]))
}
