//! The issues folder: finds an issue by its id, and lists those that wait for a decision.
//!
//! A repository may name the folder and may hold links, so neither can lead out of the work tree.

use std::path::{Component, Path, PathBuf};

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;
use walkdir::WalkDir;

use super::file::IssueFile;
use super::read::{Document, pattern};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::ui::Ui;

pub struct Folder {
    /// The work tree, or the current folder outside a repository.
    root: PathBuf,
    here: PathBuf,
    /// From `root`.
    relative: PathBuf,
}

/// The result of `git decide issue --json` with no issue named.
#[derive(Debug, Serialize, JsonSchema)]
pub struct IssueList {
    /// The version of this format.
    pub v: u32,
    pub issues: Vec<Waiting>,
}

/// An issue whose `decision_needed` is true.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Waiting {
    pub id: Option<String>,
    pub file: String,
    pub title: Option<String>,
}

impl Folder {
    pub fn new(repo: Option<&Repo>, configured: &Path) -> Result<Self> {
        let resolve = |path: &Path| {
            path.canonicalize()
                .map_err(|cause| Error::reading(path, cause))
        };
        let here = resolve(Path::new("."))?;
        let root = repo
            .and_then(Repo::work_tree)
            .map_or(Ok(here.clone()), resolve)?;
        let relative = configured.to_owned();
        Ok(Self {
            root,
            here,
            relative,
        })
    }

    /// `argument` is a file, or else an id.
    pub fn open(&self, argument: &Path) -> Result<IssueFile> {
        let is_bare = argument.components().count() == 1 && !is_markdown(argument);
        match argument.to_str() {
            Some(id) if is_bare && !argument.is_file() => self.open_by_id(id),
            _ => {
                let path = self.here.join(argument);
                let climbs = path.components().any(|part| part == Component::ParentDir);
                if path.starts_with(&self.root) && !climbs && self.leads_outside(&path) {
                    return Err(Error::new(
                        "issue.outside_work_tree",
                        "a link leads it out of the work tree",
                    )
                    .in_file(argument)
                    .with_hint("if you mean the file that it points to, name that file"));
                }
                IssueFile::read(argument)
            }
        }
    }

    /// A file that cannot be read is reported, and the rest are still listed.
    pub fn waiting(&self, ui: &Ui) -> Result<IssueList> {
        let read = |path: &PathBuf| {
            let file = IssueFile::read(path)
                .inspect_err(|problem| ui.warn(problem))
                .ok()?;
            let document = Document::parse(&file.text);
            (document.flag() == Some(true)).then(|| Waiting {
                id: id_of(&document, path),
                file: path.display().to_string(),
                title: document.title().map(str::to_owned),
            })
        };
        let issues = self.files()?.par_iter().filter_map(read).collect();
        Ok(IssueList { v: 1, issues })
    }

    fn open_by_id(&self, id: &str) -> Result<IssueFile> {
        let is_id = |candidate: &str| {
            let number = candidate.rsplit_once('-').map(|(_, number)| number);
            candidate.eq_ignore_ascii_case(id)
                || number.is_some_and(|it| it == id && id.parse::<u64>().is_ok())
        };
        let in_name = |path: &&PathBuf| {
            let stem = path.file_stem().and_then(|stem| stem.to_str());
            stem.is_some_and(|stem| stem.eq_ignore_ascii_case(id))
                || id_in_name(path).is_some_and(is_id)
        };
        let in_front_matter = |path: &&PathBuf| {
            let file = IssueFile::read(path).ok();
            file.and_then(|file| id_of(&Document::parse(&file.text), path))
                .is_some_and(|it| is_id(&it))
        };
        let files = self.files()?;
        let mut matches: Vec<_> = files.iter().filter(in_name).collect();
        if matches.is_empty() {
            matches = files.par_iter().filter(in_front_matter).collect();
        }
        match matches[..] {
            [only] => IssueFile::read(only),
            [] => {
                let folder = self.relative.display();
                Err(Error::new(
                    "issue.not_found",
                    format!("`{id}` is neither a file nor an issue in {folder}"),
                )
                .with_hint("give the file's path, or set `issues.folder` in .decide.toml"))
            }
            _ => {
                let paths: Vec<_> = matches
                    .iter()
                    .take(10)
                    .map(|path| path.display().to_string())
                    .collect();
                Err(Error::new(
                    "issue.ambiguous",
                    format!("{} issues have the id `{id}`", matches.len()),
                )
                .with_hint(format!("name one by its path:\n{}", paths.join("\n"))))
            }
        }
    }

    /// Markdown files at any depth, sorted, as paths from the current folder. Links are skipped.
    fn files(&self) -> Result<Vec<PathBuf>> {
        let folder = self.root.join(&self.relative);
        let descends = |part: Component| matches!(part, Component::Normal(_) | Component::CurDir);
        if !self.relative.components().all(descends) || self.leads_outside(&folder) {
            let cause = format!(
                "the issues folder {} is not inside the work tree",
                self.relative.display()
            );
            return Err(Error::new("issue.outside_work_tree", cause).with_hint(
                "set `issues.folder` to a path from the top of the work tree, with no `..` or \
                 link that leaves it",
            ));
        }
        if !folder.is_dir() {
            return Ok(Vec::new());
        }
        let mut files = Vec::new();
        let entries = WalkDir::new(&folder).sort_by_file_name().into_iter();
        for entry in entries.filter_entry(|entry| entry.file_name() != ".git") {
            let entry = entry.map_err(|cause| Error::reading(&folder, cause.into()))?;
            if entry.file_type().is_file() && is_markdown(entry.path()) {
                files.push(
                    entry
                        .path()
                        .strip_prefix(&self.here)
                        .unwrap_or(entry.path())
                        .to_owned(),
                );
            }
        }
        Ok(files)
    }

    /// The git directory counts as outside.
    fn leads_outside(&self, path: &Path) -> bool {
        path.canonicalize()
            .is_ok_and(|real| match real.strip_prefix(&self.root) {
                Ok(inside) => inside.iter().any(|part| part.eq_ignore_ascii_case(".git")),
                Err(_) => true,
            })
    }
}

/// The `id` field, if it looks like an id, or else the id that the file name starts with.
pub fn id_of(document: &Document, path: &Path) -> Option<String> {
    let field = document
        .front_matter
        .as_ref()
        .and_then(|fields| fields.get("id"));
    let field = field.filter(|id| pattern!(r"^[A-Za-z0-9_.-]{1,64}$").is_match(id));
    let named = id_in_name(path);
    // `FEAT-948` in the name says more than `id: 948`.
    let is_only_number = field.is_some_and(|id| id.parse::<u64>().is_ok());
    let id = if is_only_number {
        named.or(field)
    } else {
        field.or(named)
    };
    id.map(str::to_owned)
}

/// `FEAT-948` in `P2-FEAT-948-export.md`, where `P2` is a priority.
fn id_in_name(path: &Path) -> Option<&str> {
    let id = pattern!(r"^(?:[Pp][0-9]-)?([A-Za-z]{1,16}-[0-9]{1,16})[-_. ]");
    Some(id.captures(path.file_name()?.to_str()?)?.get(1)?.as_str())
}

fn is_markdown(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("md") || extension.eq_ignore_ascii_case("markdown")
}
