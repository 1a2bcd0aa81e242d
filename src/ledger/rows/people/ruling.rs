//! What a person decided. It outranks every vendor.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Gate, TEAM_PARTITION, Workflow, hash};
use crate::analysis::SessionKey;
use crate::ledger::rows::plausible;
use crate::ledger::{Fact, Partition, State};
use crate::link::{CommitKeys, Link};
use crate::usage::{Usd, day_of};

/// Settled advice returns once its saving has doubled, and has grown by at least this.
const GROWTH_WORTH_ASKING: Usd = Usd::from_cents(1000);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Ruling {
    pub subject: Subject,
    pub choice: Choice,
    pub status: Status,
    /// A forge login, or a pseudonym.
    pub by: String,
    pub basis: Basis,
    /// Why it has this status.
    pub reason: Reason,
    /// When it was given.
    #[schemars(with = "String")]
    pub day: Date,
    /// Raised by each later answer, revocation or invalidation.
    pub generation: u32,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Subject {
    Link {
        session: SessionKey,
        commit: CommitKeys,
    },
    /// `saving` is the figure that the person saw.
    Advice {
        subject: String,
        saving: Usd,
    },
    Gate {
        workflow: Workflow,
        gate: Gate,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    Yes,
    No,
    Adopt,
    Dismiss,
    Later,
    Continue,
    Adjust,
    Split,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Active,
    Invalidated,
}

/// Where a ruling says that it was given. Anyone who can push can write this.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Basis {
    Comment { pull: u64, id: u64 },
    Terminal,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Answered,
    Revoked,
    ScopeChanged,
    Signal,
    OutsideCategories,
}

impl Subject {
    /// The key of its ruling.
    pub fn key(&self) -> String {
        match self {
            Self::Link { session, commit } => link_key(session, commit),
            Self::Advice { subject, .. } => advice_key(subject),
            Self::Gate { .. } => format!("gate/{}", hash(self)),
        }
    }

    pub fn partition(&self) -> Partition {
        match self {
            Self::Link { commit, .. } => Partition::Day(day_of(commit.authored)),
            Self::Advice { .. } => TEAM_PARTITION,
            Self::Gate { workflow, .. } => workflow.partition(),
        }
    }
}

fn link_key(session: &SessionKey, commit: &CommitKeys) -> String {
    format!("{session}/{}/link", commit.sha)
}

fn advice_key(subject: &str) -> String {
    format!("advice/{subject}")
}

impl Ruling {
    pub fn is_active(&self) -> bool {
        self.status == Status::Active
    }

    pub fn accepts_link(&self) -> bool {
        self.choice == Choice::Yes
    }

    /// The row that ends this ruling.
    #[must_use]
    pub fn invalidated(&self, reason: Reason) -> Self {
        let generation = self.generation.saturating_add(1);
        Self {
            status: Status::Invalidated,
            reason,
            generation,
            ..self.clone()
        }
    }
}

impl Fact for Ruling {
    const KIND: &'static str = "ruling";
    const REVISABLE: bool = false;
    type Rank = u32;

    fn key(&self) -> String {
        self.subject.key()
    }

    fn partition(&self) -> Partition {
        self.subject.partition()
    }

    fn rank(&self) -> u32 {
        self.generation
    }

    fn is_plausible(&self) -> bool {
        use Choice::*;
        let fits = match (&self.subject, self.choice) {
            (Subject::Link { commit, .. }, Yes | No) => plausible::commit(commit),
            (Subject::Advice { saving, .. }, Adopt | Dismiss | Later) => {
                plausible::cost(saving.abs())
            }
            (Subject::Gate { .. }, Continue | Adjust | Split) => true,
            _ => false,
        };
        fits && plausible::count(self.generation.into())
            && plausible::name(&self.by)
            && plausible::day(self.day)
    }

    fn session(&self) -> Option<&SessionKey> {
        match &self.subject {
            Subject::Link { session, .. } => Some(session),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AdviceChoice {
    Adopted,
    Dismissed,
    Later,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
pub struct AdviceRuling {
    pub choice: AdviceChoice,
    #[schemars(with = "String")]
    pub day: Date,
    /// The high end of the saving that the person saw.
    pub saving_then: Usd,
}

impl AdviceRuling {
    /// Whether the advice should stay out of sight, given the high end of its saving now.
    /// "Later" puts off only the question.
    pub fn silences(&self, saving_now: Usd) -> bool {
        let growth = saving_now - self.saving_then;
        self.choice != AdviceChoice::Later && growth < self.saving_then.max(GROWTH_WORTH_ASKING)
    }
}

impl State {
    /// The active ruling on this very link. The caller follows the commit to its copies.
    pub fn link_ruling(&self, link: &Link) -> Option<&Ruling> {
        self.active_ruling(&link_key(&link.session, &link.commit))
    }

    /// The team's active ruling on a recommendation. It needs `TEAM_PARTITION` loaded.
    pub fn advice_ruling(&self, subject: &str) -> Option<AdviceRuling> {
        let ruling = self.active_ruling(&advice_key(subject))?;
        let Subject::Advice { saving, .. } = ruling.subject else {
            return None;
        };
        let choice = match ruling.choice {
            Choice::Adopt => AdviceChoice::Adopted,
            Choice::Dismiss => AdviceChoice::Dismissed,
            _ => AdviceChoice::Later,
        };
        Some(AdviceRuling {
            choice,
            day: ruling.day,
            saving_then: saving,
        })
    }

    /// The active rulings on a workflow's cost and scope. None of them is verified.
    pub fn gate_rulings(&self, workflow: &Workflow) -> impl Iterator<Item = &Ruling> {
        self.rulings.with_prefix("gate/").filter(move |ruling| {
            ruling.is_active()
                && matches!(&ruling.subject, Subject::Gate { workflow: own, .. } if own == workflow)
        })
    }

    pub fn active_ruling(&self, key: &str) -> Option<&Ruling> {
        self.rulings.get(key).filter(|ruling| ruling.is_active())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dismissed_advice_returns_when_its_saving_has_doubled_by_real_money() {
        let silences = |choice, then, now| {
            let day = Date::constant(2026, 3, 2);
            let saving_then = Usd::from_dollars(then);
            AdviceRuling {
                choice,
                day,
                saving_then,
            }
            .silences(Usd::from_dollars(now))
        };
        assert!(silences(AdviceChoice::Dismissed, 50.0, 99.0));
        assert!(!silences(AdviceChoice::Dismissed, 50.0, 100.0));
        assert!(silences(AdviceChoice::Dismissed, 1.0, 5.0));
        assert!(!silences(AdviceChoice::Later, 50.0, 50.0));
    }
}
