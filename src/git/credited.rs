//! Which agents the latest commits credit.

use std::collections::BinaryHeap;

use foldhash::HashSet;

use super::Repo;

const RECENT_SECONDS: i64 = 30 * 24 * 3600;
const MAX_COMMITS: usize = 500;

impl Repo {
    /// An agent's id for each commit that credits one, in the 30 days up to HEAD.
    pub fn recently_credited(&self) -> Vec<String> {
        let head = self.resolve("HEAD");
        let find = || {
            let head = self.node(head?)?;
            let since = head.seconds.saturating_sub(RECENT_SECONDS);
            let mut seen = HashSet::default();
            let mut open = BinaryHeap::from([(head.seconds, head.id())]);
            let newest_first = std::iter::from_fn(|| {
                let commit = self.node(open.pop()?.1)?;
                let parents = commit.parents().filter(|&id| seen.insert(id));
                let parents = parents.filter_map(|id| Some((self.node(id)?.seconds, id)));
                open.extend(parents.filter(|&(seconds, _)| seconds >= since));
                Some(commit)
            });
            let recent = newest_first.take(MAX_COMMITS);
            Some(recent.filter_map(|it| it.agent_trailer.clone()).collect())
        };
        let entry = self.cached("credited", (head, self.boundary()));
        entry.get_or(|| find().ok_or(())).unwrap_or_default()
    }
}
