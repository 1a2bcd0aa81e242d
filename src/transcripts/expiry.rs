//! Claude Code deletes a transcript some days after its last change. This tells which are next.

use std::path::Path;

use jiff::{SignedDuration, Timestamp};

use super::Options;
use super::json::Parser;
use super::sources::Sources;
use crate::text;
use crate::usage::AgentId;

const DEFAULT_DAYS_KEPT: i64 = 30;
const NOTICE: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Expiring {
    pub agent: AgentId,
    pub session_id: String,
    pub on: Timestamp,
}

/// The machine's sessions that will be deleted within a week of `now`, soonest first.
pub fn expiring(now: Timestamp) -> Vec<Expiring> {
    let agent = AgentId::CLAUDE_CODE;
    let sources = Sources::find(&Options {
        agent: Some(agent),
        ..Options::default()
    });
    let mut expiring = Vec::new();
    for searched in &sources.searched {
        let days = days_kept(&searched.folder.with_file_name("settings.json"));
        let expiry = |path: &Path| {
            let name = path.file_stem()?.to_str()?;
            let is_session =
                path.parent()?.parent()? == searched.folder && !name.starts_with("agent-");
            let changed = Timestamp::try_from(path.metadata().ok()?.modified().ok()?).ok()?;
            let on = changed
                .checked_add(SignedDuration::from_hours(24 * days))
                .ok()?;
            let session_id = name.to_owned();
            (is_session && on.duration_since(now) <= NOTICE).then_some(Expiring {
                agent,
                session_id,
                on,
            })
        };
        expiring.extend(
            sources
                .list
                .iter()
                .filter_map(|source| expiry(&source.path)),
        );
    }
    expiring.sort_by_key(|it| it.on);
    expiring
}

fn days_kept(settings: &Path) -> i64 {
    let settings = std::fs::read_to_string(settings).unwrap_or_default();
    let mut parser = Parser::default();
    let settings = parser.parse(text::strip_bom(&settings)).unwrap_or_default();
    let days = settings.get("cleanupPeriodDays").integer();
    days.unwrap_or(DEFAULT_DAYS_KEPT).clamp(0, 1_000_000)
}
