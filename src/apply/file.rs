//! An agent's settings file in the work tree.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::agents::{SettingsFile, Syntax};
use crate::error::{Error, Result};
use crate::settings::{self, Editor};
use crate::{applied, files};

pub struct ProjectFile {
    pub relative: &'static str,
    /// Absolute, with links followed.
    pub place: PathBuf,
    /// `None`: it does not exist.
    pub text: Option<String>,
    syntax: Syntax,
}

impl ProjectFile {
    pub fn open(root: &Path, settings: &SettingsFile) -> Result<Self> {
        let mut paths = settings.paths.iter();
        let existing = paths.find(|path| files::is_there(&root.join(path)));
        let relative = *existing.unwrap_or(&settings.paths[0]);
        let place = applied::resolve(root, relative)?;
        let text = match fs::read(&place) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => None,
            Err(cause) => return Err(Error::reading(Path::new(relative), cause)),
            Ok(bytes) => {
                let text = String::from_utf8(bytes)
                    .ok()
                    .filter(|it| !it.contains('\0'));
                Some(text.ok_or_else(|| settings::invalid("it is not UTF-8 text").at(relative))?)
            }
        };
        Ok(Self {
            relative,
            place,
            text,
            syntax: settings.syntax,
        })
    }

    pub fn editor(&self) -> Editor<'static> {
        Editor {
            file: Path::new(self.relative),
            syntax: self.syntax,
        }
    }
}
