//! Subagents mostly search and read, which a smaller model can do. The same tokens are assumed.

use super::cheaper;
use super::recommendation::{How, Recommendation, Replay, Tally, Totals};
use crate::agents::Lever;
use crate::analysis::stats::ratio;
use crate::analysis::trace::Trace;
use crate::usage::Prices;

pub const RECOMMENDATION: Recommendation = Recommendation {
    id: "rec-cheaper-subagents",
    title: "Use a cheaper model for subagents",
    action: How::ByAgent(Lever::SubagentModel),
    ceiling: false,
    replay: Replay::Requests(replay),
    from_totals: Some(from_totals),
};

fn replay(trace: &Trace<'_>, prices: &Prices, tally: &mut Tally) {
    for steps in &trace.subagents {
        for (step, discount) in cheaper::discounted(steps, prices) {
            tally.add(step, discount.least, discount.most);
        }
    }
}

fn from_totals(totals: &Totals<'_>) -> f64 {
    let share = ratio(totals.work.subagents.dollars(), totals.work.usd().dollars());
    cheaper::discounted_totals(totals.summary, &totals.work.tokens, totals.prices).most
        * share.unwrap_or(0.0)
}
