//! Small file operations that report in our own errors.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use crate::error::{Error, Result};
pub use crate::files::put;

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
