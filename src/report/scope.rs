//! What a report covers: some commits or all work, in some days or all.

use git2::Oid;
use jiff::civil::Date;

use crate::analysis::Snapshot;
use crate::error::Result;
use crate::git::{Commit, Repo};
use crate::usage::{Harness, day_of};

/// The default covers everything.
#[derive(Debug, Default)]
pub struct Scope {
    pub range: Option<Range>,
    pub period: Period,
    pub harness: Option<Harness>,
}

#[derive(Debug)]
pub struct Range {
    /// As the user wrote it, such as `main..HEAD`.
    pub name: String,
    /// The pull request that these commits make up. It is left out of "the usual PR".
    pub pull: Option<u64>,
    /// Newest first, without merges.
    pub commits: Vec<Commit>,
}

/// UTC days, both ends included.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Period {
    pub since: Option<Date>,
    pub until: Option<Date>,
}

impl Scope {
    /// The commits that `git log SPEC` lists.
    pub fn range(repo: &Repo, spec: &str) -> Result<Self> {
        Self::commits(repo, spec, &repo.range(spec)?, None)
    }

    pub fn commits(repo: &Repo, name: &str, ids: &[Oid], pull: Option<u64>) -> Result<Self> {
        let mut commits = repo.describe_all(ids)?;
        commits.retain(|commit| !commit.is_merge);
        let range = Range {
            name: name.to_owned(),
            pull,
            commits,
        };
        Ok(Self {
            range: Some(range),
            ..Self::default()
        })
    }
}

impl Period {
    pub fn holds(&self, day: Date) -> bool {
        self.since.is_none_or(|since| since <= day) && self.until.is_none_or(|until| day <= until)
    }

    pub fn overlaps(&self, session: &Snapshot) -> bool {
        session
            .segments
            .iter()
            .any(|segment| self.holds(day_of(segment.end)))
    }

    pub fn is_open(&self) -> bool {
        *self == Self::default()
    }
}
