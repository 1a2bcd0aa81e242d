//! The id of an agent program.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use tinystr::TinyAsciiStr;
use xxhash_rust::xxh3::xxh3_64;

pub const LONGEST: usize = 32;

/// Names an agent, such as `claude-code`. Any well-formed id is accepted, so that a teammate's
/// row from a version that reads more agents still counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct AgentId(TinyAsciiStr<LONGEST>);

impl AgentId {
    /// For constants, where a bad id fails the build.
    pub const fn new(id: &str) -> Self {
        match TinyAsciiStr::try_from_str(id) {
            Ok(id) => Self(id),
            Err(_) => panic!("an agent's id is short, and ASCII"),
        }
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    /// A hash of the id, to keep apart the keys that two agents happen to share.
    pub fn seed(self) -> u64 {
        xxh3_64(self.0.all_bytes())
    }
}

impl FromStr for AgentId {
    type Err = String;

    fn from_str(id: &str) -> Result<Self, String> {
        let is_allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-');
        let is_well_formed = (1..=LONGEST).contains(&id.len()) && id.bytes().all(is_allowed);
        is_well_formed.then(|| Self::new(id)).ok_or_else(|| {
            format!("an agent's id is at most {LONGEST} lower-case letters, digits and dashes")
        })
    }
}

impl TryFrom<String> for AgentId {
    type Error = String;

    fn try_from(id: String) -> Result<Self, String> {
        id.parse()
    }
}

impl From<AgentId> for String {
    fn from(id: AgentId) -> Self {
        id.to_string()
    }
}

impl fmt::Display for AgentId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
