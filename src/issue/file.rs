//! An issue on disk: read whole, and replaced atomically.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::files;
use crate::git::Repo;

/// Far above any issue that a person would read.
const MAX_BYTES: u64 = 1 << 20;

#[derive(Debug)]
pub struct IssueFile {
    /// As the user would write it.
    pub shown: PathBuf,
    /// Absolute, with links resolved, so that a write keeps a link a link.
    pub real: PathBuf,
    pub text: String,
}

impl IssueFile {
    pub fn read(path: &Path) -> Result<Self> {
        let failed = |cause| Error::reading(path, cause);
        let real = path.canonicalize().map_err(failed)?;
        if !real.is_file() {
            return Err(Error::new("issue.not_a_file", "this is not a plain file")
                .in_file(path)
                .with_hint("name one markdown issue, or give no argument to list them"));
        }
        let mut bytes = Vec::new();
        let file = File::open(&real).map_err(failed)?;
        file.take(MAX_BYTES + 1)
            .read_to_end(&mut bytes)
            .map_err(failed)?;
        if bytes.len() as u64 > MAX_BYTES {
            return Err(
                Error::new("issue.too_large", "an issue may hold at most 1 MiB")
                    .in_file(path)
                    .with_hint("split it, or move its logs and data to other files"),
            );
        }
        let text = decode(bytes, path)?;
        Ok(Self {
            shown: path.to_owned(),
            real,
            text,
        })
    }

    /// Refuses if the file has changed since it was read, as it may while a question waits.
    pub fn replace(&self, text: &str) -> Result<()> {
        if Self::read(&self.shown)?.text != self.text {
            return Err(
                Error::new("issue.changed", "it changed while it was being decided")
                    .in_file(&self.shown)
                    .with_hint("nothing was written; run the command again"),
            );
        }
        files::replace(&self.shown, text.as_bytes())
    }

    /// The repository that holds the file, if there is one and it is not `current`.
    pub fn repository_other_than(&self, current: Option<&Repo>) -> Result<Option<Repo>> {
        let is_other = |it: &Repo| current.is_none_or(|repo| repo.raw().path() != it.raw().path());
        Ok(Repo::discover_from(self.folder())?.filter(is_other))
    }

    fn folder(&self) -> &Path {
        self.real.parent().unwrap_or(&self.real)
    }
}

fn decode(bytes: Vec<u8>, path: &Path) -> Result<String> {
    let not_utf8 = |cause: &str, offset: usize| {
        let line = memchr::memchr_iter(b'\n', &bytes[..offset]).count() + 1;
        Error::new("issue.not_utf8", cause)
            .at_line(path, line)
            .with_hint("save the file as UTF-8")
    };
    if matches!(
        bytes[..],
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, ..] | [_, 0, ..]
    ) {
        return Err(not_utf8("it is UTF-16 or binary, not UTF-8", 0));
    }
    match str::from_utf8(&bytes) {
        Ok(text) => Ok(text.to_owned()),
        Err(cause) => Err(not_utf8("this line is not UTF-8", cause.valid_up_to())),
    }
}
