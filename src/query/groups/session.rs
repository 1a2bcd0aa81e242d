//! Cost by session, with what it takes to recognise one and to see that it made no commit.

use std::collections::{HashMap, HashSet};

use super::{Grouping, Tally};
use crate::analysis::{Snapshot, branch_key};
use crate::error::Result;
use crate::query::{Query, Report};
use crate::usage::{Usd, day_of};

pub const GROUPING: Grouping = Grouping {
    key: "session",
    noun: "session",
    is_time: false,
    tally,
};

fn tally(query: &Query, report: &Report, tally: &mut Tally) -> Result<()> {
    let Some(earliest) = report.sessions.iter().map(|session| session.start).min() else {
        return Ok(());
    };
    let names = query.repo.branch_names(earliest)?;
    let names: HashMap<String, &String> = names.iter().map(|it| (branch_key(it), it)).collect();
    let mut commits: HashMap<_, Vec<_>> = HashMap::new();
    for commit in &report.commits {
        let sessions: HashSet<_> = commit.shares.iter().map(|it| &it.link.session).collect();
        sessions
            .into_iter()
            .for_each(|key| commits.entry(key).or_default().push(commit));
    }
    for session in &report.sessions {
        let made = commits.get(&session.key).map_or(&[][..], Vec::as_slice);
        let snapshot = query.state.sessions.get(&session.key.to_string());
        let branch = snapshot
            .and_then(main_branch)
            .and_then(|key| names.get(key).copied());
        let branch = branch.or_else(|| made.iter().find_map(|commit| commit.branch.as_ref()));
        let row = tally.add(&session.key.id, session.key.agent, &session.work);
        row.details = vec![
            ("day", day_of(session.start).to_string()),
            ("agent", session.key.agent.to_string()),
            (
                "status",
                if made.is_empty() {
                    "no commit".into()
                } else {
                    super::status(made)
                },
            ),
        ];
        row.details
            .extend(branch.map(|name| ("branch", name.clone())));
    }
    Ok(())
}

/// The key of the branch on which the session spent most.
fn main_branch(session: &Snapshot) -> Option<&String> {
    let mut costs: HashMap<&String, Usd> = HashMap::new();
    for segment in &session.segments {
        if let Some(branch) = &segment.branch {
            *costs.entry(branch).or_default() += segment.work.usd();
        }
    }
    let (key, _) = costs.into_iter().max_by_key(|&(key, usd)| (usd, key))?;
    Some(key)
}
