//! Names for commits: ranges, abbreviated ids and the default branch.

use std::path::Path;

use foldhash::HashSet;
use git2::{ErrorCode, Oid, RevparseMode, Sort};

use super::Repo;
use crate::error::{Error, Result};

/// Where to look for the default branch, best first.
const DEFAULT_BRANCHES: [&str; 6] = [
    "refs/remotes/origin/HEAD",
    "refs/heads/main",
    "refs/heads/master",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "HEAD",
];

impl Repo {
    /// The commits that `git log` lists for `A..B`, `A...B` or one revision, newest first.
    pub fn range(&self, spec: &str) -> Result<Vec<Oid>> {
        let unknown = |cause: git2::Error| {
            let cause = match cause.code() {
                ErrorCode::Ambiguous => format!("`{spec}` is the start of more than one id"),
                _ => format!("`{spec}` names no commit or range here"),
            };
            Error::new("git.unknown_revision", cause).with_hint(
                "give a range such as `main..HEAD`; a branch of a remote may need `git fetch` \
                 first",
            )
        };
        let parsed = self.parse_range(spec).map_err(unknown)?;
        let commit = |end: Option<&git2::Object<'_>>| {
            let commit = end.map(|object| object.peel_to_commit().map(|commit| commit.id()));
            commit.transpose().map_err(unknown)
        };
        let mut walk = self.raw().revwalk()?;
        walk.set_sorting(Sort::TOPOLOGICAL | Sort::TIME)?;
        match (commit(parsed.from())?, commit(parsed.to())?) {
            (Some(from), Some(to)) if parsed.mode().contains(RevparseMode::MERGE_BASE) => {
                walk.push(from)?;
                walk.push(to)?;
                for &base in self
                    .raw()
                    .merge_bases(from, to)
                    .iter()
                    .flat_map(|b| b.iter())
                {
                    walk.hide(base)?;
                }
            }
            (Some(from), Some(to)) => {
                walk.push(to)?;
                walk.hide(from)?;
            }
            (Some(only), None) | (None, Some(only)) => walk.push(only)?,
            (None, None) => {}
        }
        Ok(walk.collect::<Result<_, _>>()?)
    }

    /// The `A` of `A..B`.
    pub fn base_of(&self, spec: &str) -> Option<Oid> {
        let parsed = self.parse_range(spec).ok()?;
        let from = parsed
            .from()
            .filter(|_| parsed.mode() == RevparseMode::RANGE)?;
        Some(from.peel_to_commit().ok()?.id())
    }

    /// Finds a commit that is likely to be absent. `find_commit` lists the packs again on each miss.
    pub fn stored_commit(&self, id: Oid) -> Option<git2::Commit<'_>> {
        self.is_stored(id)
            .then(|| self.raw().find_commit(id).ok())?
    }

    fn is_stored(&self, id: Oid) -> bool {
        let objects = self.raw().odb();
        objects.is_ok_and(|it| it.exists_ext(id, git2::OdbLookupFlags::NO_REFRESH))
    }

    /// Those of `ids` that this clone has. Each that it lacks costs a look at the disk, so for
    /// many it is quicker to go through all objects, unless those are far more.
    pub(super) fn stored_among(&self, mut ids: HashSet<Oid>) -> HashSet<Oid> {
        const LISTED_FROM: usize = 1000;
        const OBJECTS_FOR_EACH: usize = 20;
        if ids.len() >= LISTED_FROM
            && let Ok(objects) = self.raw().odb()
        {
            let mut stored = HashSet::default();
            let mut allowed = 0..OBJECTS_FOR_EACH * ids.len();
            let listed = objects.foreach(|id| {
                stored.extend(ids.get(id).copied());
                allowed.next().is_some()
            });
            if listed.is_ok() {
                return stored;
            }
        }
        ids.retain(|&id| self.is_stored(id));
        ids
    }

    /// The branch that `name` stands for, such as `tax` for `origin/tax` or for `HEAD` on it.
    pub fn branch_named(&self, name: &str) -> Option<String> {
        let reference = match name {
            "" | "HEAD" | "@" => self.head_branch()?,
            _ => (["refs/heads/", "refs/remotes/", ""].iter())
                .map(|prefix| format!("{prefix}{name}"))
                .find(|reference| self.resolve(reference).is_some())?,
        };
        branch_name(&reference).map(str::to_owned)
    }

    /// The commit with this id, whole or abbreviated. A branch's name is no id.
    pub fn commit_by_id(&self, id: &str) -> Option<git2::Commit<'_>> {
        let is_id = id.len() >= 7 && id.bytes().all(|digit| digit.is_ascii_hexdigit());
        is_id.then(|| self.raw().find_commit_by_prefix(id).ok())?
    }

    /// Its name without the remote's, and its tip. `None` before the first commit.
    pub fn default_branch(&self) -> Option<(String, Oid)> {
        DEFAULT_BRANCHES.iter().find_map(|name| {
            let (full, tip) = match *name {
                "HEAD" => (self.head_branch(), self.resolve(name)?),
                _ => self.find_ref(name).ok()?.map(|it| (it.alias_of, it.id))?,
            };
            let name = branch_name(full.as_deref().unwrap_or(name)).unwrap_or("HEAD");
            Some((name.to_owned(), tip))
        })
    }

    /// A file's content in a commit, or `None` if there is no file at that path.
    pub fn file_at(&self, commit: Oid, path: impl AsRef<Path>) -> Result<Option<Vec<u8>>> {
        let entry = match self
            .raw()
            .find_commit(commit)?
            .tree()?
            .get_path(path.as_ref())
        {
            Err(cause) if cause.code() == ErrorCode::NotFound => return Ok(None),
            entry => entry?,
        };
        if entry.kind() != Some(git2::ObjectType::Blob) {
            return Ok(None);
        }
        Ok(Some(self.raw().find_blob(entry.id())?.content().to_vec()))
    }
}

/// `tax` for both `refs/heads/tax` and `refs/remotes/origin/tax`. A fetched pull ref counts as a
/// branch.
pub(super) fn branch_name(reference: &str) -> Option<&str> {
    match reference.strip_prefix("refs/remotes/") {
        Some(remote) => Some(remote.split_once('/')?.1),
        None if reference.starts_with("refs/pull/") && reference.ends_with("/head") => {
            reference.strip_prefix("refs/")
        }
        None => reference.strip_prefix("refs/heads/"),
    }
}
