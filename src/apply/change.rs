//! A change to one settings file, ready to show and to write.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use super::file::ProjectFile;
use crate::applied::{self, Applied};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::{files, text};

pub struct Change {
    pub(super) file: ProjectFile,
    /// `None` removes the file.
    pub(super) after: Option<String>,
    /// The clone's record as it will be.
    pub(super) record: Vec<Applied>,
    /// Why the agent may not heed it.
    pub warnings: Vec<Error>,
}

impl Change {
    pub fn path(&self) -> &'static str {
        self.file.relative
    }

    /// A unified diff, safe for a terminal.
    pub fn diff(&self) -> Result<String> {
        let [before, after] = [&self.file.text, &self.after]
            .map(|text| text.as_deref().unwrap_or_default().as_bytes());
        let mut options = git2::DiffOptions::new();
        options.context_lines(1);
        let mut patch = git2::Patch::from_buffers(before, None, after, None, Some(&mut options))?;
        let patch = patch.to_buf()?;
        let patch = String::from_utf8_lossy(&patch);
        let mut diff = format!("--- a/{0}\n+++ b/{0}\n", self.path());
        for line in patch.lines().skip_while(|line| !line.starts_with("@@")) {
            diff += &text::terminal(&line.replace('\t', "    "));
            diff.push('\n');
        }
        Ok(diff)
    }

    pub fn write(&self, repo: &Repo) -> Result<()> {
        let place = &self.file.place;
        // Replacing the file would get round its mode.
        if fs::metadata(place).is_ok_and(|file| file.permissions().readonly()) {
            let cause = ErrorKind::PermissionDenied.into();
            return Err(Error::writing(Path::new(self.path()), cause));
        }
        match &self.after {
            Some(text) => files::put(place, text, 0o666)?,
            None => {
                files::remove(place)?;
                if let Some(folder) = place.parent().filter(|_| self.path().contains('/')) {
                    // This fails, as it should, if the folder holds anything else.
                    fs::remove_dir(folder).ok();
                }
            }
        }
        applied::save(&repo.state_folder(), &self.record)
    }
}
