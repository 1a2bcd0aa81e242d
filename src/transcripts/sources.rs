//! Finds the files to read, and which format each is in.

use std::collections::HashSet;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::format::{FORMATS, Format};
use super::json::Parser;
use super::{Options, Searched, records};
use crate::error::{Error, Result};
use crate::text;

/// Enough for a header, or for the first few records of a format that has none.
const SNIFF_BYTES: u64 = records::MAX_RECORD_BYTES as u64;
const SNIFF_RECORDS: usize = 50;

pub struct Source {
    pub path: PathBuf,
    pub format: &'static Format,
    /// It lies in its agent's own folder, so later runs will meet it again.
    pub lasting: bool,
}

impl Source {
    pub fn id(&self) -> u64 {
        xxh3_64_with_seed(
            self.path.as_os_str().as_encoded_bytes(),
            self.format.agent.seed(),
        )
    }
}

#[derive(Default)]
pub struct Sources {
    pub list: Vec<Source>,
    pub searched: Vec<Searched>,
    pub warnings: Vec<Error>,
}

impl Sources {
    pub fn find(options: &Options) -> Self {
        let mut sources = Self::default();
        let wanted = |format: &&Format| options.agent.is_none_or(|it| it == format.agent);
        let here = || Vec::from_iter(std::env::current_dir().ok());
        let projects = options.scope.clone().unwrap_or_else(here);
        for format in FORMATS.iter().copied().filter(wanted) {
            let mut seen = HashSet::new();
            let profiles = options.profiles.iter().filter(|it| it.0 == format.agent);
            let profiles = profiles.map(|(_, folder)| folder.clone());
            for folder in (format.folders)(&projects).into_iter().chain(profiles) {
                if seen.insert(folder.canonicalize().unwrap_or_else(|_| folder.clone())) {
                    sources.search(format, folder);
                }
            }
        }
        for path in &options.extra {
            sources.add_extra(path);
        }
        sources.list.retain(|source| wanted(&source.format));
        sources
    }

    pub fn search(&mut self, format: &'static Format, folder: PathBuf) {
        let before = self.list.len();
        let absent = |cause: std::io::Error| {
            matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
        };
        if !folder.metadata().is_err_and(absent) {
            for path in self.walk(&folder, format.may_hold) {
                if (format.is_source)(path.strip_prefix(&folder).unwrap_or(&path)) {
                    let lasting = true;
                    self.list.push(Source {
                        path,
                        format,
                        lasting,
                    });
                }
            }
        }
        self.searched.push(Searched {
            agent: format.agent,
            folder,
            files: self.list.len() - before,
        });
    }

    /// The plain files at or under `root`, and the folders not looked inside, in order of name.
    fn walk(&mut self, root: &Path, may_hold: fn(&Path) -> bool) -> Vec<PathBuf> {
        let mut files = Vec::new();
        let mut entries = WalkDir::new(root).follow_links(true).into_iter();
        let is_closed = |entry: &walkdir::DirEntry| {
            let relative = || entry.path().strip_prefix(root).unwrap_or(entry.path());
            entry.depth() > 0 && entry.file_type().is_dir() && !may_hold(relative())
        };
        while let Some(entry) = entries.next() {
            match entry {
                Ok(entry) if is_closed(&entry) => {
                    entries.skip_current_dir();
                    files.push(entry.into_path());
                }
                Ok(entry) if entry.file_type().is_file() => files.push(entry.into_path()),
                Ok(_) => {}
                Err(cause) => {
                    let path = cause.path().unwrap_or(root).to_owned();
                    self.warnings.push(match cause.into_io_error() {
                        Some(cause) => Error::reading(&path, cause),
                        None => Error::new("transcript.link_loop", "it links to a folder above it")
                            .in_file(&path)
                            .with_hint("each file is still counted once; remove the link"),
                    });
                }
            }
        }
        files.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        files
    }

    pub fn add_extra(&mut self, root: &Path) {
        for path in self.walk(root, |_| true) {
            let named = path == root;
            let likely = ["jsonl", "json", "zst", "db"];
            if !named && !likely.iter().any(|it| records::has_extension(&path, it)) {
                continue;
            }
            match detect(&path) {
                Ok(Some(format)) => {
                    let lasting = false;
                    self.list.push(Source {
                        path,
                        format,
                        lasting,
                    });
                }
                Ok(None) if named || records::has_extension(&path, "jsonl") => self.warnings.push(
                    Error::new(
                        "transcript.unknown_format",
                        "it is in no format that is known",
                    )
                    .in_file(&path)
                    .with_hint("docs/transcripts.md lists the formats"),
                ),
                Ok(None) => {}
                Err(warning) => self.warnings.push(warning),
            }
        }
    }
}

fn detect(path: &Path) -> Result<Option<&'static Format>> {
    let mut bytes = Vec::new();
    let mut parser = Parser::default();
    let mut source = records::open(path).map_err(|cause| Error::reading(path, cause))?;
    for limit in [64 << 10, SNIFF_BYTES] {
        let more = source.by_ref().take(limit).read_to_end(&mut bytes);
        more.map_err(|cause| Error::reading(path, cause))?;
        let text = String::from_utf8_lossy(&bytes);
        let text = text::strip_bom(&text);
        let recognising = |record| FORMATS.iter().find(|it| (it.recognises)(path, record));
        if let Some(format) = recognising(Default::default()) {
            return Ok(Some(format));
        }
        for candidate in std::iter::once(text).chain(text.lines().take(SNIFF_RECORDS)) {
            let Ok(json) = parser.parse(candidate) else {
                continue;
            };
            let mut records = json.items().take(SNIFF_RECORDS).chain([json]);
            let recognising = |record| FORMATS.iter().find(|it| (it.recognises)(path, record));
            if let Some(format) = records.find_map(recognising) {
                return Ok(Some(format));
            }
        }
    }
    Ok(None)
}
