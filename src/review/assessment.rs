//! What the guardrail and the scope review make of one change, and how that reads.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::guardrail::Action;
use super::questions::options;
use super::scope::ScopeReview;
use super::{Escape, for_terminal};
use crate::ledger::{Choice, Finding, Gate};
use crate::policy::{Check, Verdict};
use crate::text;
use crate::usage::Usd;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Assessment {
    /// The decisions that propose an action or degrade, composed.
    pub verdict: Verdict,
    pub limit: Option<Usd>,
    /// The cost that was judged. Absent when none is recorded.
    pub usd: Option<Usd>,
    /// With the estimate for unpriced models. An approval is of this much.
    #[serde(skip)]
    pub probable_usd: Usd,
    pub policy: Option<String>,
    /// The events that the policy ran over, oldest first.
    pub events: Vec<&'static str>,
    /// Where they left it.
    pub state: Option<String>,
    /// One for each thing found.
    pub decisions: Vec<Decision>,
    pub scope: Option<ScopeReview>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Decision {
    pub finding: Finding,
    pub facts: String,
    /// It is kept when the verdict is to abstain.
    pub proposed: Option<Action>,
    pub verdict: Verdict,
    pub checks: Vec<Check>,
    pub ruling: Option<Ruled>,
    /// The number of the question about it.
    pub question: Option<u32>,
    /// The question uses this to say what each answer would do.
    #[serde(skip)]
    pub(super) blocks_if_rejected: bool,
    /// The cost leaves out skipped rows, so the limit must not pass in silence.
    #[serde(skip)]
    pub(super) lacks_rows: bool,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Ruled {
    pub choice: Choice,
    pub by: String,
    pub gate: Gate,
    /// One given at a terminal stops the question there, and changes nothing on a pull request.
    #[serde(skip)]
    pub(super) binds: bool,
}

impl Decision {
    pub(super) fn takes(&self, action: Action) -> bool {
        self.verdict == Verdict::Act && self.proposed == Some(action)
    }

    pub(super) fn blocks(&self) -> bool {
        self.takes(Action::Block)
    }

    /// An abstention never passes in silence, and a block always comes with a way out.
    pub(super) fn asks(&self) -> bool {
        let abstains = self.proposed.is_some() && self.verdict == Verdict::Abstain;
        let needs_person = abstains || self.blocks() || self.takes(Action::Ask);
        self.ruling.is_none() && (needs_person || self.finding == Finding::ScopeExceeded)
    }

    pub(super) fn doubts(&self) -> String {
        let failed = self.checks.iter().filter(|check| check.stops_action());
        failed
            .map(|check| check.reason.as_str())
            .collect::<Vec<_>>()
            .join("; ")
    }

    fn is_approved(&self) -> bool {
        (self.ruling.as_ref()).is_some_and(|ruled| ruled.choice == Choice::Continue)
    }

    /// Whether a pull request hears of it.
    pub(super) fn is_news(&self) -> bool {
        let is_unchecked = self.lacks_rows && self.verdict == Verdict::Degrade;
        self.proposed.is_some() || self.ruling.is_some() || is_unchecked
    }

    /// What follows from the facts. On a laptop it is what would follow on a pull request.
    fn consequence(&self, on_pull: bool) -> Option<String> {
        let Some(action) = self.proposed else {
            return match (self.verdict, self.finding) {
                (Verdict::Degrade, Finding::NoData) => Some("The limit was not checked.".into()),
                (Verdict::Degrade, _) => Some("Some of its work may not be counted.".into()),
                _ => None,
            };
        };
        let (verb, done) = match action {
            Action::Comment => ("warn", "warned"),
            Action::Ask => ("ask", "put to a maintainer"),
            Action::Label => ("add a label", "labelled"),
            Action::Block => ("block", "blocked"),
        };
        Some(match (self.verdict, on_pull, action) {
            (Verdict::Act, true, Action::Comment | Action::Label) => return None,
            (Verdict::Act, true, Action::Ask) if self.ruling.is_some() => return None,
            (Verdict::Act, true, Action::Ask) => "A maintainer is asked to decide.".into(),
            (Verdict::Act, true, Action::Block) => "This pull request is blocked.".into(),
            (Verdict::Act, false, _) if self.ruling.is_some() => {
                format!("A pull request would still be {done}.")
            }
            (_, false, _) if self.ruling.is_some() => {
                "A pull request would still be put to a maintainer.".into()
            }
            (Verdict::Act, false, _) => format!("A pull request would be {done}."),
            _ => format!(
                "The policy would {verb}, but {}. A person should decide.",
                self.doubts()
            ),
        })
    }
}

impl Ruled {
    fn describe(&self, on_pull: bool, escape: Escape) -> String {
        let by = if on_pull {
            escape(&self.by)
        } else {
            "a person at a terminal".into()
        };
        let choice = options::label(self.choice).to_lowercase();
        let extent = match &self.gate {
            _ if self.choice != Choice::Continue => String::new(),
            Gate::Cost { up_to, .. } if !up_to.is_zero() => format!(", up to {up_to}"),
            Gate::Scope { signals, .. } if signals.is_empty() => {
                " on the file count only, for files of these kinds".into()
            }
            _ => String::new(),
        };
        format!("Ruled by {by}: {choice}{extent}.")
    }
}

impl Assessment {
    pub(super) fn sentence(&self, decision: &Decision, on_pull: bool, escape: Escape) -> String {
        let record = self.record(decision, on_pull, escape);
        match decision.consequence(on_pull) {
            Some(consequence) => format!("{record} {consequence}"),
            None => record,
        }
    }

    /// What was found, and what was ruled.
    fn record(&self, decision: &Decision, on_pull: bool, escape: Escape) -> String {
        // An open question gives the detail itself.
        let is_asked = on_pull && decision.asks() && decision.question.is_some();
        let facts = match &self.scope {
            Some(scope) if decision.finding == Finding::ScopeExceeded && !is_asked => {
                scope.describe(escape)
            }
            _ => decision.facts.clone(),
        };
        match &decision.ruling {
            Some(ruled) => format!("{facts} {}", ruled.describe(on_pull, escape)),
            None => facts,
        }
    }

    fn shown_on_laptop(&self) -> impl Iterator<Item = &Decision> {
        let decisions = self.decisions.iter();
        decisions.filter(|decision| decision.finding != Finding::Outlier || decision.is_news())
    }

    /// The lines that a terminal shows, with other people's text made safe by `escape`.
    pub fn paragraphs(&self, escape: Escape) -> Vec<String> {
        self.shown_on_laptop()
            .map(|decision| self.sentence(decision, false, escape))
            .collect()
    }

    /// What a pull request would hear, as Markdown.
    pub fn preview(&self) -> Vec<String> {
        let news = self.decisions.iter().filter(|decision| decision.is_news());
        Vec::from_iter(news.map(|decision| self.sentence(decision, false, text::markdown)))
    }

    /// The news on a closed pull request, where nothing is left to block or to decide.
    pub(super) fn markdown_in_hindsight(&self) -> String {
        let paragraph = |decision: &Decision| {
            let mark = if decision.is_approved() {
                "✅"
            } else {
                "⚠️"
            };
            format!("{mark} {}\n\n", self.record(decision, true, text::markdown))
        };
        let news = self.decisions.iter().filter(|decision| decision.is_news());
        news.map(paragraph).collect()
    }

    /// The later question that has taken the place of question `number`, which was about `gate`.
    pub(super) fn successor(&self, number: u32, gate: &Gate) -> Option<u32> {
        let finding = match gate {
            Gate::Cost { finding, .. } => *finding,
            Gate::Scope { .. } => Finding::ScopeExceeded,
        };
        let decision = self
            .decisions
            .iter()
            .find(|decision| decision.finding == finding)?;
        decision.question.filter(|&current| current > number)
    }

    /// A paragraph for each decision that is news; empty if none is.
    pub(super) fn markdown(&self) -> String {
        let paragraph = |decision: &Decision| {
            let approved = decision.is_approved();
            let mark = match decision.verdict {
                _ if decision.blocks() => "⛔",
                _ if approved => "✅",
                Verdict::Abstain if decision.proposed.is_some() => "❔",
                _ => "⚠️",
            };
            let next = match (decision.question, &decision.ruling) {
                (Some(number), None) => format!(" See Q{number}."),
                (Some(number), Some(_)) if approved => {
                    format!(" To take it back: `/decide Q{number}: revoke`.")
                }
                (Some(number), Some(_)) => {
                    format!(" To continue after all: `/decide Q{number}: A`.")
                }
                (None, _) => String::new(),
            };
            format!(
                "{mark} {}{next}\n\n",
                self.sentence(decision, true, text::markdown)
            )
        };
        self.decisions
            .iter()
            .filter(|decision| decision.is_news())
            .map(paragraph)
            .collect()
    }
}

/// Plain words, a line for each decision. The alternate form, `{:#}`, adds each check and its values.
impl fmt::Display for Assessment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for decision in self.shown_on_laptop() {
            writeln!(f, "{}", self.sentence(decision, false, for_terminal))?;
            let checks = if f.alternate() {
                decision.checks.as_slice()
            } else {
                &[]
            };
            for check in checks {
                let result = match (check.passed, check.advisory) {
                    (true, _) => "passed",
                    (false, true) => "advises",
                    (false, false) => "failed",
                };
                let values = check
                    .values
                    .iter()
                    .map(|(name, value)| format!(", {name} {}", (value * 1e4).round() / 1e4));
                writeln!(
                    f,
                    "  {result}: {}{}",
                    check.reason,
                    values.collect::<String>()
                )?;
            }
        }
        Ok(())
    }
}
