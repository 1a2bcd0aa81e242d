//! Cost by the branch that each commit was made for.

use super::{Grouping, Tally, by_commit, status};
use crate::error::Result;
use crate::query::{Query, Report};

pub const GROUPING: Grouping = Grouping {
    key: "branch",
    noun: "branch",
    is_time: false,
    tally,
};

fn tally(query: &Query, report: &Report, tally: &mut Tally) -> Result<()> {
    let named = by_commit(query, report, tally, |commit| {
        (commit.branch.clone()).unwrap_or_else(|| "(branch not in this clone)".into())
    });
    for (name, commits) in named {
        tally.row(&name).details.push(("status", status(&commits)));
    }
    Ok(())
}
