//! What can be wrong with a transcript. No fault stops a run.

use serde::{Deserialize, Serialize};

use super::json::Invalid;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fault {
    Malformed,
    TooDeep,
    TooLarge,
    NotUtf8,
    /// Token counts in a shape or a record that the reader does not know.
    UnknownUsage,
    Absurd,
    /// Counts only if nothing in the file was understood.
    UnknownRecord,
    /// Noted for every reply; counts only if a conversation has no token counts at all.
    NoUsage,
}

impl From<Invalid> for Fault {
    fn from(invalid: Invalid) -> Self {
        match invalid {
            Invalid::Incomplete | Invalid::Malformed => Self::Malformed,
            Invalid::TooDeep => Self::TooDeep,
            Invalid::TooLarge => Self::TooLarge,
        }
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Faults(pub Vec<Tally>);

#[derive(Debug, Serialize, Deserialize)]
pub struct Tally {
    pub fault: Fault,
    pub first_line: usize,
    pub times: u64,
}

impl Faults {
    pub fn note(&mut self, fault: Fault, line: usize) {
        match self.0.iter_mut().find(|tally| tally.fault == fault) {
            Some(tally) => tally.times += 1,
            None => self.0.push(Tally {
                fault,
                first_line: line,
                times: 1,
            }),
        }
    }
}
