//! Keeps each file's log between runs, so that only new bytes are ever read.
//!
//! An entry is three checksummed parts, each read only when needed: a header with the outline,
//! the log, and what it takes to go on reading. An entry that is damaged, half written or from
//! another version reads as absent, so there is no lock, and no failure here is an error.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{BufReader, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::PARSER_VERSION;
use super::draft::{Bookmark, Draft};
use super::log::{Depth, Log};
use super::records::Position;
use super::scope::Outline;
use super::sources::Source;
use crate::cache::Stamp;
use crate::error::{Error, Result};
use crate::usage::fingerprint;

/// The one entry that is not a file's.
const LISTING: &str = "listing";

/// The bytes compared at each end of what was read, to tell growth from replacement.
const SEAM_BYTES: u64 = 4096;

/// An entry outlives its file by this long: another shell may have other variables set.
const GRACE: Duration = Duration::from_secs(7 * 24 * 3600);

#[derive(PartialEq, Serialize, Deserialize)]
struct Version(String, u32, u32);

impl Version {
    fn current() -> Self {
        let release = env!("CARGO_PKG_VERSION").to_owned();
        Self(release, PARSER_VERSION, fingerprint::VERSION)
    }
}

#[derive(Serialize, Deserialize)]
struct Header {
    version: Version,
    stamp: Stamp,
    depth: Depth,
    outline: Outline,
}

#[derive(Serialize, Deserialize)]
struct Sequel {
    position: Position,
    seam: u64,
    bookmark: Bookmark,
}

pub struct Cache {
    folder: Option<PathBuf>,
}

impl Cache {
    /// With no folder, every file is read afresh.
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder }
    }

    pub fn outline(&self, source: &Source) -> Result<Outline> {
        self.outline_or_more(source, || Depth::Outline)
    }

    /// Like `outline`, but a file that has never been read is read to `depth`.
    pub fn outline_or_more(&self, source: &Source, depth: impl Fn() -> Depth) -> Result<Outline> {
        let stamp = stamp_of(source)?;
        match self.open(source) {
            Some((header, _)) if header.stamp == stamp => Ok(header.outline),
            entry => {
                let is_kept = entry.is_none() && self.entry_path(source).is_some();
                let depth = if is_kept { depth() } else { Depth::Outline };
                Ok(Outline::of(&self.refresh(source, stamp, depth, entry)?))
            }
        }
    }

    /// The file's log, to at least this depth.
    pub fn log(&self, source: &Source, depth: Depth) -> Result<Log> {
        let stamp = stamp_of(source)?;
        let mut entry = self
            .open(source)
            .filter(|(header, _)| header.depth >= depth);
        if let Some((_, mut rest)) = entry.take_if(|(header, _)| header.stamp == stamp)
            && let Some(log) = read_part(&mut rest)
        {
            return Ok(log);
        }
        self.refresh(source, stamp, depth, entry)
    }

    /// How far the file has been read, if it is of a kind that grows.
    pub fn position(&self, source: &Source) -> Option<Position> {
        let (_, mut rest) = self.open(source)?;
        // The log comes first, and any bytes decode as nothing.
        read_part::<()>(&mut rest)?;
        Some(read_part::<Option<Sequel>>(&mut rest)??.position)
    }

    fn refresh(
        &self,
        source: &Source,
        stamp: Stamp,
        depth: Depth,
        old: Option<Entry>,
    ) -> Result<Log> {
        let path = &source.path;
        let depth = old.as_ref().map_or(depth, |(header, _)| header.depth);
        let resumed = old.and_then(|entry| resume(path, &stamp, entry));
        let (mut draft, from) =
            resumed.unwrap_or_else(|| (Draft::new(path, depth), Position::default()));
        tracing::debug!("reading {} from byte {}", path.display(), from.offset);
        let position = (source.format.read)(&mut draft, from)?;
        let Draft { log, bookmark, .. } = draft;
        if let Some(entry) = self.entry_path(source) {
            let header = Header {
                version: Version::current(),
                stamp,
                depth,
                outline: Outline::of(&log),
            };
            let sequel = position.and_then(|position| {
                let seam = seam(&mut File::open(path).ok()?, position.offset)?;
                Some(Sequel {
                    position,
                    seam,
                    bookmark,
                })
            });
            write(&entry, [part(&header), part(&log), part(&sequel)]);
        }
        Ok(log)
    }

    fn entry_path(&self, source: &Source) -> Option<PathBuf> {
        let folder = self.folder.as_ref().filter(|_| source.lasting)?;
        Some(folder.join(format!("{:016x}", source.id())))
    }

    /// What was last remembered, if that was under the same settings.
    pub fn recall<T: DeserializeOwned>(&self, settings: &str) -> Option<T> {
        let mut entry = File::open(self.folder.as_ref()?.join(LISTING)).ok()?;
        let (version, known): (Version, String) = read_part(&mut entry)?;
        (version == Version::current() && known == settings).then(|| read_part(&mut entry))?
    }

    pub fn remember(&self, settings: &str, value: &impl Serialize) {
        if let Some(folder) = &self.folder {
            write(
                &folder.join(LISTING),
                [part(&(Version::current(), settings)), part(value)],
            );
        }
    }

    fn open(&self, source: &Source) -> Option<Entry> {
        let mut entry = BufReader::new(File::open(self.entry_path(source)?).ok()?);
        let header: Header = read_part(&mut entry)?;
        (header.version == Version::current()).then_some((header, entry))
    }

    /// Deletes the old entries of files that are gone. `sources` is every file there is.
    pub fn prune(&self, sources: &[Source]) {
        let Some(Ok(entries)) = self.folder.as_ref().map(fs::read_dir) else {
            return;
        };
        let entries: Vec<_> = entries.flatten().collect();
        if entries.len() <= sources.len() + 1 {
            return;
        }
        let paths = sources.iter().filter_map(|source| self.entry_path(source));
        let live: HashSet<_> = paths.map(PathBuf::into_os_string).collect();
        for entry in entries {
            let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
            if !live.contains(entry.path().as_os_str()) && age().is_some_and(|age| age > GRACE) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

/// A header, and the entry's file just after it.
type Entry = (Header, BufReader<File>);

pub fn stamp_of(source: &Source) -> Result<Stamp> {
    let companions = (source.format.companions)(&source.path);
    Stamp::of(&source.path, &companions).map_err(|cause| Error::reading(&source.path, cause))
}

/// The draft as it was left, if the file has only grown since.
fn resume<'a>(path: &'a Path, stamp: &Stamp, entry: Entry) -> Option<(Draft<'a>, Position)> {
    let (header, mut rest) = entry;
    if !stamp.may_extend(&header.stamp) {
        return None;
    }
    let log = read_part(&mut rest)?;
    let sequel = read_part::<Option<Sequel>>(&mut rest)??;
    let mut file = File::open(path).ok()?;
    let same_start = seam(&mut file, sequel.position.offset)? == sequel.seam;
    let mut next = [0];
    let ends_line = file.read_exact(&mut next).is_ok() && next == *b"\n";
    (same_start && (ends_line || !sequel.position.mid_line))
        .then(|| (Draft::resume(path, log, sequel.bookmark), sequel.position))
}

/// A hash of both ends of the first `length` bytes. It leaves the file at `length`.
fn seam(file: &mut File, length: u64) -> Option<u64> {
    let size = length.min(SEAM_BYTES);
    let mut bytes = vec![0; 2 * size as usize];
    let (head, tail) = bytes.split_at_mut(size as usize);
    file.read_exact(head).ok()?;
    file.seek(SeekFrom::Start(length - size)).ok()?;
    file.read_exact(tail).ok()?;
    Some(xxh3_64(&bytes))
}

fn read_part<T: DeserializeOwned>(entry: &mut impl Read) -> Option<T> {
    let mut number = || {
        let mut bytes = [0; 8];
        entry.read_exact(&mut bytes).ok()?;
        Some(u64::from_le_bytes(bytes))
    };
    let length = number()?;
    let checksum = number()?;
    // A damaged length must not decide how much memory is taken.
    let mut bytes = Vec::with_capacity(length.min(1 << 20) as usize);
    entry.take(length).read_to_end(&mut bytes).ok()?;
    (xxh3_64(&bytes) == checksum).then(|| postcard::from_bytes(&bytes).ok())?
}

/// Its length, its checksum and its bytes. What cannot be encoded will read as damaged.
fn part(value: &impl Serialize) -> Vec<u8> {
    let bytes = postcard::to_stdvec(value).unwrap_or_default();
    let [length, checksum] = [bytes.len() as u64, xxh3_64(&bytes)].map(u64::to_le_bytes);
    [&length[..], &checksum, &bytes].concat()
}

fn write<const N: usize>(path: &Path, parts: [Vec<u8>; N]) {
    let mut options = File::options();
    options.write(true).create_new(true);
    // Entries name folders, branches and files.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    // A new file, so that two runs at once never write into the same one.
    let file = options.open(path).or_else(|cause| {
        match cause.kind() {
            ErrorKind::AlreadyExists => fs::remove_file(path)?,
            _ => fs::create_dir_all(path.parent().unwrap_or(path))?,
        }
        options.open(path)
    });
    if let Err(cause) = file.and_then(|mut file| file.write_all(&parts.concat())) {
        tracing::debug!("cannot write {}: {cause}", path.display());
    }
}
