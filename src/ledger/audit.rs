//! Reads every file of the ledger, keeping none, to find what is wrong with it.

use rayon::prelude::*;

use super::partition::ROOT;
use super::state::Reading;
use super::store::newer_formats;
use super::{Ledger, Partition, Skipped, State, row, tree};
use crate::error::Result;

#[derive(Debug, Default)]
pub struct Audit {
    pub rows: usize,
    pub skipped: Skipped,
    /// The first line that was skipped, as `path:line`.
    pub first_skipped: Option<String>,
    /// Files whose names do not match their content.
    pub edited: Vec<String>,
    /// Files that are on no partition, and so are never read.
    pub misplaced: Vec<String>,
}

impl Ledger<'_> {
    pub fn audit(&self) -> Result<Audit> {
        let repo = self.repo.raw();
        let mut audit = Audit::default();
        let mut flaws = State::default();
        flaws.absorb(
            tree::of_commit(repo, self.tip())?
                .iter()
                .flat_map(newer_formats),
        );
        for (path, id) in tree::only_in(repo, self.tip(), &[])? {
            let Some((folder, name)) = path.rsplit_once('/') else {
                continue;
            };
            if folder.split('/').next() != Some(ROOT) || !name.ends_with(".jsonl") {
                continue;
            }
            if Partition::of_folder(folder).is_none() {
                audit.misplaced.push(path);
                continue;
            }
            let Some(content) = self.content(id)? else {
                flaws.absorb([Reading::oversized_file(id)]);
                audit.first_skipped.get_or_insert(path);
                continue;
            };
            let lines: Vec<_> = row::lines(&content).collect();
            let readings = lines.par_iter().map(|line| (line, Reading::of(line)));
            let skipped: Vec<_> = readings
                .filter(|(_, read)| !matches!(read, Reading::Row(..)))
                .collect();
            if let Some((line, _)) = skipped.first() {
                let before = &content[..line.as_ptr().addr() - content.as_ptr().addr()];
                let number = 1 + memchr::memchr_iter(b'\n', before).count();
                audit
                    .first_skipped
                    .get_or_insert(format!("{path}:{number}"));
            }
            audit.rows += lines.len() - skipped.len();
            flaws.absorb(skipped.into_iter().map(|(_, reading)| reading));
            if name != tree::file_name(&content) {
                audit.edited.push(path);
            }
        }
        audit.skipped = flaws.skipped;
        Ok(audit)
    }
}
