//! Cost by pull request, each beside the usual one of the same report.

use super::{Grouping, Tally, by_commit, status};
use crate::analysis::{Usual, Work};
use crate::error::Result;
use crate::query::{Basis, Comparison, Query, Report};

pub const GROUPING: Grouping = Grouping {
    key: "pr",
    noun: "pull request",
    is_time: false,
    tally,
};

fn tally(query: &Query, report: &Report, tally: &mut Tally) -> Result<()> {
    let mut pulls = by_commit(query, report, tally, |commit| match commit.pull {
        Some(number) => format!("#{number}"),
        None => "(no pull request)".into(),
    });
    pulls.retain(|_, commits| commits[0].pull.is_some());
    let works = pulls
        .values()
        .map(|commits| commits.iter().map(|it| &it.work).sum());
    let works: Vec<Work> = works.collect();
    let usual = Usual::of(&works);
    for ((name, commits), work) in pulls.iter().zip(&works) {
        let row = tally.row(name);
        let usual = usual.as_ref().filter(|_| work.is_priced());
        row.comparison =
            usual.map(|usual| Comparison::new(Basis::MergedPulls, works.len(), work, usual));
        let title = commits.iter().find_map(|commit| commit.pull_title.clone());
        let title = title.or_else(|| commits.last()?.subject.clone());
        let url = commits[0]
            .pull
            .and_then(|number| report.repository.pull_url(number));
        row.details.push(("status", status(commits)));
        row.details.extend(title.map(|title| ("title", title)));
        row.details.extend(url.map(|url| ("url", url)));
    }
    Ok(())
}
