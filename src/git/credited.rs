//! Which agents the latest commits credit.

use super::{Repo, message};

const RECENT_SECONDS: i64 = 30 * 24 * 3600;
const MAX_COMMITS: usize = 500;

impl Repo {
    /// An agent's id for each commit that credits one, in the 30 days up to HEAD.
    pub fn recently_credited(&self) -> Vec<String> {
        let head = self.resolve("HEAD");
        let find = || {
            let head = self.raw().find_commit(head?).ok()?;
            let since = head.time().seconds() - RECENT_SECONDS;
            let mut walk = self.raw().revwalk().ok()?;
            walk.push(head.id()).ok()?;
            let ids = walk.take(MAX_COMMITS);
            let commits = ids.map_while(|id| self.raw().find_commit(id.ok()?).ok());
            let recent = commits.filter(|commit| commit.time().seconds() >= since);
            let credit =
                |it: git2::Commit| message::agent(&String::from_utf8_lossy(it.message_bytes()));
            Some(recent.filter_map(credit).map(str::to_owned).collect())
        };
        let entry = self.cached("credited", (head, self.boundary()));
        entry.get_or(|| find().ok_or(())).unwrap_or_default()
    }
}
