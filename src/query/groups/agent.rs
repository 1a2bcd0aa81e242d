//! Cost by agent.

use super::{Grouping, Tally};
use crate::error::Result;
use crate::query::{Query, Report};

pub const GROUPING: Grouping = Grouping {
    key: "agent",
    noun: "agent",
    is_time: false,
    tally,
};

fn tally(_: &Query, report: &Report, tally: &mut Tally) -> Result<()> {
    for session in &report.sessions {
        let agent = session.key.agent;
        tally.add(agent.as_str(), agent, &session.work);
    }
    Ok(())
}
