//! Subagents mostly search and read, which a smaller model can do. The same tokens are assumed.

use super::cheaper;
use super::recommendation::{Recommendation, Replay, Tally, Totals};
use crate::analysis::stats::ratio;
use crate::analysis::trace::Trace;
use crate::usage::{AgentId, Prices};

pub const RECOMMENDATION: Recommendation = Recommendation {
    id: "rec-cheaper-subagents",
    title: "Use a cheaper model for subagents",
    action,
    ceiling: false,
    replay: Replay::Requests(replay),
    from_totals: Some(from_totals),
};

fn action(agent: AgentId) -> Option<&'static str> {
    Some(match agent {
        AgentId::CLAUDE_CODE => {
            "Export `CLAUDE_CODE_SUBAGENT_MODEL=sonnet` (or `haiku`) and \
             `CLAUDE_CODE_SUBAGENT_MODEL_FORCE=1`."
        }
        AgentId::CODEX => {
            "Set `agents.default_subagent_model` to a smaller model, such as `gpt-6-luna`, in \
             `~/.codex/config.toml`."
        }
        AgentId::GEMINI => {
            "Set `agents.overrides.NAME.modelConfig.model` to a Flash model in \
             `.gemini/settings.json`, for `generalist`, `codebase_investigator` and your own \
             agents."
        }
        AgentId::OPENCODE => {
            "Set `agent.general.model` and `agent.explore.model` to a smaller model in \
             `opencode.json`."
        }
        _ => return None,
    })
}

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
