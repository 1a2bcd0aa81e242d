//! Cost by folder. A commit's cost is shared by the lines that it changed in each.

use std::collections::BTreeMap;

use super::{Grouping, Tally};
use crate::error::Result;
use crate::query::{CommitCost, Query, Report};

pub const GROUPING: Grouping = Grouping {
    key: "folder",
    noun: "folder",
    is_time: false,
    tally,
};

fn tally(query: &Query, report: &Report, tally: &mut Tally) -> Result<()> {
    let depth = query.config.report.folder_depth.map_or(1, usize::from);
    let stored = |commit: &CommitCost| Some(commit.stored_in(query.repo)?.id());
    let ids = Vec::from_iter(report.commits.iter().map(stored));
    let present = Vec::from_iter(ids.iter().flatten().copied());
    let mut described = query.repo.describe_all(&present)?.into_iter();
    for (commit, id) in report.commits.iter().zip(ids) {
        let mut lines: BTreeMap<String, u64> = BTreeMap::new();
        for file in id
            .and_then(|_| described.next())
            .iter()
            .flat_map(|it| &it.lines)
        {
            *lines.entry(folder(&file.path, depth)).or_default() += file.changed;
        }
        if lines.is_empty() {
            lines.insert("(files not known)".into(), 1);
        }
        tally.add_commit(commit, &Vec::from_iter(lines));
    }
    tally.add_uncommitted(report);
    Ok(())
}

fn folder(path: &str, depth: usize) -> String {
    match path.rsplit_once('/') {
        Some((folders, _)) => Vec::from_iter(folders.split('/').take(depth)).join("/"),
        None => "(top level)".into(),
    }
}
