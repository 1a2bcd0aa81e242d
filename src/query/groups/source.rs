//! Cost by source: the file, command or instruction that was in the context.

use std::collections::HashMap;

use super::{Grouping, Tally};
use crate::error::Result;
use crate::query::{Query, Report};
use crate::usage::SourceId;

pub const GROUPING: Grouping = Grouping {
    key: "source",
    noun: "source",
    is_time: false,
    tally,
};

fn tally(_: &Query, report: &Report, tally: &mut Tally) -> Result<()> {
    // A file and a command may have the same name.
    let key = |id: &SourceId| format!("{}:{}", id.kind.id(), id.name);
    let mut keys = HashMap::new();
    for cost in &report.sources.rows {
        let row = tally.row(keys.entry(&cost.id).or_insert_with(|| key(&cost.id)));
        row.name = cost.id.to_string();
        row.source = Some(cost.clone());
    }
    for session in &report.sessions {
        for (id, &usd) in &session.work.sources {
            if let Some(key) = keys.get(id).or_else(|| keys.get(&id.kind.rest())) {
                tally.add_usd(key, session.key.agent, usd);
            }
        }
    }
    Ok(())
}
