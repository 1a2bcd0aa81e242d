//! Judges one change: finds, replays the policy, checks the evidence and applies the rulings.

use super::assessment::{Assessment, Decision, Ruled};
use super::guardrail::{self, Action, Guardrail, Push, Replay};
use super::scope::ScopeReview;
use crate::config::ReviewConfig;
use crate::error::Result;
use crate::ledger::{Basis, Choice, Finding, Ruling, State, Subject};
use crate::policy::Verdict;
use crate::query::Report;
use crate::usage::Usd;

/// All that an assessment rests on.
pub(super) struct Case<'a> {
    pub config: &'a ReviewConfig,
    pub guardrail: Option<&'a Guardrail>,
    pub state: &'a State,
    pub report: &'a Report,
    pub scope: Option<ScopeReview>,
    /// The rulings on this change's gates that may be relied on.
    pub rulings: Vec<Ruling>,
}

impl Case<'_> {
    pub fn findings(&self) -> Vec<Finding> {
        let budget = match self.config.limit {
            Some(limit) if self.report.probable_usd() > limit.usd => Some(Finding::OverBudget),
            _ if !self.report.has_cost() => Some(Finding::NoData),
            limit => limit.map(|_| Finding::WithinBudget),
        };
        let outlier = (!self.report.outliers.is_empty()).then_some(Finding::Outlier);
        let of_cost = [budget, outlier]
            .into_iter()
            .flatten()
            .filter(|_| self.guardrail.is_some());
        let scope = self.scope.as_ref().filter(|scope| scope.is_exceeded());
        of_cost
            .chain(scope.map(|_| Finding::ScopeExceeded))
            .collect()
    }

    /// `earlier` is the cost and the findings of each push before this one.
    pub fn assess(self, earlier: &[(Usd, Vec<Finding>)]) -> Result<Assessment> {
        let now = (self.report.probable_usd(), self.findings());
        let push = |(usd, findings): &(Usd, Vec<Finding>)| -> Push {
            let approved = |finding| {
                self.ruled(finding, *usd)
                    .filter(|ruled| ruled.binds)
                    .map(|ruled| ruled.choice == Choice::Continue)
            };
            findings
                .iter()
                .map(|&finding| (finding, approved(finding)))
                .collect()
        };
        let pushes: Vec<Push> = earlier.iter().chain([&now]).map(push).collect();
        let replay = |pushes: &[Push]| {
            self.guardrail
                .map(|guardrail| guardrail.replay(pushes))
                .unwrap_or_default()
        };
        let actual = replay(&pushes);
        let mut decisions = Vec::new();
        for (index, &finding) in now.1.iter().enumerate() {
            let proposal = |replay: &Replay| replay.proposed.get(index).copied().flatten();
            let mut rejected = pushes.clone();
            rejected[earlier.len()][index].1 = Some(false);
            let blocks_if_rejected = proposal(&replay(&rejected)) == Some(Action::Block);
            decisions.push(Decision {
                blocks_if_rejected,
                ..self.decide(finding, proposal(&actual))?
            });
        }
        let telling = decisions
            .iter()
            .filter(|d| d.proposed.is_some() || d.verdict == Verdict::Degrade);
        Ok(Assessment {
            verdict: Verdict::compose(telling.map(|decision| decision.verdict)),
            limit: self.config.limit.map(|limit| limit.usd),
            usd: self.report.has_cost().then_some(self.report.usd()),
            probable_usd: now.0,
            policy: self.guardrail.map(|guardrail| guardrail.text.clone()),
            events: actual.events,
            state: actual.state,
            decisions,
            scope: self.scope,
        })
    }

    fn decide(&self, finding: Finding, proposed: Option<Action>) -> Result<Decision> {
        let limit = self.config.limit.map(|limit| limit.usd).unwrap_or_default();
        let ruling = self.ruled(finding, self.report.probable_usd());
        let mut checks = guardrail::checks(finding, self.state, self.report, limit)?;
        // The person saw the doubts, and has the last word.
        let is_settled = ruling.as_ref().is_some_and(|ruled| ruled.binds);
        checks
            .iter_mut()
            .for_each(|check| check.advisory |= is_settled);
        checks.extend(
            self.guardrail
                .into_iter()
                .flat_map(|guardrail| guardrail.policy.checks()),
        );
        let is_on_total = matches!(
            finding,
            Finding::NoData | Finding::WithinBudget | Finding::OverBudget
        );
        let lacks_rows = is_on_total && self.report.range.as_ref().is_some_and(|it| it.lacks_rows);
        let mut facts = guardrail::facts(finding, self.report, limit);
        if lacks_rows {
            facts += " Ledger rows from its days could not be read.";
        }
        let degraded = match finding {
            Finding::NoData => self.config.limit.is_some(),
            Finding::WithinBudget => lacks_rows || self.is_partial(),
            _ => false,
        };
        Ok(Decision {
            finding,
            facts,
            lacks_rows,
            proposed,
            verdict: Verdict::of(&checks, proposed.is_some(), degraded),
            checks,
            ruling,
            question: None,
            blocks_if_rejected: false,
        })
    }

    fn is_partial(&self) -> bool {
        let report = self.report;
        report.has_unlinked_commits()
            || report.work.unpriced_requests > 0
            || report.caveats.retracted > 0
    }

    /// The latest ruling that covers a finding.
    fn ruled(&self, finding: Finding, usd: Usd) -> Option<Ruled> {
        let covering = self.rulings.iter().filter_map(|ruling| {
            let Subject::Gate { gate, .. } = &ruling.subject else {
                return None;
            };
            let covers = match finding {
                Finding::ScopeExceeded => self.scope.as_ref()?.is_covered_by(gate),
                _ => gate.covers_cost(finding, usd),
            };
            covers.then_some((ruling, gate))
        });
        let (ruling, gate) = covering.max_by_key(|(ruling, _)| {
            let comment = match ruling.basis {
                Basis::Comment { id, .. } => id,
                Basis::Terminal => 0,
            };
            (comment, ruling.day, ruling.choice != Choice::Continue)
        })?;
        Some(Ruled {
            choice: ruling.choice,
            by: ruling.by.clone(),
            gate: gate.clone(),
            binds: ruling.basis != Basis::Terminal,
        })
    }
}
