//! The rows that are about to leave a clone, or to enter it from a fork.

use memchr::memmem;

use super::state::{AnyRow, Reading};
use super::tree::{self, Files};
use super::{Fact, Ledger, Partition, Retract, State, row};
use crate::error::Result;

#[derive(Debug, Clone, Default)]
pub struct Outgoing {
    pub(super) files: Files,
    pub rows: usize,
}

impl Ledger<'_> {
    /// Hands each row to `visit`, byte for byte as it would be sent.
    pub fn each_row(
        &self,
        outgoing: &Outgoing,
        mut visit: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        self.each_batch(&outgoing.files, |_, batch| {
            row::lines(batch).try_for_each(&mut visit)
        })
    }

    /// `files` without the rows that they themselves retract: a session that is retracted before
    /// it was shared never leaves.
    pub(super) fn outgoing(&self, mut files: Files) -> Result<Outgoing> {
        let marker = format!(r#""kind":"{}""#, Retract::KIND);
        let mut rows = 0;
        let mut retracted = State::default();
        self.each_batch(&files, |_, batch| {
            rows += row::lines(batch).count();
            let is_retraction = |line: &&[u8]| memmem::find(line, marker.as_bytes()).is_some();
            retracted.absorb(row::lines(batch).filter(is_retraction).map(Reading::of));
            Ok(())
        })?;
        if retracted.retracted() == 0 {
            return Ok(Outgoing { files, rows });
        }
        self.each_batch(&files.clone(), |path, batch| {
            let (hidden, kept): (Vec<_>, Vec<_>) =
                row::lines(batch).partition(|line| is_about_retracted(line, &retracted));
            if !hidden.is_empty() {
                rows -= hidden.len();
                files.remove(path);
            }
            if !hidden.is_empty() && !kept.is_empty() {
                let rest = [kept.join(&b'\n'), vec![b'\n']].concat();
                let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
                let path = format!("{folder}/{}", tree::file_name(&rest));
                files.insert(path, self.repo.raw().blob(&rest)?);
            }
            Ok(())
        })?;
        Ok(Outgoing { files, rows })
    }

    /// The part of `outgoing` that none of `commits` has.
    pub(super) fn lacking(&self, outgoing: &Outgoing, commits: &[git2::Oid]) -> Result<Outgoing> {
        let mut files = outgoing.files.clone();
        for commit in commits {
            let theirs = self.repo.raw().find_commit(*commit)?.tree()?;
            files.retain(|path, _| theirs.get_path(path.as_ref()).is_err());
        }
        let rows = self.count_rows(&files)?;
        Ok(Outgoing { files, rows })
    }

    /// Keeps the files that can replace nothing: those on a day, and named after their content.
    pub(super) fn harmless_files(&self, files: Files) -> Result<Files> {
        let mut kept = Files::new();
        self.each_batch(&files, |path, batch| {
            let (folder, name) = path.rsplit_once('/').unwrap_or_default();
            if matches!(Partition::of_folder(folder), Some(Partition::Day(_)))
                && name == tree::file_name(batch)
            {
                kept.insert(path.to_owned(), files[path]);
            }
            Ok(())
        })?;
        Ok(kept)
    }

    pub(super) fn count_rows(&self, files: &Files) -> Result<usize> {
        let mut rows = 0;
        self.each_batch(files, |_, batch| {
            rows += row::lines(batch).count();
            Ok(())
        })?;
        Ok(rows)
    }

    fn each_batch(
        &self,
        files: &Files,
        mut visit: impl FnMut(&str, &[u8]) -> Result<()>,
    ) -> Result<()> {
        for (path, id) in files {
            if path.contains('/')
                && path.ends_with(".jsonl")
                && let Some(batch) = self.content(*id)?
            {
                visit(path, &batch)?;
            }
        }
        Ok(())
    }
}

fn is_about_retracted(line: &[u8], state: &State) -> bool {
    match Reading::of(line) {
        Reading::Row(_, AnyRow::Answer(answer)) => state.is_about_retracted(&answer.fact),
        Reading::Row(_, row) => state.is_retracted(row.session()),
        Reading::Skipped { .. } => false,
    }
}
