//! The number that a question has on one pull request, for good.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Gate, TEAM_PARTITION, Workflow, hash};
use crate::analysis::SessionKey;
use crate::ledger::rows::plausible;
use crate::ledger::{Fact, Partition};
use crate::link::CommitKeys;
use crate::usage::Usd;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Question {
    pub pull: u64,
    pub number: u32,
    /// When it was first asked.
    #[schemars(with = "String")]
    pub day: Date,
    pub topic: Topic,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Topic {
    /// Which of these commits did the session make? They are in the order of the options.
    Link {
        session: SessionKey,
        commits: Vec<CommitKeys>,
    },
    /// `saving` is the figure that was last shown.
    Advice {
        subject: String,
        saving: Usd,
    },
    Gate {
        workflow: Workflow,
        gate: Gate,
    },
}

impl Topic {
    /// One letter is left for "none of them".
    pub const MAX_COMMITS: usize = 25;

    /// Equal for two topics when an answer to one is an answer to the other.
    pub fn identity(&self) -> String {
        match self {
            Self::Advice { subject, .. } => hash(subject),
            _ => hash(self),
        }
    }
}

impl Fact for Question {
    const KIND: &'static str = "question";
    const REVISABLE: bool = true;
    type Rank = ();

    /// Two topics that claim one number are both kept, so that the clash shows and neither can
    /// take over the replies to the other.
    fn key(&self) -> String {
        format!("{}/{}/{}", self.pull, self.number, self.topic.identity())
    }

    fn partition(&self) -> Partition {
        match self.topic {
            Topic::Advice { .. } => TEAM_PARTITION,
            _ => Partition::Pull(self.pull),
        }
    }

    fn rank(&self) {}

    fn is_plausible(&self) -> bool {
        let topic = match &self.topic {
            Topic::Link { commits, .. } => {
                (1..=Topic::MAX_COMMITS).contains(&commits.len())
                    && commits.iter().all(plausible::commit)
            }
            Topic::Advice { subject, saving } => {
                plausible::name(subject) && plausible::cost(saving.abs())
            }
            Topic::Gate { workflow, .. } => *workflow == Workflow::Pull(self.pull),
        };
        topic && plausible::count(self.number.into()) && plausible::day(self.day)
    }
}
