//! Some agents delete a transcript some days after its last change. This tells which are next.

use std::path::Path;

use jiff::{SignedDuration, Timestamp};

use super::Options;
use super::format::settings;
use super::sources::Sources;
use crate::agents::{self, AgentId, Retention};

const MAX_HOURS: i64 = 24_000_000;
const NOTICE: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Expiring {
    pub agent: AgentId,
    /// The start of the session's id, which is all that some agents put in a file's name.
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
        // A further folder, such as a sandbox's, goes by the settings beside the first.
        let files =
            [searched, &sources.searched[0]].map(|it| it.folder.with_file_name(retention.file));
        let file = files.iter().find(|file| file.exists()).unwrap_or(&files[0]);
        let Some(hours) = (retention.hours)(&settings(file)) else {
            continue;
        };
        let kept = SignedDuration::from_hours(hours.clamp(0, MAX_HOURS));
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
