//! Small file operations that report in our own errors.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use crate::error::{Error, Result};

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

/// Writes the whole file or none of it. One that is there keeps its permissions; a new one gets
/// the Unix `mode`.
pub fn replace(path: &Path, content: &str, mode: u32) -> Result<()> {
    let write = || -> io::Result<()> {
        let folder = path.parent().ok_or(ErrorKind::InvalidInput)?;
        fs::create_dir_all(folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(content.as_bytes())?;
        let kept = fs::metadata(path).ok().map(|old| old.permissions());
        if let Some(permissions) = kept.or_else(|| permissions(mode)) {
            draft.as_file().set_permissions(permissions)?;
        }
        draft.persist(path)?;
        Ok(())
    };
    write().map_err(|cause| Error::writing(path, cause))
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

#[cfg(unix)]
fn permissions(mode: u32) -> Option<fs::Permissions> {
    Some(std::os::unix::fs::PermissionsExt::from_mode(mode))
}

#[cfg(not(unix))]
fn permissions(_mode: u32) -> Option<fs::Permissions> {
    None
}
