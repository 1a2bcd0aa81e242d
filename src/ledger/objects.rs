//! Keeps a `git gc --prune=now` from deleting a new commit's objects before a ref holds them.
//!
//! A gc decides what is unreachable and deletes it later, so the objects can go even after the ref
//! has moved. It never deletes a pack that has a `.keep` file, which is how `git fetch` stays safe.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;

use git2::{ObjectType, Oid, Repository, Tree};

use super::tree;
use crate::error::{Error, Result};
use crate::files;

/// The objects that a commit has and its parent lacks. Keep it until the ref has moved.
pub(super) struct NewObjects<'r> {
    repo: &'r Repository,
    ids: BTreeSet<Oid>,
    keep_file: Option<PathBuf>,
}

impl<'r> NewObjects<'r> {
    /// They are packed only while a gc runs: a pack for each run would bring on the next gc early.
    pub fn protect(repo: &'r Repository, commit: Oid) -> Result<Self> {
        let mut objects = Self {
            repo,
            ids: BTreeSet::from([commit]),
            keep_file: None,
        };
        let commit = repo.find_commit(commit)?;
        let before = commit.parent(0).and_then(|parent| parent.tree()).ok();
        objects.collect(&commit.tree()?, before.as_ref(), 0)?;
        if repo.commondir().join("gc.pid").exists() {
            objects.pack()?;
        }
        objects.check()?;
        Ok(objects)
    }

    /// Fails if any of them is gone.
    pub fn check(&self) -> Result<()> {
        // The repository's own database answers from its cache.
        let on_disk = git2::Odb::new()?;
        let folder = self.repo.commondir().join("objects");
        on_disk.add_disk_alternate(&folder.to_string_lossy())?;
        match self.ids.iter().all(|id| on_disk.exists(*id)) {
            true => Ok(()),
            false => {
                Err(git2::Error::from_str("git pruned the new rows as they were written").into())
            }
        }
    }

    fn collect(&mut self, after: &Tree<'_>, before: Option<&Tree<'_>>, depth: usize) -> Result<()> {
        if !self.ids.insert(after.id()) || depth > tree::MAX_DEPTH {
            return Ok(());
        }
        let is_new = |(name, id): &(String, Oid)| {
            before
                .and_then(|it| it.get_name(name))
                .is_none_or(|old| old.id() != *id)
        };
        let blobs = tree::entries(after, ObjectType::Blob).into_iter();
        self.ids.extend(blobs.filter(is_new).map(|(_, id)| id));
        for (name, id) in tree::entries(after, ObjectType::Tree)
            .into_iter()
            .filter(is_new)
        {
            let before = tree::subtree(self.repo, before, &name).unwrap_or_default();
            self.collect(&self.repo.find_tree(id)?, before.as_ref(), depth + 1)?;
        }
        Ok(())
    }

    fn pack(&mut self) -> Result<()> {
        let mut builder = self.repo.packbuilder()?;
        self.ids
            .iter()
            .try_for_each(|id| builder.insert_object(*id, None))?;
        let mut pack = git2::Buf::new();
        builder.write_buf(&mut pack)?;
        // A pack is named after the checksum that it ends in.
        let name = hex::encode(&pack[pack.len().saturating_sub(20)..]);
        let keep_file = self
            .repo
            .commondir()
            .join(format!("objects/pack/pack-{name}.keep"));
        std::fs::write(&keep_file, "git-decide\n").map_err(|it| Error::writing(&keep_file, it))?;
        let keep_file = self.keep_file.insert(keep_file);
        let objects = self.repo.odb()?;
        let mut writer = objects.packwriter()?;
        writer
            .write_all(&pack)
            .map_err(|cause| Error::writing(keep_file, cause))?;
        writer.commit()?;
        Ok(())
    }
}

impl Drop for NewObjects<'_> {
    fn drop(&mut self) {
        // If it stays, all that follows is one small pack that is never merged with the others.
        let _ = self.keep_file.as_deref().map(files::remove);
    }
}
