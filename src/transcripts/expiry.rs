//! Some agents delete a transcript some days after its last change. This tells which are next.

use std::path::Path;

use jiff::{SignedDuration, Timestamp};

use super::Options;
use super::json::Parser;
use super::sources::Sources;
use crate::agents::{self, AgentId, Retention};
use crate::text;

const NOTICE: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Expiring {
    pub agent: AgentId,
    pub session_id: String,
    pub on: Timestamp,
}

/// The machine's sessions that will be deleted within a week of `now`, soonest first.
pub fn expiring(now: Timestamp) -> Vec<Expiring> {
    let of = |it: &agents::Profile| Some(of_agent(it.id, it.retention.as_ref()?, now));
    let mut expiring: Vec<_> = agents::profiles().filter_map(of).flatten().collect();
    expiring.sort_by_key(|it| it.on);
    expiring
}

fn of_agent(agent: AgentId, retention: &Retention, now: Timestamp) -> Vec<Expiring> {
    let sources = Sources::find(&Options {
        agent: Some(agent),
        ..Options::default()
    });
    let mut expiring = Vec::new();
    for searched in &sources.searched {
        let kept = SignedDuration::from_hours(24 * days_kept(&searched.folder, retention));
        let expiry = |path: &Path| {
            let id = (retention.session_id)(path.strip_prefix(&searched.folder).ok()?)?;
            let changed = Timestamp::try_from(path.metadata().ok()?.modified().ok()?).ok()?;
            let on = changed.checked_add(kept).ok()?;
            (on.duration_since(now) <= NOTICE).then(|| Expiring {
                agent,
                session_id: id.to_owned(),
                on,
            })
        };
        expiring.extend(sources.list.iter().filter_map(|it| expiry(&it.path)));
    }
    expiring
}

fn days_kept(folder: &Path, retention: &Retention) -> i64 {
    let settings = std::fs::read_to_string(folder.with_file_name(retention.file));
    let settings = settings.unwrap_or_default();
    let mut parser = Parser::default();
    let settings = parser.parse(text::strip_bom(&settings)).unwrap_or_default();
    let days = settings.get(retention.key).integer();
    days.unwrap_or(retention.default_days).clamp(0, 1_000_000)
}
