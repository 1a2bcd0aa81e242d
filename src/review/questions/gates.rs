//! Asks whether a change may go on past its budget, its scope or a policy.

use super::{Asked, Asking, Numbers};
use crate::ledger::{Finding, Gate, Topic, Workflow};
use crate::policy::Verdict;
use crate::review::Escape;
use crate::review::assessment::{Assessment, Decision};
use crate::review::scope::ScopeReview;
use crate::usage::Usd;

/// An approval leaves this much room, so that the next small push does not ask again.
const HEADROOM: f64 = 1.25;

impl Asking<'_> {
    /// Asks about each decision that needs a person, and notes its number there.
    pub fn about_gates(&mut self, assessment: &mut Assessment, workflow: &Workflow) -> Vec<Asked> {
        let numbers = &mut *self.numbers;
        let today = self.today;
        let escape = self.escape;
        let usd = assessment.probable_usd;
        let mut asked = Vec::new();
        for decision in &mut assessment.decisions {
            if let Some(ruled) = &decision.ruling {
                let topic = Topic::Gate {
                    workflow: workflow.clone(),
                    gate: ruled.gate.clone(),
                };
                decision.question = numbers.number_of(&topic);
            } else if decision.asks() {
                let scope = assessment
                    .scope
                    .as_ref()
                    .filter(|_| decision.finding == Finding::ScopeExceeded);
                let gate = scope.map_or_else(
                    || cost_gate(decision.finding, usd, workflow, numbers),
                    ScopeReview::gate,
                );
                let topic = Topic::Gate {
                    workflow: workflow.clone(),
                    gate: gate.clone(),
                };
                let number = numbers.assign(&topic, today);
                decision.question = Some(number);
                let question = Asked::new(
                    number,
                    &topic,
                    title(decision.finding).into(),
                    effects(decision, &gate, workflow),
                );
                asked.push(match scope {
                    Some(scope) => about_scope(question, scope, escape),
                    None => about_cost(question, decision),
                });
            }
        }
        asked
    }
}

/// The question already asked, for as long as its ceiling holds.
fn cost_gate(finding: Finding, usd: Usd, workflow: &Workflow, numbers: &Numbers) -> Gate {
    let earlier = numbers.topics().find_map(|(_, topic)| match topic {
        Topic::Gate {
            workflow: asked,
            gate,
        } if asked == workflow && gate.covers_cost(finding, usd) => Some(gate.clone()),
        _ => None,
    });
    let up_to = Usd::from_dollars((usd.dollars() * HEADROOM).ceil());
    earlier.unwrap_or(Gate::Cost { finding, up_to })
}

fn title(finding: Finding) -> &'static str {
    match finding {
        Finding::OverBudget => "Continue over the cost limit?",
        Finding::WithinBudget => "Continue at this cost?",
        Finding::NoData => "Continue with no agent cost recorded?",
        Finding::Outlier => "Continue despite an unusual session?",
        Finding::ScopeExceeded => "Continue with a change of this size?",
    }
}

fn effects(decision: &Decision, gate: &Gate, workflow: &Workflow) -> Vec<String> {
    let allowed = match gate {
        Gate::Cost { up_to, .. } if up_to.is_zero() => "Not asked again".into(),
        Gate::Cost { up_to, .. } => format!("Allowed up to {up_to}"),
        Gate::Scope { signals, .. } if signals.is_empty() => {
            "More files of these kinds need no new review".into()
        }
        Gate::Scope { .. } => "Allowed until a further signal or kind of file appears".into(),
    };
    let (lifted, held) = match workflow {
        Workflow::Branch(_) => ("; a pull request asks for itself", ""),
        _ if decision.blocks() => ("; the block is lifted", "; it stays blocked"),
        _ if decision.blocks_if_rejected => ("", "; it is blocked meanwhile"),
        _ => ("", ""),
    };
    vec![
        format!("{allowed}{lifted}"),
        format!("The author reworks the change{held}"),
        format!("The author divides it into smaller ones{held}"),
    ]
}

fn about_cost(question: Asked, decision: &Decision) -> Asked {
    let reason = match decision.verdict {
        Verdict::Abstain => format!("{}.", decision.doubts()),
        _ => "whether the work is worth its cost is the team's call.".into(),
    };
    Asked {
        facts: decision.facts.clone(),
        reason,
        checks: decision.checks.clone(),
        ..question
    }
}

fn about_scope(question: Asked, scope: &ScopeReview, escape: Escape) -> Asked {
    let only_count = scope.signals.is_empty();
    let reason = match only_count {
        true => "only the file count tripped.",
        false => "path rules cannot tell whether these parts belong together.",
    };
    Asked {
        facts: scope.describe(escape),
        recommended: only_count.then_some('A'),
        reason: reason.into(),
        ..question
    }
}
