//! Reads and moves refs, whichever way the repository stores them.
//!
//! libgit2 knows only loose and packed refs. For a reftable it opens the objects, and the `git`
//! program answers for the refs. So no code outside this file asks libgit2 about a ref.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use git2::{ErrorCode, Oid};
use jiff::Timestamp;
use walkdir::WalkDir;

use super::Repo;
use super::program::Git;
use crate::cache::{self, Stamp};
use crate::error::{Error, Result};

const LOG_MESSAGE: &str = "git-decide";

/// The refs of a reftable, as git last listed them.
#[derive(Default)]
pub(super) struct Reftable {
    /// With the list of tables that they came from, which changes whenever a ref does.
    listed: RefCell<Option<(Vec<u8>, Rc<Listing>)>>,
}

type Listing = BTreeMap<String, Target>;

/// Where a ref leads.
#[derive(Debug, Clone)]
pub struct Target {
    pub id: Oid,
    /// The ref that it stands for, if it is symbolic.
    pub alias_of: Option<String>,
}

/// One move of `HEAD`.
pub struct LogEntry {
    pub new: Oid,
    pub time: Timestamp,
    pub message: String,
}

impl Repo {
    /// The object behind a full ref name, or behind `HEAD`.
    pub fn resolve(&self, name: &str) -> Option<Oid> {
        match &self.reftable {
            Some(_) if name == "HEAD" => self.ask(&["rev-parse", "--verify", name])?.parse().ok(),
            _ => Some(self.find_ref(name).ok()??.id),
        }
    }

    /// Unlike `resolve`, it tells a ref that is absent from one that cannot be read.
    pub fn find_ref(&self, name: &str) -> Result<Option<Target>> {
        if let Some(reftable) = &self.reftable {
            return Ok(self.listing(reftable)?.get(name).cloned());
        }
        let found = match self.raw().find_reference(name) {
            Err(cause) if cause.code() == ErrorCode::NotFound => return Ok(None),
            found => found?,
        };
        let direct = found.resolve()?;
        let alias_of = found.target().is_none().then(|| name_of(&direct));
        Ok(direct.target().map(|id| Target { id, alias_of }))
    }

    /// The refs whose names start with `prefix`, without symbolic ones. Tags are not peeled.
    pub fn references(&self, prefix: &str) -> Result<Vec<(String, Oid)>> {
        let Some(reftable) = &self.reftable else {
            let found = self.raw().references_glob(&format!("{prefix}*"))?.flatten();
            let direct = found.filter_map(|it| Some((name_of(&it), it.target()?)));
            return Ok(direct.collect());
        };
        let listing = self.listing(reftable)?;
        let direct = listing
            .iter()
            .filter(|(name, target)| name.starts_with(prefix) && target.alias_of.is_none());
        Ok(direct.map(|(name, it)| (name.clone(), it.id)).collect())
    }

    /// A hash that changes whenever the history may have, as by a commit, a fetch or `git gc`.
    /// It reads no commit and no list of refs. Our own refs are left out, except in a reftable.
    pub fn history_stamp(&self) -> u64 {
        let folder = self.raw().commondir();
        let stamp = |path: &Path| Stamp::of(path, &[]).ok();
        let files = ["packed-refs", "reftable/tables.list"];
        let ours = folder.join("refs/decide");
        let loose = WalkDir::new(folder.join("refs")).follow_links(true);
        let loose = loose.into_iter().filter_entry(|it| it.path() != ours);
        let loose = loose.flatten().filter(|it| !it.file_type().is_dir());
        let loose = loose.map(|it| cache::key((it.path(), stamp(it.path()))));
        cache::key((
            files.map(|file| stamp(&folder.join(file))),
            loose.fold(0, u64::wrapping_add),
            self.packs_stamp(),
            self.boundary(),
            self.head_branch(),
            self.heads(),
        ))
    }

    /// The full name of the branch that is checked out, which may have no commit yet.
    pub fn head_branch(&self) -> Option<String> {
        if self.reftable.is_some() {
            return self.ask(&["symbolic-ref", "HEAD"]);
        }
        let head = self.raw().find_reference("HEAD").ok()?;
        Some(String::from_utf8_lossy(head.symbolic_target_bytes()?).into_owned())
    }

    /// The commit that git takes a revision such as `main~2` for.
    pub fn commit_named(&self, revision: &str) -> Option<Oid> {
        let object = self.raw().revparse_single(&self.id_for(revision)).ok()?;
        Some(object.peel_to_commit().ok()?.id())
    }

    /// Parses `A..B`, `A...B` or one revision.
    pub(super) fn parse_range(&self, spec: &str) -> Result<git2::Revspec<'_>, git2::Error> {
        let dots = if spec.contains("...") { "..." } else { ".." };
        let ends = spec.splitn(2, dots).map(|end| match end {
            "" if self.reftable.is_some() => self.id_for("HEAD"),
            end => self.id_for(end),
        });
        self.raw().revparse(&Vec::from_iter(ends).join(dots))
    }

    /// The reflog of this work tree's `HEAD`, newest first.
    pub fn head_log(&self) -> Vec<LogEntry> {
        if self.reftable.is_some() {
            let format = "--format=%H %gd %gs";
            let log = [
                "log",
                "-g",
                "--no-show-signature",
                "--date=unix",
                format,
                "HEAD",
                "--",
            ];
            let log = self.ask(&log).unwrap_or_default();
            return log.lines().filter_map(LogEntry::parse).collect();
        }
        let Ok(log) = self.raw().reflog("HEAD") else {
            return Vec::new();
        };
        let entries = log.iter().map(|entry| LogEntry {
            new: entry.id_new(),
            time: Timestamp::from_second(entry.committer().when().seconds()).unwrap_or_default(),
            message: String::from_utf8_lossy(entry.message_bytes().unwrap_or_default()).into(),
        });
        entries.collect()
    }

    /// Moves a ref, if it still is at `old`. With no `old`, it must not exist yet.
    pub fn swap_ref(&self, name: &str, old: Option<Oid>, new: Oid) -> Result<()> {
        if self.reftable.is_some() {
            let old = old.map(|id| id.to_string()).unwrap_or_default();
            return self.update_ref(&["-m", LOG_MESSAGE, name, &new.to_string(), &old]);
        }
        match old {
            Some(old) => (self.raw()).reference_matching(name, new, true, old, LOG_MESSAGE)?,
            None => self.raw().reference(name, new, false, LOG_MESSAGE)?,
        };
        Ok(())
    }

    /// The ref need not exist, and its file may be damaged.
    pub fn delete_ref(&self, name: &str) -> Result<()> {
        if self.reftable.is_some() {
            return self.update_ref(&["-d", name]);
        }
        if self.find_ref(name).is_err() {
            crate::files::remove(&self.raw().commondir().join(name))?;
        }
        if let Ok(mut found) = self.raw().find_reference(name) {
            found.delete()?;
        }
        Ok(())
    }

    /// A revision as libgit2 can take it. One that git does not know is left for libgit2 to refuse.
    fn id_for<'a>(&self, revision: &'a str) -> Cow<'a, str> {
        let args = ["rev-parse", "--verify", "--end-of-options", revision];
        let id = self.reftable.as_ref().and_then(|_| self.ask(&args));
        id.map_or(revision.into(), Cow::Owned)
    }

    fn listing(&self, reftable: &Reftable) -> Result<Rc<Listing>> {
        let tables = self.raw().commondir().join("reftable/tables.list");
        let tables = std::fs::read(tables).unwrap_or_default();
        if let Some((known, listing)) = &*reftable.listed.borrow()
            && *known == tables
            && !tables.is_empty()
        {
            return Ok(Rc::clone(listing));
        }
        let format = "--format=%(refname) %(objectname) %(symref)";
        let output = Git::new(self).read(&["for-each-ref", format])?;
        if output.code != Some(0) {
            let cause = format!("git cannot list the refs: {}", output.complaint());
            return Err(Error::new("git.reftable", cause)
                .with_hint("a reftable needs git 2.45 or later on PATH"));
        }
        let listing: Rc<Listing> = Rc::new(output.stdout.lines().filter_map(parse_ref).collect());
        reftable.listed.replace(Some((tables, Rc::clone(&listing))));
        Ok(listing)
    }

    fn update_ref(&self, args: &[&str]) -> Result<()> {
        let git = Git::new(self).setting("reftable.lockTimeout", "2000");
        let output = git.run(&[&["update-ref", "--no-deref"], args].concat())?;
        match output.code {
            Some(0) => Ok(()),
            _ => Err(git2::Error::from_str(&output.complaint()).into()),
        }
    }

    /// What git prints, unless it fails.
    fn ask(&self, args: &[&str]) -> Option<String> {
        let answer = Git::new(self).read(args).ok()?.success().ok()?;
        Some(answer.trim_end_matches('\n').to_owned())
    }
}

impl LogEntry {
    /// Reads `ID HEAD@{SECONDS} MESSAGE`.
    fn parse(line: &str) -> Option<Self> {
        let (id, rest) = line.split_once(" HEAD@{")?;
        let (seconds, message) = rest.split_once('}')?;
        Some(Self {
            new: id.parse().ok()?,
            time: Timestamp::from_second(seconds.parse().ok()?).ok()?,
            message: message.trim_start().to_owned(),
        })
    }
}

fn parse_ref(line: &str) -> Option<(String, Target)> {
    let mut fields = line.split(' ');
    let name = fields.next()?.to_owned();
    let id = fields.next()?.parse().ok()?;
    let alias_of = fields.next().filter(|it| !it.is_empty()).map(Into::into);
    Some((name, Target { id, alias_of }))
}

fn name_of(reference: &git2::Reference<'_>) -> String {
    String::from_utf8_lossy(reference.name_bytes()).into_owned()
}
