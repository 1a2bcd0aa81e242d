//! Links between sessions and commits, and the rewrites by which a commit is followed.

use super::plausible;
use crate::analysis::SessionKey;
use crate::ledger::{Fact, Partition};
use crate::link::{Link, Rewrite};
use crate::usage::day_of;

impl Fact for Link {
    const KIND: &'static str = "link";
    // A rival session or a revert changes the evidence, though this session has not grown.
    const REVISABLE: bool = true;
    type Rank = (u64, u32);

    fn key(&self) -> String {
        format!("{}/{}", self.session, self.commit.sha)
    }

    fn partition(&self) -> Partition {
        Partition::Day(day_of(self.commit.authored))
    }

    fn rank(&self) -> Self::Rank {
        (self.session_records, self.linker)
    }

    fn is_plausible(&self) -> bool {
        let counts = [self.session_records, self.files, self.added, self.deleted];
        counts.into_iter().all(plausible::count)
            && plausible::probability(self.p)
            && plausible::commit(&self.commit)
            && plausible::day(self.session_day)
            && plausible::time(self.cut)
    }

    fn session(&self) -> Option<&SessionKey> {
        Some(&self.session)
    }
}

impl Fact for Rewrite {
    const KIND: &'static str = "rewrite";
    const REVISABLE: bool = false;
    type Rank = ();

    /// The new commit comes first, since a reader starts from it.
    fn key(&self) -> String {
        format!("{}/{}", self.new, self.old)
    }

    fn partition(&self) -> Partition {
        Partition::Day(self.new_day)
    }

    fn rank(&self) {}

    fn is_plausible(&self) -> bool {
        plausible::sha(&self.old) && plausible::sha(&self.new) && plausible::day(self.old_day)
    }
}
