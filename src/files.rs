//! File operations that report in our own errors. A file is replaced so that a reader, or a crash,
//! finds the old content or the new and never half.

use std::fs;
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use crate::error::{Error, Result};

/// A file that is there keeps its permissions, and a link to one stays a link.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_from(path, bytes)
}

/// The same, for content that is too large to hold.
pub fn replace_from(path: &Path, content: impl Read) -> Result<()> {
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    write_beside(&target, content, 0o666).map_err(|cause| Error::writing(path, cause))
}

/// Follows no link, and makes the folders above. A new file gets the Unix `mode`, less the umask.
pub fn put(path: &Path, text: impl AsRef<[u8]>, mode: u32) -> Result<()> {
    let folders = path.parent().map_or(Ok(()), fs::create_dir_all);
    let written = folders.and_then(|()| write_beside(path, text.as_ref(), mode));
    written.map_err(|cause| Error::writing(path, cause))
}

fn write_beside(target: &Path, mut content: impl Read, mode: u32) -> io::Result<()> {
    let folder = target
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty());
    let mut draft = with_mode(mode).tempfile_in(folder.unwrap_or(Path::new(".")))?;
    if let Ok(existing) = fs::metadata(target) {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    io::copy(&mut content, &mut draft)?;
    draft.as_file().sync_all()?;
    draft.persist(target)?;
    Ok(())
}

#[cfg(unix)]
fn with_mode(mode: u32) -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
    builder
}

#[cfg(not(unix))]
fn with_mode(_mode: u32) -> tempfile::Builder<'static, 'static> {
    tempfile::Builder::new()
}

/// The text of a plain file. `None`: it is missing, a link, or not text.
pub fn text(path: &Path) -> Option<String> {
    let is_plain = fs::symlink_metadata(path).is_ok_and(|file| file.is_file());
    let text = is_plain.then(|| fs::read_to_string(path).ok()).flatten();
    text.filter(|text| !text.contains('\0'))
}

/// True of a broken link too.
pub fn is_there(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok()
}

#[cfg(unix)]
pub fn is_executable(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    fs::metadata(path).is_ok_and(|file| file.permissions().mode() & 0o100 != 0)
}

#[cfg(not(unix))]
pub fn is_executable(path: &Path) -> bool {
    path.is_file()
}

pub fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => Err(Error::writing(path, cause)),
        _ => Ok(()),
    }
}

pub fn rename(from: &Path, to: &Path) -> Result<()> {
    fs::rename(from, to).map_err(|cause| Error::writing(to, cause))
}

/// Fails if `folder` has no room for a megabyte. Any other fault is left for its user to meet.
pub fn check_space(folder: &Path) -> Result<()> {
    use ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
    // Zeros would take no room on a disk that compresses.
    let mut noise = vec![0; 1 << 20];
    fastrand::fill(&mut noise);
    match tempfile::tempfile_in(folder).and_then(|mut file| file.write_all(&noise)) {
        Err(cause) if matches!(cause.kind(), StorageFull | QuotaExceeded | FileTooLarge) => {
            Err(Error::new("io.write", format!("the disk is full: {cause}"))
                .in_file(folder)
                .with_hint("free some space on it, then run the command again"))
        }
        _ => Ok(()),
    }
}
