//! A team's limit or policy, and what it proposes for the events of a change.

mod evidence;

use std::collections::BTreeMap;

pub(super) use self::evidence::{checks, facts};
pub(super) use crate::config::PolicyAction as Action;
use crate::config::ReviewConfig;
use crate::error::{Error, Result};
use crate::ledger::Finding;
use crate::policy::Policy;

const APPROVED: &str = "approved";
const REJECTED: &str = "rejected";
const FINDINGS: [(Finding, &str); 5] = [
    (Finding::OverBudget, "over_budget"),
    (Finding::WithinBudget, "within_budget"),
    (Finding::NoData, "no_data"),
    (Finding::Outlier, "outlier"),
    (Finding::ScopeExceeded, "scope_exceeded"),
];

fn event_name(finding: Finding) -> &'static str {
    FINDINGS
        .iter()
        .find(|(known, _)| *known == finding)
        .map_or("", |(_, name)| name)
}

#[derive(Debug)]
pub struct Guardrail {
    pub text: String,
    pub policy: Policy,
}

/// What one push found, each with whether a person has approved or rejected it.
pub(super) type Push = Vec<(Finding, Option<bool>)>;

#[derive(Debug, Default)]
pub(super) struct Replay {
    pub events: Vec<&'static str>,
    pub state: Option<String>,
    /// For each finding of the last push.
    pub proposed: Vec<Option<Action>>,
}

impl Guardrail {
    /// `None` with neither a limit nor a policy. One that could never fire is refused, since a
    /// team would believe itself guarded.
    pub fn of(config: &ReviewConfig) -> Result<Option<Self>> {
        let written = config
            .policy
            .as_deref()
            .filter(|text| !text.trim().is_empty());
        let text = match (written, config.limit.map(|limit| limit.action)) {
            (None, None) => return Ok(None),
            (None, Some(action)) => shorthand(action.unwrap_or(Action::Comment)),
            (Some(text), None | Some(None)) => text.to_owned(),
            (Some(_), Some(Some(_))) => {
                return Err(Error::new(
                    "policy.conflict",
                    "both it and `review.policy` say what to do",
                )
                .at("review.limit")
                .with_hint("beside a policy, give the amount alone, as in `limit = \"$25\"`"));
            }
        };
        let policy = Policy::compile(&text).map_err(|error| {
            let placed = Error::new(error.code(), &error).at("review.policy");
            placed.with_hint(error.hint().unwrap_or_default())
        })?;
        if let Some(unknown) = unknown_names(&policy) {
            return Err(unknown.at("review.policy"));
        }
        for (event, key, is_set) in [
            ("over_budget", "limit", config.limit.is_some()),
            ("within_budget", "limit", config.limit.is_some()),
            ("scope_exceeded", "max_files", config.max_files.is_some()),
        ] {
            if !is_set && policy.events().iter().any(|named| named == event) {
                return Err(Error::new(
                    "policy.unset_limit",
                    format!("`{event}` can never happen"),
                )
                .at("review.policy")
                .with_hint(format!("set `review.{key}`")));
            }
        }
        Ok(Some(Self { text, policy }))
    }

    pub(super) fn can(&self, action: Action) -> bool {
        self.policy
            .actions()
            .iter()
            .any(|name| Action::named(name) == Some(action))
    }

    /// An event that the policy does not handle leaves it where it is, and leaves standing what it
    /// last proposed for that event: otherwise one more push would lift a block. An approval ends
    /// a proposal, handled or not.
    pub(super) fn replay(&self, pushes: &[Push]) -> Replay {
        let mut state = self.policy.states().next();
        let mut replay = Replay::default();
        let mut step = |event: &'static str| {
            replay.events.push(event);
            let next = state?.after(event)?;
            state = Some(next);
            Some(next.action().and_then(Action::named))
        };
        let mut standing: BTreeMap<Finding, Option<Action>> = BTreeMap::new();
        for push in pushes {
            replay.proposed.clear();
            for &(finding, approved) in push {
                let proposed = standing.entry(finding).or_default();
                *proposed = step(event_name(finding)).unwrap_or(*proposed);
                replay.proposed.push(match approved {
                    Some(true) => step(APPROVED).flatten(),
                    Some(false) => step(REJECTED).flatten().or(*proposed),
                    None => *proposed,
                });
            }
        }
        replay.state = state.map(|state| state.to_string());
        replay
    }
}

fn shorthand(action: Action) -> String {
    let action = action.name();
    format!("(test(over_budget) ; act({action}) | test(within_budget) | test(approved))*")
}

/// Says so if the policy names an event or an action that pull requests do not have.
pub fn unknown_names(policy: &Policy) -> Option<Error> {
    let events: Vec<&str> = FINDINGS
        .iter()
        .map(|(_, name)| *name)
        .chain([APPROVED, REJECTED])
        .collect();
    let actions = Action::ALL.map(Action::name);
    let unknown = |kind: &str, named: &[String], known: &[&str]| {
        let name = named.iter().find(|name| !known.contains(&name.as_str()))?;
        let cause = format!(
            "a pull request has no {kind} `{}`",
            crate::text::shorten(name, 40)
        );
        Some(
            Error::new("policy.unknown_name", cause)
                .with_hint(format!("its {kind}s are {}", known.join(", "))),
        )
    };
    unknown("event", policy.events(), &events)
        .or_else(|| unknown("action", policy.actions(), &actions))
}

#[cfg(test)]
mod tests {
    use super::Action::{Ask, Block, Comment, Label};
    use super::*;
    use crate::ledger::Finding::{Outlier, OverBudget, ScopeExceeded, WithinBudget};

    fn guardrail(config: &str) -> Result<Guardrail> {
        Guardrail::of(&toml::from_str(config).unwrap()).map(Option::unwrap)
    }

    fn proposed(policy: &str, pushes: &[&[(Finding, Option<bool>)]]) -> Vec<Option<Action>> {
        let guardrail =
            guardrail(&format!("limit = 25\nmax_files = 9\npolicy = '{policy}'")).unwrap();
        guardrail
            .replay(&pushes.iter().map(|push| push.to_vec()).collect::<Vec<_>>())
            .proposed
    }

    const OVER: &[(Finding, Option<bool>)] = &[(OverBudget, None)];
    const WITHIN: &[(Finding, Option<bool>)] = &[(WithinBudget, None)];

    #[test]
    fn each_verb_of_the_limit_is_a_policy_that_makes_progress() {
        for (verb, action) in [
            ("", Comment),
            ("warn", Comment),
            ("ask", Ask),
            ("label", Label),
            ("block", Block),
        ] {
            let guardrail = guardrail(&format!("limit = '{verb} over $25'")).unwrap();
            assert!(guardrail.policy.makes_progress);
            assert_eq!(guardrail.replay(&[OVER.to_vec()]).proposed, [Some(action)]);
        }
    }

    #[test]
    fn a_block_outlasts_a_push_but_not_an_approval_or_a_lower_cost() {
        for policy in ["test(over_budget) ; act(block)", &shorthand(Block)] {
            assert_eq!(proposed(policy, &[OVER, OVER]), [Some(Block)]);
            assert_eq!(proposed(policy, &[OVER, WITHIN]), [None]);
            assert_eq!(
                proposed(policy, &[WITHIN, OVER, WITHIN, OVER]),
                [Some(Block)]
            );
            assert_eq!(proposed(policy, &[&[(OverBudget, Some(true))]]), [None]);
            assert_eq!(
                proposed(policy, &[&[(OverBudget, Some(true))], OVER]),
                [Some(Block)]
            );
        }
    }

    #[test]
    fn one_finding_does_not_hide_or_approve_another() {
        let policy = "(test(over_budget);act(block) | test(outlier);act(label) | \
                      test(scope_exceeded);act(ask) | test(approved) | test(rejected))*";
        let push = [
            (OverBudget, Some(false)),
            (Outlier, None),
            (ScopeExceeded, Some(true)),
        ];
        assert_eq!(proposed(policy, &[&push]), [Some(Block), Some(Label), None]);
    }

    #[test]
    fn a_policy_can_count_pushes() {
        let policy = "test(over_budget) ; act(comment) ; test(over_budget) ; act(block)";
        assert_eq!(proposed(policy, &[OVER]), [Some(Comment)]);
        assert_eq!(proposed(policy, &[OVER, OVER, OVER]), [Some(Block)]);
    }

    #[test]
    fn a_policy_that_could_not_guard_is_refused() {
        for (config, code) in [
            (
                "limit = 'block over $5'\npolicy = 'test(outlier)'",
                "policy.conflict",
            ),
            (
                "policy = 'test(overbudget) ; act(block)'",
                "policy.unknown_name",
            ),
            (
                "policy = 'test(outlier) ; act(merge)'",
                "policy.unknown_name",
            ),
            (
                "policy = 'test(over_budget) ; act(block)'",
                "policy.unset_limit",
            ),
            ("policy = 'test(outlier'", "policy.parse"),
        ] {
            assert_eq!(guardrail(config).unwrap_err().code(), code);
        }
    }
}
