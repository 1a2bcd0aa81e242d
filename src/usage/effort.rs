//! How hard a model was asked to reason, on one scale for all agents.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Effort {
    Low,
    Medium,
    High,
    Highest,
}

impl Effort {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "off" | "none" | "minimal" | "low" => Some(Self::Low),
            "medium" => Some(Self::Medium),
            "high" => Some(Self::High),
            "xhigh" | "max" | "ultra" => Some(Self::Highest),
            _ => None,
        }
    }
}
