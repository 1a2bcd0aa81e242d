//! Append-only files of JSON lines that survive a crash and a second process.
//!
//! Whoever holds one open holds its lock. So a second run waits, then finds the first one's answers
//! and does not pay for them again.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use crate::points::Answer;
use crate::points::json::without_bom;

/// The rows of a file of JSON lines, and the lines that are damaged.
pub struct Lines<T> {
    pub rows: Vec<T>,
    /// Lines that are not a `T`, though no interrupted write explains it.
    pub damaged: Vec<Error>,
    /// The last line's offset, number and bytes, if a write stopped halfway through it.
    torn: Option<(u64, usize, Vec<u8>)>,
    lacks_newline: bool,
}

impl<T: DeserializeOwned> Lines<T> {
    /// Reads without locking or mending. A missing file is an empty one.
    pub fn peek(path: &Path) -> Result<Self> {
        match File::open(path) {
            Ok(file) => Self::read(file, path),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Self::read(io::empty(), path),
            Err(cause) => Err(Error::reading(path, cause)),
        }
    }

    fn read(file: impl io::Read, path: &Path) -> Result<Self> {
        let mut lines = Self {
            rows: Vec::new(),
            damaged: Vec::new(),
            torn: None,
            lacks_newline: false,
        };
        let mut reader = BufReader::new(file);
        let mut line = Vec::new();
        let mut offset = 0;
        let unreadable = |cause| Error::reading(path, cause);
        for number in 1.. {
            offset += line.len() as u64;
            line.clear();
            if reader.read_until(b'\n', &mut line).map_err(unreadable)? == 0 {
                break;
            }
            let json = without_bom(&line).trim_ascii();
            let is_whole = line.ends_with(b"\n");
            let is_last = reader.fill_buf().map_err(unreadable)?.is_empty();
            match serde_json::from_slice(json) {
                Ok(row) => lines.rows.push(row),
                Err(_) if json.is_empty() => {}
                Err(cause) if is_last && (cause.is_eof() || (!is_whole && cause.is_syntax())) => {
                    lines.torn = Some((offset, number, line));
                    break;
                }
                Err(cause) => lines.damaged.push(
                    Error::new(
                        "answers.damaged",
                        format!("this is not a stored answer: {cause}"),
                    )
                    .at_line(path, number)
                    .with_hint("mend or delete that line; the others are kept"),
                ),
            }
            lines.lacks_newline = !is_whole;
        }
        Ok(lines)
    }
}

/// A locked file that takes whole lines, each on disk before `append` returns.
pub struct LineFile {
    file: File,
    path: PathBuf,
    warning: Option<Error>,
}

impl LineFile {
    /// Waits for the file's lock, and reads it.
    /// A torn last line is moved to a file beside it.
    pub fn open<T: DeserializeOwned>(path: &Path) -> Result<(Self, Lines<T>)> {
        let unwritable = |cause| Error::writing(path, cause);
        let file = open_to_append(path).map_err(unwritable)?;
        tracing::debug!(path = %path.display(), "locking");
        file.lock().map_err(unwritable)?;
        let mut lines = Lines::read(&file, path)?;
        let mut this = Self {
            file,
            path: path.to_owned(),
            warning: None,
        };
        if let Some((offset, number, line)) = lines.torn.take() {
            let aside = path.with_added_extension("torn");
            open_to_append(&aside)
                .and_then(|mut file| file.write_all(&[line.trim_ascii_end(), b"\n"].concat()))
                .map_err(|cause| Error::writing(&aside, cause))?;
            this.truncate(offset)?;
            let cause = "this line was cut short, as by an interrupted run; it was set aside";
            let hint = format!(
                "its question will be asked again; the line is in {}",
                aside.display()
            );
            this.warning = Some(
                Error::new("answers.torn", cause)
                    .at_line(path, number)
                    .with_hint(hint),
            );
        } else if lines.lacks_newline {
            this.append([String::new()])?;
        }
        Ok((this, lines))
    }

    /// Says so if a torn line was set aside.
    pub fn warning(&self) -> Option<&Error> {
        self.warning.as_ref()
    }

    pub fn append(&mut self, lines: impl IntoIterator<Item = String>) -> Result<()> {
        let mut writer = io::BufWriter::with_capacity(1 << 16, &self.file);
        (lines
            .into_iter()
            .try_for_each(|line| writer.write_all((line + "\n").as_bytes())))
        .and_then(|()| writer.flush())
        .and_then(|()| self.file.sync_data())
        .map_err(|cause| Error::writing(&self.path, cause))
    }

    fn truncate(&mut self, length: u64) -> Result<()> {
        // Windows does not let a handle that appends shorten its file.
        (File::options().write(true).open(&self.path))
            .and_then(|file| file.set_len(length))
            .map_err(|cause| Error::writing(&self.path, cause))
    }
}

/// Creates the file and its folder if need be.
pub fn open_to_append(path: &Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::options()
        .read(true)
        .append(true)
        .create(true)
        .open(path)
}

/// Paid answers, kept from the moment they arrive until they are safe somewhere else.
pub struct Journal<T = Answer> {
    file: LineFile,
    answers: Vec<T>,
}

impl<T: Clone + Serialize + DeserializeOwned> Journal<T> {
    /// Waits for any other process that has it open. Lines that cannot be read are passed over.
    pub fn open(path: &Path) -> Result<Self> {
        let (file, lines) = LineFile::open(path)?;
        for problem in lines.damaged.iter().chain(file.warning()) {
            tracing::debug!("{problem}");
        }
        Ok(Self {
            file,
            answers: lines.rows,
        })
    }

    pub fn answers(&self) -> &[T] {
        &self.answers
    }

    pub fn append(&mut self, answer: &T) -> Result<()> {
        let line = serde_json::to_string(answer)
            .map_err(|cause| Error::writing(&self.file.path, cause.into()))?;
        self.file.append([line])?;
        self.answers.push(answer.clone());
        Ok(())
    }

    pub fn clear(&mut self) -> Result<()> {
        self.answers.clear();
        self.file.truncate(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crash_at_any_byte_loses_only_the_line_being_written() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("journal");
        let written = "[\"a\"]\n[\"é\"]\n";
        for length in 0..=written.len() {
            fs::write(&path, &written.as_bytes()[..length]).unwrap();
            Journal::open(&path)
                .unwrap()
                .append(&["z".to_owned()])
                .unwrap();
            let lines = Lines::<[String; 1]>::peek(&path).unwrap();
            let whole = written
                .bytes()
                .take(length)
                .filter(|byte| *byte == b']')
                .count();
            assert_eq!(lines.rows.concat(), [&["a", "é"][..whole], &["z"]].concat());
            assert!(lines.damaged.is_empty());
        }
    }
}
