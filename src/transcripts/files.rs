//! The files that a run may read. They are read in independent groups, so that a caller who
//! remembers the groups can leave those that have not changed unread.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cache::{self, Cache};
use super::log::Depth;
use super::merge::{self, File, ShortKey};
use super::scope::Scope;
use super::sources::{Source, Sources};
use super::{Options, Searched, load, warnings};
use crate::cache::Stamp;
use crate::error::Error;
use crate::usage::{Prices, Session};

/// Files that have no conversation, request or event in common with any other.
#[derive(Clone, Serialize, Deserialize)]
pub struct FileGroup {
    /// Each file's `Source::id`, and its stamp from before it was read.
    files: Vec<(u64, Option<Stamp>)>,
    #[serde(with = "crate::cache::packed")]
    keys: Vec<ShortKey>,
    pub warnings: Vec<Error>,
}

pub struct Files<'a> {
    sources: Vec<Source>,
    stamps: HashMap<u64, Stamp>,
    cache: Cache,
    scope: Option<Scope>,
    depth: Depth,
    prices: &'a Prices,
    pub searched: Vec<Searched>,
    /// About the files that could not be found or read.
    warnings: Vec<Error>,
}

impl<'a> Files<'a> {
    pub(super) fn new(found: Sources, cache: Cache, options: &Options, prices: &'a Prices) -> Self {
        let mut sources = found.list;
        let scope = options.scope.as_deref().map(Scope::new);
        let depth = match options.evidence {
            true => Depth::Evidence,
            false => Depth::Figures,
        };
        if let Some(scope) = &scope {
            // A file that will be needed is better read once than skimmed and read again.
            let likely_depth = |source: &Source| match scope.is_named_in(&source.path) {
                true => depth,
                false => Depth::Outline,
            };
            // A file that cannot be outlined is kept, and warned about when it is loaded.
            let outline = |source: &Source| match source.lasting {
                true => cache
                    .outline_or_more(source, || likely_depth(source))
                    .unwrap_or_default(),
                false => Default::default(),
            };
            let outlines: Vec<_> = sources.par_iter().with_max_len(4).map(outline).collect();
            let mut selected = scope.select(&outlines).into_iter();
            sources.retain(|_| selected.next() == Some(true));
        }
        let stamp = |source: &Source| Some((source.id(), cache::stamp_of(source).ok()?));
        Self {
            stamps: sources.iter().filter_map(stamp).collect(),
            sources,
            cache,
            scope,
            depth,
            prices,
            searched: found.searched,
            warnings: found.warnings,
        }
    }

    pub fn is_unchanged(&self, group: &FileGroup) -> bool {
        let mut files = group.files.iter();
        files.all(|(id, stamp)| stamp.is_some() && self.stamps.get(id) == stamp.as_ref())
    }

    /// Whether there is a file that none of these unchanged groups holds.
    pub fn exceed<'g>(&self, groups: impl Iterator<Item = &'g FileGroup>) -> bool {
        groups.map(|group| group.files.len()).sum::<usize>() < self.sources.len()
    }

    /// Reads the files that none of the `known` groups holds, and the groups that they turn out to
    /// belong with. Those are taken out of `known`.
    pub fn read_others<T: AsRef<FileGroup>>(
        &mut self,
        known: &mut Vec<T>,
    ) -> Vec<(FileGroup, Vec<Session>)> {
        let mut warnings = Vec::new();
        let covered = ids(known);
        let mut files = self.load(|id| !covered.contains(&id), &mut warnings);
        if !known.is_empty() {
            let keys: HashSet<ShortKey> = files.iter().flat_map(File::keys).collect();
            let shares_a_key = |it: &mut T| it.as_ref().keys.iter().any(|key| keys.contains(key));
            let touched = ids(&Vec::from_iter(known.extract_if(.., shares_a_key)));
            files.extend(self.load(|id| touched.contains(&id), &mut warnings));
            // They lie in one list, whose order decides between equal copies.
            files.sort_by_key(|file| std::ptr::from_ref(file.source));
        }
        let groups = self.merge(files);
        self.warnings.append(&mut warnings);
        groups
    }

    pub fn read_again<T: AsRef<FileGroup>>(
        &mut self,
        groups: &[T],
    ) -> Vec<(FileGroup, Vec<Session>)> {
        let mut warnings = Vec::new();
        let wanted = ids(groups);
        let groups = self.merge(self.load(|id| wanted.contains(&id), &mut warnings));
        self.warnings.append(&mut warnings);
        groups
    }

    /// All that there is to say of the files, given every group of them.
    pub fn warnings<'g>(&self, groups: impl Iterator<Item = &'g FileGroup>) -> Vec<Error> {
        let mut faults = Vec::from_iter(groups.flat_map(|group| &group.warnings));
        // Those of one file keep their order.
        faults.sort_by_key(|fault| fault.file());
        warnings::abridge(self.warnings.iter().chain(faults).cloned().collect())
    }

    fn load(&self, is_wanted: impl Fn(u64) -> bool, warnings: &mut Vec<Error>) -> Vec<File<'_>> {
        let sources = self.sources.iter().filter(|source| is_wanted(source.id()));
        load(sources.collect(), &self.cache, self.depth, warnings)
    }

    fn merge(&self, files: Vec<File>) -> Vec<(FileGroup, Vec<Session>)> {
        let merge = |files: Vec<File>| {
            let evidence = self.depth == Depth::Evidence;
            let (mut sessions, warnings) = merge::sessions(&files, self.prices, evidence);
            sessions.retain(|it| self.scope.as_ref().is_none_or(|scope| scope.may_own(it)));
            let ids = files.iter().map(|file| file.source.id());
            let group = FileGroup {
                files: ids.map(|id| (id, self.stamps.get(&id).cloned())).collect(),
                keys: files.iter().flat_map(File::keys).collect(),
                warnings,
            };
            (group, sessions)
        };
        let groups = merge::independent(files).into_par_iter();
        groups.with_max_len(1).map(merge).collect()
    }
}

impl AsRef<Self> for FileGroup {
    fn as_ref(&self) -> &Self {
        self
    }
}

fn ids(groups: &[impl AsRef<FileGroup>]) -> HashSet<u64> {
    let files = groups.iter().flat_map(|group| &group.as_ref().files);
    files.map(|(id, _)| *id).collect()
}
