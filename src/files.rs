//! Replaces a file so that a reader, or a crash, finds the old content or the new and never half.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::error::{Error, Result};

/// A file that is there keeps its permissions, and a link to one stays a link.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    write_beside(&target, bytes).map_err(|cause| Error::writing(path, cause))
}

fn write_beside(target: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = target
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty());
    // Created like any other file, so the umask applies and not a temporary file's 0600.
    let mut file = tempfile::Builder::new().make_in(folder.unwrap_or(Path::new(".")), |path| {
        fs::File::create_new(path)
    })?;
    if let Ok(existing) = fs::metadata(target) {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(target)
        .map(drop)
        .map_err(|failure| failure.error)
}
