//! Whether the team's guardrail and scope review could run.

use super::Notes;
use crate::config::ReviewConfig;
use crate::error::Result;
use crate::review::{self, Guardrail};

/// Says nothing where there is no guardrail.
pub fn guardrail(config: &ReviewConfig, notes: &mut Notes<'_>) -> Result<()> {
    match Guardrail::of(config)? {
        Some(guardrail) if guardrail.policy.makes_progress => notes.sound("the policy compiles"),
        Some(_) => notes.broken(
            "the policy cannot make progress, so it will never act",
            "`git decide policy check` shows its states",
        ),
        None => {}
    }
    config
        .max_files
        .map_or(Ok(()), |_| review::check_path_rules(config))
}
