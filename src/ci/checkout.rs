//! Gets commits into the job's checkout, which usually starts with just one.
//!
//! Only what is missing is fetched, and only as objects: nothing is checked out or run.

use std::cell::RefCell;
use std::collections::HashSet;
use std::path::PathBuf;

use git2::Oid;

use super::remotes;
use crate::error::{Error, Result};
use crate::git::program::{Git, Remote};
use crate::git::{Repo, Settings};
use crate::github::{PullRequest, Sha};
use crate::query;

/// The depths to try in turn. The last is git's word for all of it.
const DEPTHS: [u32; 5] = [16, 128, 1024, 8192, i32::MAX as u32];

pub struct Checkout {
    git_folder: PathBuf,
    origin: Option<Remote>,
    fetched_branches: RefCell<HashSet<String>>,
}

/// The commits of a pull request or a push.
pub struct Commits {
    pub head: Oid,
    /// A commit of the branch that they were made for.
    pub base: Oid,
    /// Newest first.
    pub ids: Vec<Oid>,
}

impl Checkout {
    pub fn new(repo: &Repo, origin: Option<Remote>) -> Self {
        let git_folder = repo.raw().path().to_owned();
        Self {
            git_folder,
            origin,
            fetched_branches: RefCell::default(),
        }
    }

    /// libgit2 reads a shallow clone's boundary only once, so open it anew after any fetch.
    pub fn open(&self) -> Result<Repo> {
        Repo::open(&self.git_folder)
    }

    /// The tip of a branch of `origin`; or, if that cannot be asked, what the checkout has for it.
    pub fn tip_of(&self, branch: &str) -> Option<Oid> {
        let tracking = format!("refs/remotes/origin/{branch}");
        if branch.contains('\0') || !git2::Reference::is_valid_name(&tracking) {
            return None;
        }
        let local = format!("refs/heads/{branch}");
        if self.fetched_branches.borrow_mut().insert(local.clone())
            && let Err(error) = self.fetch(&[format!("+{local}:{tracking}")], DEPTHS[0])
        {
            tracing::debug!(%error, "using the checkout's copy of a branch");
        }
        let repo = self.open().ok()?;
        repo.resolve(&tracking).or_else(|| repo.resolve(&local))
    }

    /// Makes sure that the checkout has this commit.
    pub fn obtain(&self, sha: &Sha) -> Result<Oid> {
        let id = Oid::from_str(sha.as_str())?;
        if self.open()?.raw().find_commit(id).is_err() {
            self.fetch(&[sha.to_string()], DEPTHS[0])
                .map_err(|cause| missing(id, &cause))?;
        }
        Ok(id)
    }

    /// A file of a commit. Git fetches it if a partial clone lacks it, which libgit2 cannot do.
    pub fn file_at(&self, commit: Oid, path: &str) -> Result<Option<Vec<u8>>> {
        let repo = self.open()?;
        let Some(origin) = self.origin.as_ref().filter(|_| is_partial(&repo)) else {
            return repo.file_at(commit, path);
        };
        let git = Git::new(&repo).to(origin);
        let fetched = git.run(&["cat-file", "-e", &format!("{commit}:{path}")])?;
        self.open()?.file_at(commit, path).map_err(|_| {
            unavailable(&format!("cannot fetch {path}: {}", fetched.complaint()))
                .with_hint("let the job read the repository, or check out with no `filter`")
        })
    }

    /// Fetches the files that `commits` change, if this is a partial clone. Without them a commit
    /// is still known by its id and its author, so a failure stops nothing.
    pub fn obtain_changes(&self, commits: &[Oid]) {
        if let Err(error) = self.fetch_changes(commits) {
            tracing::debug!(%error, "going on without the changed files");
        }
    }

    fn fetch_changes(&self, commits: &[Oid]) -> Result<()> {
        let repo = self.open()?;
        let Some(origin) = self.origin.as_ref().filter(|_| is_partial(&repo)) else {
            return Ok(());
        };
        let git = || Git::new(&repo).to(origin);
        let input = commits.iter().map(|id| format!("{id}\n")).collect();
        let args = ["diff-tree", "--stdin", "-r", "--root", "--no-commit-id"];
        let changes = git().input(input).run(&args)?.success()?;
        let files = Vec::from_iter(changes.lines().flat_map(files_of_change));
        git().fetch_objects(&Remote::new(remotes::ORIGIN, None), &files)
    }

    /// Fetches enough history to tell since when the settings that `commits` change were made.
    pub fn date_settings(&self, commits: &Commits) {
        let Ok(repo) = self.open() else { return };
        if let Ok(fork) = repo.raw().merge_base(commits.base, commits.head)
            && query::changes_settings(&repo, [fork, commits.head])
        {
            self.obtain_history(fork);
        }
    }

    /// Fetches as much of the history of `tip` as a report looks at. Without it settings seem newer
    /// than they are and fewer commits seem shipped, so a failure stops nothing.
    pub fn obtain_history(&self, tip: Oid) {
        if let Err(error) = self.deepen(tip) {
            tracing::debug!(%error, "going on with a short history");
        }
    }

    fn deepen(&self, tip: Oid) -> Result<()> {
        for &depth in &DEPTHS[1..] {
            let repo = self.open()?;
            let time = |id| Some(repo.raw().find_commit(id).ok()?.time().seconds());
            let enough = time(tip).map(|newest| newest - query::LONGEST_HISTORY.as_secs());
            let is_cut_short = |id: Oid| time(id) > enough && repo.is_cut_off(id);
            if !repo.raw().is_shallow() || !walk(&repo, &[tip], &[])?.into_iter().any(is_cut_short)
            {
                break;
            }
            self.fetch(&[tip.to_string()], depth)?;
        }
        Ok(())
    }

    /// Obtains the commit that a pull request gives as its base.
    pub fn named_base(&self, pull: &PullRequest) -> Result<Oid> {
        let unnamed = || {
            unavailable("cannot tell where the pull request starts")
                .with_hint("its event must give `base.sha`, or a `base.ref` that `origin` has")
        };
        self.obtain(pull.base.sha.as_ref().ok_or_else(unnamed)?)
    }

    /// A pull request's head as `origin` has it now. Unlike the API, git does not lag behind a
    /// push.
    pub fn head_of(&self, pull: &PullRequest) -> Option<Sha> {
        let name = match &pull.head.branch {
            Some(branch) if !pull.is_from_fork() => format!("refs/heads/{branch}"),
            _ => format!("refs/pull/{}/head", pull.number),
        };
        let repo = self.open().ok()?;
        let origin = self.origin.as_ref()?;
        let args = ["ls-remote", "--", &origin.location, &name];
        let listing = Git::new(&repo).to(origin).run(&args).ok()?.success().ok()?;
        let mut refs = listing.lines().filter_map(|line| line.split_once('\t'));
        let (sha, _) = refs.find(|(_, listed)| *listed == name)?;
        sha.to_owned().try_into().ok()
    }

    /// Whether the head that the API gives for `latest` came after `ours`. The API can lag behind
    /// an event, and a force push can go back in time, so commits' dates are the last resort.
    pub fn is_newer(&self, latest: &PullRequest, ours: Oid) -> bool {
        let other = &latest.head.sha;
        if let Some(head) = self.head_of(latest)
            && (head == *other || head == ours.into())
        {
            return head == *other;
        }
        let compare = || {
            let other = self.obtain(other)?;
            let repo = self.open()?;
            let time = |id| {
                repo.raw()
                    .find_commit(id)
                    .map(|commit| commit.time().seconds())
            };
            Ok::<_, Error>(
                time(other)? > time(ours)? || repo.raw().graph_descendant_of(other, ours)?,
            )
        };
        compare() == Ok(true)
    }

    /// The commits that an unmerged pull request would add to its base, which may be another's
    /// head.
    pub fn of_open(&self, pull: &PullRequest) -> Result<Commits> {
        let head = self.obtain(&pull.head.sha)?;
        // The event's base can be older than what the head has merged in, or lost to a force push.
        let tip = pull
            .base
            .branch
            .as_deref()
            .and_then(|branch| self.tip_of(branch));
        if let Some(tip) = tip {
            let named = self.named_base(pull).ok();
            let commits =
                self.between(&[tip].into_iter().chain(named).collect::<Vec<_>>(), head)?;
            if !commits.ids.is_empty() || named.is_none() {
                return Ok(commits);
            }
        }
        self.between(&[self.named_base(pull)?], head)
    }

    /// The commits that `head` has and none of `bases` has. The first base is the main one.
    pub fn between(&self, bases: &[Oid], head: Oid) -> Result<Commits> {
        let wanted: Vec<String> = bases.iter().chain([&head]).map(Oid::to_string).collect();
        let mut depths = DEPTHS.into_iter();
        loop {
            let repo = self.open()?;
            let ids = walk(&repo, &[head], bases)?;
            let base = bases.first().copied().unwrap_or(head);
            let cut_off = ids.iter().copied().find(|&id| repo.is_cut_off(id));
            if cut_off.is_none() && !may_hide_more(&repo, bases, &ids)? {
                return Ok(Commits { head, base, ids });
            }
            let deepened = depths.next().map(|depth| self.fetch(&wanted, depth));
            match (
                deepened.unwrap_or_else(|| Err(unavailable("`origin` is shallow too"))),
                cut_off,
            ) {
                (Ok(()), _) => {}
                (Err(cause), Some(id)) => return Err(missing(id, &cause)),
                (Err(_), None) => return Ok(Commits { head, base, ids }),
            }
        }
    }

    fn fetch(&self, wanted: &[String], depth: u32) -> Result<()> {
        let origin = self.origin.as_ref();
        let origin = origin.ok_or_else(|| unavailable("the checkout has no remote `origin`"))?;
        let repo = self.open()?;
        let depth = format!("--depth={depth}");
        let mut args = vec!["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"];
        // A depth would make a complete clone shallow.
        if repo.raw().is_shallow() {
            args.push(&depth);
        }
        args.extend(["--no-filter", "--", &origin.location]);
        args.extend(wanted.iter().map(String::as_str));
        Git::new(&repo).to(origin).run(&args)?.success().map(drop)
    }
}

fn is_partial(repo: &Repo) -> bool {
    let marks = ["remote.origin.promisor", "extensions.partialclone"];
    Settings::of(Some(repo))
        .is_ok_and(|settings| marks.iter().any(|key| settings.get(key).is_some()))
}

/// The plain files on both sides of `:MODE MODE ID ID STATUS`.
fn files_of_change(line: &str) -> impl Iterator<Item = Oid> {
    let fields = line.trim_start_matches(':').split(' ');
    let sides = fields.clone().zip(fields.skip(2)).take(2);
    sides.filter_map(|(mode, id)| {
        id.parse()
            .ok()
            .filter(|_| !["000000", "160000"].contains(&mode))
    })
}

fn walk(repo: &Repo, tips: &[Oid], hidden: &[Oid]) -> Result<Vec<Oid>> {
    let mut walk = repo.raw().revwalk()?;
    walk.set_sorting(git2::Sort::TOPOLOGICAL | git2::Sort::TIME)?;
    tips.iter().try_for_each(|&tip| walk.push(tip))?;
    hidden.iter().try_for_each(|&base| walk.hide(base))?;
    Ok(walk.collect::<Result<_, _>>()?)
}

/// Whether the history of `bases` is cut off so late that some of `ids` may lie beyond the cut.
fn may_hide_more(repo: &Repo, bases: &[Oid], ids: &[Oid]) -> Result<bool> {
    if !repo.raw().is_shallow() {
        return Ok(false);
    }
    let commits = ids.iter().map(|&id| repo.raw().find_commit(id));
    let commits = commits.collect::<Result<Vec<_>, _>>()?;
    let Some(oldest) = commits.iter().map(|commit| commit.time().seconds()).min() else {
        return Ok(false);
    };
    let parents: HashSet<Oid> = commits.iter().flat_map(git2::Commit::parent_ids).collect();
    let is_late = |id| {
        repo.raw()
            .find_commit(id)
            .is_ok_and(|cut| cut.time().seconds() >= oldest)
    };
    let mut history = walk(repo, bases, &[])?.into_iter();
    Ok(history.any(|id| !parents.contains(&id) && repo.is_cut_off(id) && is_late(id)))
}

fn unavailable(cause: &str) -> Error {
    Error::new("ci.missing_commits", cause)
}

fn missing(commit: Oid, cause: &Error) -> Error {
    unavailable(&format!("cannot get the history of {commit}: {cause}")).with_hint(
        "add `contents: write` to the job's `permissions`, or check out with `fetch-depth: 0`",
    )
}
