//! Reads partitions of the ledger into a state, and commits what was added to it. No network.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};

use aho_corasick::AhoCorasick;
use git2::{ObjectType, Oid, Tree};
use jiff::civil::Date;
use rayon::prelude::*;

use super::partition::{PULLS, ROOT};
use super::peer::Peer;
use super::reference::{self, DEFAULT_REF};
use super::skipped::Flaw;
use super::state::Reading;
use super::tree::{self, Files};
use super::{Partition, State, row};
use crate::config::Config;
use crate::error::Result;
use crate::git::Repo;
use crate::text;
use crate::usage::Prices;

/// A file over the writer's limit is still read up to this size, for the sake of its good rows.
const MAX_FILE_BYTES: usize = 16 * row::MAX_BYTES;
/// Rows are parsed in parallel, about this much text at a time.
const CHUNK_BYTES: usize = 2 * row::MAX_BYTES;

pub struct Ledger<'r> {
    pub(super) repo: &'r Repo,
    pub(super) name: String,
    /// The remote that files are fetched from, if `repo` is a partial clone.
    source: Option<Peer<'r>>,
    /// They price what was unpriced when it was recorded.
    pub(super) prices: Prices,
    /// The days of one tip, since a report asks for them several times.
    listed_days: RefCell<(Option<Oid>, Vec<Date>)>,
}

impl<'r> Ledger<'r> {
    /// The ledger need not exist yet. A ref that holds anything else is refused.
    pub fn open(repo: &'r Repo, config: &Config) -> Result<Self> {
        let name = reference::ref_name(config)?;
        reference::check(repo, name)?;
        Ok(Self::at(repo, name, None).priced_by(config))
    }

    pub(super) fn at(repo: &'r Repo, name: &str, source: Option<Peer<'r>>) -> Self {
        Self {
            repo,
            name: name.to_owned(),
            source,
            prices: Prices::builtin(),
            listed_days: RefCell::default(),
        }
    }

    /// Faulty prices are for `run` and `doctor` to refuse: they must not keep rows from being sent.
    pub fn priced_by(self, config: &Config) -> Self {
        let prices = config.prices.table().unwrap_or_default();
        Self { prices, ..self }
    }

    /// The full name of its ref.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A ledger that `ledger.ref` has just moved carries on from the default place.
    pub fn tip(&self) -> Option<Oid> {
        let read = |name| self.repo.resolve(name);
        read(&self.name).or_else(|| read(DEFAULT_REF))
    }

    /// The days that have rows, oldest first.
    pub fn days(&self) -> Result<Vec<Date>> {
        let tip = self.tip();
        let mut listed = self.listed_days.borrow_mut();
        if listed.0 != tip {
            let partitions = self.partitions(|top| top != PULLS)?.into_iter();
            let days = partitions.filter_map(|partition| match partition {
                Partition::Day(day) if partition.is_plausible() => Some(day),
                _ => None,
            });
            *listed = (tip, days.collect());
        }
        Ok(listed.1.clone())
    }

    /// Loads each day with a row that holds `text`, in either case, and hands it to `visit`.
    /// Only one day is kept at a time, since a short text is on all of them.
    pub fn each_day_mentioning(
        &self,
        text: &str,
        mut visit: impl FnMut(Date, State),
    ) -> Result<()> {
        let quoted = serde_json::Value::from(text).to_string();
        let mut search = AhoCorasick::builder();
        search.ascii_case_insensitive(true);
        let Ok(search) = search.build([quoted.trim_matches('"')]) else {
            return Ok(());
        };
        let root = self.root()?;
        for day in self.days()? {
            for file in self.files_on(root.as_ref(), Partition::Day(day))? {
                if self.content(file)?.is_some_and(|it| search.is_match(&it)) {
                    let mut state = State::default();
                    self.load(&mut state, [Partition::Day(day)])?;
                    visit(day, state);
                    break;
                }
            }
        }
        Ok(())
    }

    /// Reads those of `partitions` that `state` has not loaded before.
    pub fn load(
        &self,
        state: &mut State,
        partitions: impl IntoIterator<Item = Partition>,
    ) -> Result<()> {
        let wanted = partitions.into_iter();
        let wanted: BTreeSet<_> = wanted.filter(|new| !state.loaded.contains(new)).collect();
        if wanted.is_empty() {
            return Ok(());
        }
        let root = self.root()?;
        let mut files = Vec::new();
        for &partition in &wanted {
            files.extend(self.files_on(root.as_ref(), partition)?);
        }
        let mut seen = HashSet::new();
        files.retain(|id| seen.insert(*id));
        tracing::debug!(
            partitions = wanted.len(),
            files = files.len(),
            "loading the ledger"
        );
        if let Some(source) = &self.source {
            source.fetch_files(&files)?;
        }
        self.read(state, &files)?;
        state.absorb(root.iter().flat_map(newer_formats));
        state.loaded.extend(wanted);
        Ok(())
    }

    pub fn load_all(&self, state: &mut State) -> Result<()> {
        self.load(state, self.partitions(|_| true)?)?;
        state.absorb(self.root()?.iter().flat_map(newer_formats));
        Ok(())
    }

    /// Writes the rows that were added to `state`. `None`: there was nothing new.
    pub fn commit(&self, state: &mut State) -> Result<Option<Oid>> {
        self.load(state, state.pending_partitions())?;
        let partitions = state.pending_lines();
        if partitions.is_empty() {
            return Ok(None);
        }
        let rows: usize = partitions.values().map(BTreeSet::len).sum();
        let message = format!("Record {}", text::count(rows, "row"));
        let commit = reference::update(self.repo, &self.name, |tip| {
            let mut files = Files::new();
            for (partition, lines) in &partitions {
                for batch in batches(lines) {
                    let path = format!(
                        "{}/{}",
                        partition.folder(),
                        tree::file_name(batch.as_bytes())
                    );
                    files.insert(
                        path,
                        self.repo
                            .raw()
                            .blob(batch.as_bytes())
                            .map_err(tree::unwritable)?,
                    );
                }
            }
            tree::commit(
                self.repo.raw(),
                tip.or_else(|| self.tip()),
                &files,
                &message,
            )
        })?;
        state.settle(partitions.values().flatten());
        Ok(commit)
    }

    pub(super) fn files_on(
        &self,
        root: Option<&Tree<'r>>,
        partition: Partition,
    ) -> Result<Vec<Oid>> {
        let folder = tree::subtree(self.repo.raw(), root, &partition.folder())?;
        let blobs = folder
            .iter()
            .flat_map(|it| tree::entries(it, ObjectType::Blob));
        let files = blobs.filter(|(name, _)| name.ends_with(".jsonl"));
        Ok(files.map(|(_, id)| id).collect())
    }

    pub(super) fn root(&self) -> Result<Option<Tree<'r>>> {
        tree::of_commit(self.repo.raw(), self.tip())
    }

    /// The partitions in those folders of `v1` whose names pass `wanted`, in order.
    fn partitions(&self, wanted: impl Fn(&str) -> bool) -> Result<Vec<Partition>> {
        let repo = self.repo.raw();
        let mut partitions = Vec::new();
        let Some(ours) = tree::subtree(repo, self.root()?.as_ref(), ROOT)? else {
            return Ok(partitions);
        };
        let open = |id| (repo.find_tree(id)).map_err(|cause| reference::damaged(&self.name, cause));
        let folders = |tree: &Tree<'_>| tree::entries(tree, ObjectType::Tree);
        for (top, id) in folders(&ours).iter().filter(|(top, _)| wanted(top)) {
            for (middle, id) in folders(&open(*id)?) {
                let lasts = folders(&open(id)?).into_iter();
                partitions
                    .extend(lasts.filter_map(|(last, _)| Partition::of_names(top, &middle, &last)));
            }
        }
        partitions.sort_unstable();
        Ok(partitions)
    }

    pub(super) fn read(&self, state: &mut State, files: &[Oid]) -> Result<()> {
        let mut chunk = Vec::new();
        let mut bytes = 0;
        for &id in files {
            match self.content(id)? {
                Some(content) => {
                    bytes += content.len();
                    chunk.push(content);
                }
                None => state.absorb([Reading::oversized_file(id)]),
            }
            if bytes >= CHUNK_BYTES {
                absorb_files(state, &std::mem::take(&mut chunk), &self.prices);
                bytes = 0;
            }
        }
        absorb_files(state, &chunk, &self.prices);
        Ok(())
    }

    /// `None` if the file is too large to read.
    pub(super) fn content(&self, id: Oid) -> Result<Option<Vec<u8>>> {
        let read = || -> Result<_> {
            let objects = self.repo.raw().odb()?;
            if objects.read_header(id)?.0 > MAX_FILE_BYTES {
                return Ok(None);
            }
            Ok(Some(objects.read(id)?.data().to_vec()))
        };
        read().map_err(|cause| reference::damaged(&self.name, cause))
    }
}

fn absorb_files(state: &mut State, files: &[Vec<u8>], prices: &Prices) {
    let lines: Vec<&[u8]> = files.iter().flat_map(|file| row::lines(file)).collect();
    // A reading takes more room than a very short line does.
    for lines in lines.chunks(1 << 14) {
        let read = |line: &&[u8]| Reading::of(line).priced(prices);
        let readings: Vec<_> = lines.par_iter().map(read).collect();
        state.absorb(readings);
    }
}

/// One skipped row for each folder of a later format, such as `v2`.
pub(super) fn newer_formats(root: &Tree<'_>) -> Vec<Reading> {
    let folders = tree::entries(root, ObjectType::Tree).into_iter();
    folders
        .filter(|(name, _)| reference::version(name).is_some_and(|v| v > row::VERSION))
        .map(|(name, _)| Reading::skipped(Flaw::Newer, name.as_bytes(), None))
        .collect()
}

fn batches(lines: &BTreeSet<String>) -> Vec<String> {
    let mut batches: Vec<String> = Vec::new();
    for line in lines {
        match batches.last_mut() {
            Some(batch) if batch.len() + line.len() < row::MAX_BYTES => batch.extend([line, "\n"]),
            _ => batches.push(format!("{line}\n")),
        }
    }
    batches
}
