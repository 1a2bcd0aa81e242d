//! Adds to a session what only the repository knows: its files' names, and its instruction files.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use git2::{Commit, ObjectType, Oid, Tree};

use crate::analysis::{Itemised, Snapshot};
use crate::config::Config;
use crate::git::Repo;
use crate::linker::claim;
use crate::query;
use crate::usage::{
    AgentId, Passage, RequestKind, Session, SourceId, SourceKind, Thread, join_path,
};

/// Another project may share a path or two with this one, such as `src/lib.rs`.
const FILES_OF_A_COPY: usize = 4;

pub struct Itemiser<'a> {
    repo: &'a Repo,
    shares_files: bool,
    /// Longest first.
    checkouts: Vec<String>,
    head: Option<Commit<'a>>,
    /// By tip.
    histories: HashMap<Oid, FirstParents<'a>>,
    instructions: HashMap<(Oid, AgentId), Vec<(String, usize)>>,
}

/// A tip's first parents, as far back as they have been needed.
struct FirstParents<'a> {
    /// Each that is older than all before it, with its time.
    older: Vec<(i64, Oid)>,
    last: Commit<'a>,
}

impl FirstParents<'_> {
    fn newest_by(&mut self, second: i64) -> Option<Oid> {
        while let Some(&(oldest, _)) = self.older.last().filter(|(time, _)| *time > second) {
            self.last = self.last.parent(0).ok()?;
            let time = self.last.time().seconds();
            self.older
                .extend((time < oldest).then(|| (time, self.last.id())));
        }
        Some(self.older[self.older.partition_point(|(time, _)| *time > second)].1)
    }
}

/// Those of a session's files that the ledger may name by a hash.
pub struct SharedFiles(HashSet<String>);

impl SharedFiles {
    /// Gives a snapshot of the session, or of a part, the sources that may be shared. Returns all.
    pub fn itemise(&self, session: &Session, snapshot: &mut Snapshot) -> Itemised {
        let bill = Itemised::of(session, snapshot);
        snapshot.record_sources(&bill, |path| self.0.contains(path));
        bill
    }
}

/// The trees in which a session's files count as tracked: as it began, and now.
struct Tracked<'a>(Vec<Tree<'a>>);

impl Tracked<'_> {
    fn kind(&self, path: &str) -> Option<ObjectType> {
        let mut trees = self.0.iter();
        trees.find_map(|tree| tree.get_path(Path::new(path)).ok()?.kind())
    }

    fn has(&self, path: &str) -> bool {
        self.kind(path).is_some()
    }

    /// Folders that are laid out as the repository is, as far as the files read in them show.
    /// An agent may work in a work tree that it never starts in, and that is gone by now.
    fn copies<'p>(&self, paths: &BTreeSet<&'p str>) -> Vec<&'p str> {
        let mut matches: BTreeMap<&str, usize> = BTreeMap::new();
        for path in paths {
            // A bare name, such as `README.md`, is in any repository.
            let slashes = Vec::from_iter(path.rmatch_indices('/').skip(1).map(|(at, _)| at));
            if let Some(&at) = slashes.iter().rfind(|&&at| self.has(&path[at + 1..])) {
                *matches.entry(&path[..at]).or_default() += 1;
            }
        }
        matches.retain(|root, &mut tracked| {
            let read = paths.iter().filter(|path| inside(root, path).is_some());
            tracked >= FILES_OF_A_COPY && 2 * tracked > read.count()
        });
        matches.into_keys().collect()
    }
}

impl<'a> Itemiser<'a> {
    pub fn new(repo: &'a Repo, config: &Config) -> Self {
        let checkouts = claim::checkouts(repo, config);
        let mut checkouts = Vec::from_iter(checkouts.iter().map(|root| text_of(root)));
        checkouts.sort_by_key(|root| std::cmp::Reverse(root.len()));
        Self {
            repo,
            shares_files: config.ledger.share_files == Some(true),
            checkouts,
            head: commit(repo, "HEAD"),
            histories: HashMap::new(),
            instructions: HashMap::new(),
        }
    }

    /// Names the session's files from the repository's root, and adds the instruction files of its
    /// time if its transcript does not hold them.
    pub fn prepare(&mut self, session: &mut Session) -> SharedFiles {
        let start = self.commit_at_start(session);
        let commits = start.iter().chain(&self.head);
        let tracked = Tracked(commits.filter_map(|it| it.tree().ok()).collect());
        self.name_files(session, &tracked);

        let mut requests = session.requests.iter_mut();
        if let Some(start) = start
            && let Some(first) =
                requests.find(|it| it.thread == Thread::Main && it.kind == RequestKind::Reply)
            && !first
                .passages
                .iter()
                .any(|it| it.source.is_instruction_file())
        {
            let files = self.instructions.entry((start.id(), session.agent));
            let files = files.or_insert_with_key(|&(commit, agent)| {
                query::opening_instructions(self.repo, commit, agent)
            });
            first
                .passages
                .extend(files.iter().map(|(path, chars)| Passage {
                    source: SourceKind::Instructions.named(path.as_str()),
                    chars: *chars as u32,
                }));
        }
        let mut paths = HashSet::new();
        if self.shares_files {
            paths.extend(sources_of(session).filter_map(|it| it.path().map(str::to_owned)));
            paths.retain(|path| tracked.kind(path) == Some(ObjectType::Blob));
        }
        SharedFiles(paths)
    }

    /// The newest commit that the session's branch had by then.
    fn commit_at_start(&mut self, session: &Session) -> Option<Commit<'a>> {
        let branch = session.requests.iter().find_map(|it| it.branch.as_deref());
        let tip = |prefix| commit(self.repo, &format!("refs/{prefix}/{}", branch?));
        let tip = ["heads", "remotes/origin"].into_iter().find_map(tip);
        let tip = tip.or(self.head.clone())?;
        let start = session.start().as_second();
        let history = self
            .histories
            .entry(tip.id())
            .or_insert_with(|| FirstParents {
                older: vec![(tip.time().seconds(), tip.id())],
                last: tip,
            });
        self.repo.raw().find_commit(history.newest_by(start)?).ok()
    }

    fn name_files(&self, session: &mut Session, tracked: &Tracked) {
        let read = BTreeSet::from_iter(sources_of(session).map(|source| source.clone()));
        let paths = read.iter().filter_map(SourceId::path);
        let elsewhere = paths.filter(|path| self.within_checkout(path).is_none());
        let elsewhere = BTreeSet::from_iter(elsewhere.filter(|path| !tracked.has(path)));
        let mut likely_roots = self.likely_roots(session, tracked);
        likely_roots.extend(tracked.copies(&elsewhere).into_iter().map(str::to_owned));
        let name = |path: &str| {
            let within = self.within_checkout(path);
            let guesses = likely_roots.iter().filter_map(|root| inside(root, path));
            let found = within.into_iter().chain(guesses).find(|it| tracked.has(it));
            found.or(within).map(str::to_owned)
        };
        let mut renamed: HashMap<SourceId, SourceId> = HashMap::new();
        for source in sources_of(session).filter(|source| source.path().is_some()) {
            let known = renamed.entry(source.clone()).or_insert_with_key(|id| {
                name(&id.name).map_or(id.clone(), |name| id.kind.named(name))
            });
            source.clone_from(known);
        }
    }

    /// Working folders that may be work trees of which git no longer knows: an untracked folder
    /// inside a checkout, and the session's first folder if it is gone or leads to a checkout.
    fn likely_roots(&self, session: &Session, tracked: &Tracked) -> Vec<String> {
        let is_likely =
            |(index, folder): &(usize, &Path)| match self.within_checkout(&text_of(folder)) {
                Some(within) => !tracked.has(within),
                None if *index > 0 => false,
                None => match folder.canonicalize() {
                    Ok(real) => self.checkouts.contains(&text_of(&real)),
                    Err(_) => true,
                },
            };
        let folders = session.folders.iter().map(AsRef::as_ref).enumerate();
        Vec::from_iter(folders.filter(is_likely).map(|(_, folder)| text_of(folder)))
    }

    fn within_checkout<'p>(&self, path: &'p str) -> Option<&'p str> {
        self.checkouts.iter().find_map(|root| inside(root, path))
    }
}

fn sources_of(session: &mut Session) -> impl Iterator<Item = &mut SourceId> {
    session.requests.iter_mut().flat_map(|request| {
        let outputs = request.tools.iter_mut().flat_map(|tool| &mut tool.outputs);
        let passages = request.passages.iter_mut().map(|it| &mut it.source);
        outputs.map(|output| &mut output.source).chain(passages)
    })
}

fn commit<'a>(repo: &'a Repo, reference: &str) -> Option<Commit<'a>> {
    let id = repo.resolve(reference)?;
    repo.raw().find_commit(id).ok()
}

fn text_of(folder: &Path) -> String {
    join_path("", &folder.to_string_lossy())
}

fn inside<'p>(root: &str, path: &'p str) -> Option<&'p str> {
    path.strip_prefix(root)?.strip_prefix('/')
}
